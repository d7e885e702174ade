use std::collections::BTreeSet;
use std::sync::{Barrier, Mutex};

use tactus_frame::*;

use crate::support::*;

type Log = Vec<String>;

#[test]
fn a_frame_takes_input_steps_and_draws() {
    let mut schedule = Schedule::default();
    schedule.draw.add_once("begin", |mut log: ResMut<Log>| log.push("begin".into()));
    schedule.draw.add("draw", |mut log: ResMut<Log>| log.push("draw".into()));
    schedule.step.add("step", |mut log: ResMut<Log>, time: Res<Time>| {
        log.push(format!("step {}", time.tick()))
    });
    schedule.input.add("input", |mut log: ResMut<Log>| log.push("input".into()));
    let mut played = play(world_with(Log::new()), schedule, 2, 2);
    assert_eq!(played.get::<Log>().join(", "), "input, step 0, begin, draw, input, step 1, draw");
    assert_eq!(played.coordinator.stats().frames.count(), 2);
}

#[test]
fn a_panicking_system_ends_the_run_with_its_name() {
    let mut schedule = Schedule::default();
    schedule.step.add("fragile", |time: Res<Time>| {
        if time.tick() == 3 {
            std::panic::resume_unwind(Box::new("snap"));
        }
    });
    let played = play(World::new(), schedule, 10, 1);
    assert!(played.result.unwrap_err().to_string().starts_with("`fragile`"));
    assert_eq!(played.coordinator.stats().frames.count(), 3);
}

#[test]
fn conflicting_systems_run_in_the_order_added_and_readers_run_together() {
    let (mut world, mut schedule) = (world_with(1_u32), Schedule::default());
    world.insert(Barrier::new(2));
    schedule.step.add("double", |mut n: ResMut<u32>| *n *= 2);
    for _ in 0..2 {
        schedule
            .step
            .add("read", |n: Res<u32>, both: Res<Barrier>| assert_eq!((both.wait(), *n).1, 2));
    }
    schedule.step.add("add", |mut n: ResMut<u32>| *n += 5);
    assert_eq!(*play(world, schedule, 1, 1).get::<u32>(), 7);
}

/// The orders in which systems that all only read a log were seen to write to it.
fn orders_under_shuffle(names: &[&'static str]) -> BTreeSet<String> {
    let mut schedule = Schedule::default();
    for &name in names {
        match name {
            "|" => schedule.step.stage("sync"),
            _ => schedule
                .step
                .add(name, move |log: Res<Mutex<String>>| log.lock().unwrap().push_str(name)),
        }
    }
    schedule.draw.add("end", |log: Res<Mutex<String>>| log.lock().unwrap().push(' '));
    let playback = Playback { shuffle: Some(7), ..Playback::default() };
    let mut played =
        Frames::new(100).play(world_with(Mutex::new(String::new())), schedule, playback, 1);
    played.get::<Mutex<String>>().get_mut().unwrap().split_whitespace().map(String::from).collect()
}

#[test]
fn shuffling_tries_every_legal_order_and_a_stage_rules_orders_out() {
    assert_eq!(orders_under_shuffle(&["a", "b", "c"]).len(), 6);
    assert!(
        orders_under_shuffle(&["a", "b", "|", "c", "|", "d", "e"])
            .iter()
            .eq(["abcde", "abced", "bacde", "baced"])
    );
}

#[test]
fn the_printed_graph_has_the_edges_that_the_parameters_imply() {
    let mut systems = Systems::default();
    systems.add("move", |_: Write<u8>| ());
    systems.add("think", |_: Prev<u8>, _: Emit<u8>| ());
    systems.add("aim", |_: Read<u8>, _: Emit<u8>| ());
    let dot = systems.to_dot();
    assert!(dot.contains("n0 [label=\"move\"]") && dot.contains("n2 [label=\"aim\"]"), "{dot}");
    assert!(dot.lines().filter(|line| line.contains("->")).eq(["    n0 -> n2;"]), "{dot}");
}

#[test]
fn systems_that_do_not_fit_are_named() {
    let error = |add: fn(&mut Schedule)| {
        let (mut world, mut schedule) = (World::new(), Schedule::default());
        world.insert_store(Store::<u16>::default());
        world.insert_buffer::<u16>();
        add(&mut schedule);
        Coordinator::new(world, schedule, Playback::default()).err().unwrap().to_string()
    };
    let has = |message: String, words: [&str; 2]| {
        assert!(words.iter().all(|word| message.contains(word)), "{message}")
    };
    has(error(|it| it.step.add("hungry", |_: Res<u8>| ())), ["`hungry`", "`u8`"]);
    has(error(|it| it.step.add("greedy", |_: Read<u16>, _: Write<u16>| ())), ["`greedy`", "twice"]);
    has(error(|it| it.draw.add("meddler", |_: Write<u16>| ())), ["`meddler`", "only step systems"]);
    has(error(|it| it.input.add("meddler", |_: Emit<u16>| ())), ["`meddler`", "only step systems"]);
}

#[test]
fn the_hash_covers_state_and_nothing_else() {
    let hash = |state: f32, object: u8, other: u8| {
        let mut world = world_with(other);
        world.insert_state(state);
        world.insert_store(Store::from_iter([object]));
        world.state_hash().unwrap()
    };
    assert_eq!(hash(1.0, 1, 1), hash(1.0, 1, 2));
    assert_ne!(hash(1.0, 1, 1), hash(1.0_f32.next_up(), 1, 1));
    assert_ne!(hash(1.0, 1, 1), hash(1.0, 2, 1));
}

/// A family of types, so that each chain has a resource of its own.
struct Chain<const ROW: usize, const COLUMN: usize>(u64);

#[test]
fn many_chains_of_three_small_systems_stay_independent_and_in_order() {
    fn chain<const ROW: usize, const COLUMN: usize>(world: &mut World, systems: &mut Systems) {
        world.insert(Chain::<ROW, COLUMN>(0));
        for link in 0..3 {
            systems.add("link", move |mut chain: ResMut<Chain<ROW, COLUMN>>| {
                assert_eq!(chain.0 % 3, link);
                chain.0 += 1;
            });
        }
    }
    let (mut world, mut schedule) = (World::new(), Schedule::default());
    macro_rules! grid {
        ([$($row:literal)*] $columns:tt) => { $(grid!(@row $row $columns);)* };
        (@row $row:literal [$($column:literal)*]) => { $(chain::<$row, $column>(&mut world, &mut schedule.step);)* };
    }
    grid!([0 1 2 3 4] [0 1 2 3 4 5 6 7]);
    let dot = schedule.step.to_dot();
    assert_eq!(dot.matches("->").count(), 2 * 40, "chains are independent");
    assert_eq!(play(world, schedule, 30, 3).get::<Chain<4, 7>>().0, 90);
}
