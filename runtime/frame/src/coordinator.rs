//! The loop that opens, runs and commits frames.

use std::time::Instant;

use tactus_jobs::{Graph, Jobs, TaskError};
use tactus_platform::Parker;
use tactus_profiler::zone;

use crate::clock::Clock;
use crate::{FrameRate, FrameStats, SystemError, Systems, Time, World};

/// What connects frames to the outside: input, output and the decision to stop.
pub trait Host {
    /// Why a run can fail.
    type Error: From<TaskError>;

    /// Called before each frame, outside its time; may wait for the display. False ends the run.
    fn begin_frame(&mut self, world: &mut World) -> Result<bool, Self::Error>;

    /// Gives the next step its input.
    fn begin_step(&mut self, world: &mut World);

    /// Publishes what the step produced.
    fn commit_step(&mut self, world: &mut World);

    /// Publishes what the frame drew. It must not block.
    fn commit_frame(&mut self, world: &mut World) -> Result<(), Self::Error>;
}

/// How many fixed steps a frame runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stepping {
    /// As many as keep the simulation level with real time, so perhaps none.
    RealTime,
    /// Exactly one, so that timing cannot change the result.
    OnePerFrame,
}

/// Drives a [`World`] through frames.
pub struct Coordinator {
    world: World,
    step: Graph<'static, World>,
    draw: Graph<'static, World>,
    stats: FrameStats,
}

impl Coordinator {
    /// `step` systems run at each fixed step, and `draw` systems once after a frame's steps.
    pub fn new(world: World, step: Systems, draw: Systems) -> Result<Self, SystemError> {
        let (step, draw) = (step.compile(&world)?, draw.compile(&world)?);
        Ok(Self { world, step, draw, stats: FrameStats::new() })
    }

    /// Runs frames until `host` says to stop, or it or a system fails.
    ///
    /// The calling thread works as one of `jobs`' frame threads while a frame is open.
    pub fn run<H: Host>(
        &mut self,
        jobs: &Jobs,
        rate: FrameRate,
        stepping: Stepping,
        host: &mut H,
    ) -> Result<(), H::Error> {
        let before = (jobs.busy_time(), jobs.background_time());
        let origin = Instant::now();
        let (mut clock, alarm) = (Clock::new(rate, origin), Parker::default());
        let result = jobs.enter(|| {
            while host.begin_frame(&mut self.world)? {
                let beat = clock.next(Instant::now());
                alarm.park(Some(beat.starts));
                let opened = Instant::now();
                let steps = if stepping == Stepping::RealTime { beat.steps_due } else { 1 };
                jobs.frame(|| self.frame(steps, host))?;
                tactus_profiler::mark_frame();
                let closed = Instant::now();
                self.stats.record(closed - opened, rate.period());
                self.stats.wall = closed - origin;
            }
            Ok(())
        });
        self.stats.busy = jobs.busy_time() - before.0;
        self.stats.background = jobs.background_time().saturating_sub(before.1);
        result
    }

    fn frame<H: Host>(&mut self, steps: u64, host: &mut H) -> Result<(), H::Error> {
        let _frame = zone("frame");
        for _ in 0..steps {
            let _step = zone("step");
            host.begin_step(&mut self.world);
            self.step.run(&self.world)?;
            self.world.get_mut::<Time>().expect("every world has a clock").tick += 1;
            host.commit_step(&mut self.world);
        }
        self.draw.run(&self.world)?;
        let _commit = zone("commit");
        host.commit_frame(&mut self.world)
    }

    /// The world, between frames.
    pub fn world(&mut self) -> &mut World {
        &mut self.world
    }

    /// The frames of the run.
    pub fn stats(&self) -> &FrameStats {
        &self.stats
    }
}
