//! Plays a world for a number of frames, with nothing outside it.

use tactus_frame::{Coordinator, FrameRate, Host, Playback, Schedule, StepLog, World};
use tactus_jobs::{Jobs, TaskError};

pub struct Frames {
    pub left: u64,
    /// Changes each step's log before the step, as a live game or a replay would.
    pub before_step: Box<dyn FnMut(&mut StepLog)>,
    pub logs: Vec<StepLog>,
}

impl Frames {
    pub fn new(left: u64) -> Self {
        Self { left, before_step: Box::new(|_| ()), logs: Vec::new() }
    }

    pub fn play(
        &mut self,
        world: World,
        schedule: Schedule,
        playback: Playback,
        workers: usize,
    ) -> Played {
        let playback = Playback { rate: FrameRate::UNPACED, ..playback };
        let mut coordinator = Coordinator::new(world, schedule, playback).unwrap();
        let result = coordinator.run(&Jobs::with_workers(workers).unwrap(), self, &mut ());
        Played { coordinator, result }
    }
}

pub struct Played {
    pub coordinator: Coordinator,
    pub result: Result<(), TaskError>,
}

impl Played {
    #[track_caller]
    pub fn get<T: 'static>(&mut self) -> &mut T {
        self.result.as_ref().unwrap();
        self.coordinator.world().get_mut().unwrap()
    }
}

pub fn play(world: World, schedule: Schedule, frames: u64, workers: usize) -> Played {
    Frames::new(frames).play(world, schedule, Playback::default(), workers)
}

pub fn world_with<T: Send + Sync + 'static>(resource: T) -> World {
    let mut world = World::new();
    world.insert(resource);
    world
}

impl Host for Frames {
    type Error = TaskError;

    fn begin_frame(&mut self, _: &mut World) -> Result<bool, TaskError> {
        Ok(self.left.checked_sub(1).inspect(|&left| self.left = left).is_some())
    }

    fn begin_step(&mut self, _: &mut World, log: &mut StepLog) -> bool {
        (self.before_step)(log);
        true
    }

    fn commit_step(&mut self, _: &mut World, log: &StepLog) -> Result<(), TaskError> {
        self.logs.push(log.clone());
        Ok(())
    }
}
