//! Systems and the coordinator.

use std::sync::Barrier;

use tactus_frame::{Coordinator, FrameRate, Host, Res, ResMut, Stepping, Systems, Time, World};
use tactus_jobs::{Jobs, TaskError};

type Log = Vec<String>;

fn log(world: &mut World, event: &str) {
    world.get_mut::<Log>().unwrap().push(event.into());
}

struct Frames(u32);

impl Host for Frames {
    type Error = TaskError;

    fn begin_frame(&mut self, _: &mut World) -> Result<bool, TaskError> {
        Ok(self.0.checked_sub(1).inspect(|&left| self.0 = left).is_some())
    }

    fn begin_step(&mut self, world: &mut World) {
        log(world, "input");
    }

    fn commit_step(&mut self, world: &mut World) {
        log(world, "stepped");
    }

    fn commit_frame(&mut self, world: &mut World) -> Result<(), TaskError> {
        log(world, "commit");
        Ok(())
    }
}

fn play(step: Systems, draw: Systems, frames: u32) -> (Coordinator, Result<(), TaskError>) {
    let mut world = World::new();
    world.insert(Log::new());
    let mut coordinator = Coordinator::new(world, step, draw).unwrap();
    let jobs = Jobs::with_workers(2).unwrap();
    let result =
        coordinator.run(&jobs, FrameRate::UNPACED, Stepping::OnePerFrame, &mut Frames(frames));
    (coordinator, result)
}

#[test]
fn a_frame_steps_draws_and_commits() {
    let (mut step, mut draw) = (Systems::default(), Systems::default());
    step.add("step", |mut log: ResMut<Log>, time: Res<Time>| {
        log.push(format!("step {}", time.tick()))
    });
    draw.add("draw", |mut log: ResMut<Log>| log.push("draw".into()));
    let (mut coordinator, result) = play(step, draw, 2);
    assert!(result.is_ok());
    assert_eq!(
        coordinator.world().get_mut::<Log>().unwrap().join(", "),
        "input, step 0, stepped, draw, commit, input, step 1, stepped, draw, commit"
    );
    let stats = coordinator.stats();
    assert_eq!((stats.frames(), stats.percentile(100.0)), (2, stats.longest));
}

#[test]
fn a_panicking_system_ends_the_run_with_its_name() {
    let mut step = Systems::default();
    step.add("fragile", |time: Res<Time>| {
        if time.tick() == 3 {
            std::panic::resume_unwind(Box::new("snap"));
        }
    });
    let (coordinator, result) = play(step, Systems::default(), 10);
    assert!(result.unwrap_err().to_string().starts_with("`fragile`"));
    assert_eq!(coordinator.stats().frames(), 3);
}

#[test]
fn conflicting_systems_run_in_the_order_added_and_readers_run_together() {
    let mut world = World::new();
    world.insert(1_u32);
    world.insert(Barrier::new(2));
    let mut systems = Systems::default();
    systems.add("double", |mut n: ResMut<u32>| *n *= 2);
    for _ in 0..2 {
        systems.add("read", |n: Res<u32>, both: Res<Barrier>| assert_eq!((both.wait(), *n).1, 2));
    }
    systems.add("add", |mut n: ResMut<u32>| *n += 5);
    let mut graph = systems.compile(&world).unwrap();
    Jobs::with_workers(1).unwrap().frame(|| graph.run(&world)).unwrap();
    assert_eq!(world.get_mut(), Some(&mut 7_u32));
}

#[test]
fn a_missing_or_doubled_resource_is_named() {
    let error = |systems: Systems| systems.compile(&World::new()).err().unwrap().to_string();
    let (mut missing, mut doubled) = (Systems::default(), Systems::default());
    missing.add("hungry", |_: Res<u8>| ());
    doubled.add("greedy", |_: Res<Time>, _: ResMut<Time>| ());
    assert!(matches!(error(missing), m if m.contains("`hungry`") && m.contains("`u8`")));
    assert!(matches!(error(doubled), m if m.contains("`greedy`") && m.contains("Time` twice")));
}

#[test]
fn the_hash_covers_state_and_nothing_else() {
    let hash = |state: f32, other: u8| {
        let mut world = World::new();
        world.insert_state(state);
        world.insert(other);
        world.state_hash().unwrap()
    };
    assert_eq!(hash(1.0, 1), hash(1.0, 2));
    assert_ne!(hash(1.0, 1), hash(1.0_f32.next_up(), 1));
}
