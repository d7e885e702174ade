//! When a frame's input reaches a packet, and what runs beside what.

use std::sync::{Arc, Barrier};

use glam::Vec3;
use tactus_frame::{Coordinator, FrameRate, Host, Playback, Res, ResMut, Schedule, StepLog, Time};
use tactus_jobs::{Jobs, TaskError};
use tactus_render::Color;
use tactus_window::{Input, Key};

use super::*;

const PRESSED_AT: u64 = 3;

struct Keyboard;

impl Host for Keyboard {
    type Error = TaskError;

    fn begin_frame(&mut self, world: &mut World) -> Result<bool, TaskError> {
        Ok(own::<Time>(world).tick() < 6)
    }

    fn begin_step(&mut self, world: &mut World, _: &mut StepLog) -> bool {
        let mut input = Input::default();
        (own::<Time>(world).tick() == PRESSED_AT).then(|| input.press(Key::Space));
        *own(world) = input;
        true
    }

    fn commit_step(&mut self, _: &mut World, _: &StepLog) -> Result<(), TaskError> {
        Ok(())
    }
}

/// Notes the sprites in each packet, and whether it was prepared beside a simulation.
struct Watched {
    screen: Screen,
    packets: Vec<(usize, bool)>,
    /// Meets the step system, which can only happen while both are running.
    meeting: Arc<Barrier>,
}

impl Watched {
    fn note(&mut self, beside: bool) {
        if self.screen.latency.count() > self.packets.len() as u64 {
            self.packets.push((self.screen.free.last().unwrap().stats().sprites, beside));
        }
    }
}

impl Presenter for Watched {
    fn wait_for_room(&mut self) {
        self.screen.wait_for_room();
    }

    fn has_work(&self) -> bool {
        self.screen.has_work()
    }

    fn beside_simulation(&mut self) {
        self.meeting.wait();
        self.screen.beside_simulation();
        self.note(true);
    }

    fn lend(&mut self, world: &mut World) {
        self.screen.lend(world);
    }

    fn commit(&mut self, world: &mut World, input_sampled: Instant, next_frame: Instant) {
        // As if rendering were slow.
        self.screen.render_time = Duration::from_millis(1);
        self.screen.commit(world, input_sampled, next_frame);
        self.note(false);
    }
}

/// Plays six unpaced frames of a game that shows a spark in the tick in which Space is pressed.
fn packets(depth: usize) -> Vec<(usize, bool)> {
    let (mut world, mut schedule) = (World::new(), Schedule::default());
    world.insert_state(false);
    world.insert(Input::default());
    world.insert(Window::default());
    world.insert(Scene::default());
    let meeting = Arc::new(Barrier::new(2));
    let theirs = meeting.clone();
    schedule.step.add(
        "fire",
        move |input: Res<Input>, time: Res<Time>, mut fired: ResMut<bool>| {
            (depth > 1 && time.tick() > 0).then(|| theirs.wait());
            *fired = input.pressed(Key::Space);
        },
    );
    schedule.draw.add("spark", |fired: Res<bool>, mut scene: ResMut<Scene>| {
        fired.then(|| _ = scene.particle(Vec3::ZERO, 1.0, Color::WHITE));
    });
    let outlet = Outlet {
        renderer: None,
        window: None,
        overlay: None,
        period: None,
        depth,
        frame_threads: 2,
    };
    let mut watched =
        Watched { screen: Screen::new(&mut world, outlet), packets: Vec::new(), meeting };
    let playback = Playback { rate: FrameRate::UNPACED, ..Playback::default() };
    let mut coordinator = Coordinator::new(world, schedule, playback).unwrap();
    coordinator.run(&Jobs::with_workers(1).unwrap(), &mut Keyboard, &mut watched).unwrap();
    watched.packets
}

#[test]
fn a_key_press_reaches_the_packet_of_its_own_tick() {
    assert_eq!(packets(1), [0, 0, 0, 1, 0, 0].map(|sprites| (sprites, false)));
}

#[test]
fn a_deeper_pipeline_prepares_the_same_packets_beside_the_next_simulation() {
    for depth in [2, 3] {
        assert_eq!(packets(depth), [0, 0, 0, 1, 0].map(|sprites| (sprites, true)));
    }
}
