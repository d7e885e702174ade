//! The loop that opens, runs and commits frames.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tactus_jobs::{Graph, Jobs, TaskError, join};
use tactus_platform::Parker;
use tactus_profiler::span::{self, Kind};
use tactus_profiler::trace::names::BETWEEN_FRAMES;
use tactus_profiler::{Label, zone};

use crate::clock::{Beat, Clock};
use crate::gauges::Gauges;
use crate::systems::Audit;
use crate::{
    Access, FrameRate, FrameStats, Host, Meter, Presenter, StepLog, SystemError, Systems, World,
};

/// How many periods a [`Presenter`] may wait for the display. Any longer makes the frame late.
const LONGEST_DISPLAY_WAIT: u32 = 2;

/// A game's systems, by when they run.
#[derive(Default)]
pub struct Schedule {
    /// First in each step, to make its input. They cannot change simulated state.
    pub input: Systems,
    /// At each fixed step.
    pub step: Systems,
    /// Once after a frame's steps. They cannot change simulated state.
    pub draw: Systems,
}

/// How many fixed steps a frame runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stepping {
    /// As many as keep the simulation level with real time, so perhaps none.
    RealTime,
    /// Exactly one, so that timing cannot change the result.
    #[default]
    OnePerFrame,
}

/// How a [`Coordinator`] runs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Playback {
    /// How often frames start.
    pub rate: FrameRate,
    /// How many steps each runs.
    pub stepping: Stepping,
    /// Whether each [`StepLog`] has a hash for each system, which costs a pass over what it wrote.
    pub audit: bool,
    /// Runs systems, and the objects of their loops, one at a time in a legal order that this
    /// seed picks anew for each step. A game whose result then changes has a hidden dependence.
    pub shuffle: Option<u64>,
}

/// Drives a [`World`] through frames.
pub struct Coordinator {
    world: World,
    input: Graph<'static, World>,
    step: Graph<'static, World>,
    draw: Graph<'static, World>,
    audit: Option<Audit>,
    playback: Playback,
    log: StepLog,
    /// When the last step's input was sampled.
    input_sampled: Instant,
    meter: Meter,
}

/// With a display, slots follow its presents: `slot` moves by as much of the wait as came after it.
fn put_off(slot: Instant, display_wait: Range<Instant>, period: Duration) -> Instant {
    let end = display_wait.end.min(display_wait.start + LONGEST_DISPLAY_WAIT * period);
    slot + end.saturating_duration_since(display_wait.start.max(slot))
}

impl Coordinator {
    /// Derives the graphs of `schedule`, or says which system does not fit `world`.
    pub fn new(
        mut world: World,
        schedule: Schedule,
        playback: Playback,
    ) -> Result<Self, SystemError> {
        let is_state =
            |access: &Access| world.slot(access.kind).is_some_and(|at| world.entry(at).is_state());
        for systems in [&schedule.input, &schedule.draw] {
            let reason = "only step systems may change simulated state, or it would depend on the frame rate";
            systems
                .forbid(reason, |access| access.changes && (!access.writes || is_state(access)))?;
        }
        let audit = playback.audit.then(|| schedule.step.names().map(|_| 0.into()).collect());
        Ok(Self {
            input: schedule.input.compile(&mut world)?,
            step: schedule.step.compile_with(&mut world, audit.as_ref())?,
            draw: schedule.draw.compile(&mut world)?,
            audit,
            world,
            playback,
            log: StepLog::default(),
            input_sampled: Instant::now(),
            meter: Meter::default(),
        })
    }

    /// Runs frames until `host` says to stop, or it or a system fails.
    ///
    /// The calling thread works as one of `jobs`' frame threads while a frame is open.
    pub fn run<H: Host>(
        &mut self,
        jobs: &Jobs,
        host: &mut H,
        presenter: &mut impl Presenter,
    ) -> Result<(), H::Error> {
        let origin = self.meter.start(jobs);
        let mut clock = Clock::new(self.playback.rate, self.world.time().rate, origin);
        let alarm = Parker::default();
        let (mut gauges, period) = (Gauges::new(jobs), self.playback.rate.period());
        jobs.set_period(period);
        let result = jobs.enter(|| {
            let mut closed = origin;
            while host.begin_frame(&mut self.world)? {
                let asked = Instant::now();
                presenter.wait_for_room();
                let has_room = Instant::now();
                let beat = clock.next(has_room);
                let pause = span::park(BETWEEN_FRAMES);
                alarm.park(Some(beat.starts));
                drop(pause);
                let slot = period.map(|it| put_off(beat.slot.max(closed), asked..has_room, it));
                let (opened, late_before) = (Instant::now(), jobs.late_frames());
                let frame = || self.frame(&beat, jobs, host, presenter);
                match slot {
                    Some(slot) => jobs.frame_at(slot, frame)?,
                    None => jobs.frame(frame)?,
                }
                closed = Instant::now();
                gauges.close_frame(opened..closed);
                self.meter.record(
                    closed - opened,
                    closed - origin,
                    jobs.late_frames() > late_before,
                );
            }
            Ok(())
        });
        self.meter.stop(jobs);
        result
    }

    fn frame<H: Host>(
        &mut self,
        beat: &Beat,
        jobs: &Jobs,
        host: &mut H,
        presenter: &mut impl Presenter,
    ) -> Result<(), H::Error> {
        let (steps, blend) = match self.playback.stepping {
            Stepping::RealTime => (beat.steps_due, beat.blend),
            Stepping::OnePerFrame => (1, 1.0),
        };
        let usual = beat.usual_steps;
        if presenter.has_work() {
            join(|| self.simulate(steps, usual, jobs, host), || presenter.beside_simulation()).0?;
        } else {
            self.simulate(steps, usual, jobs, host)?;
        }

        let extract = zone("extract");
        presenter.lend(&mut self.world);
        self.world.time().blend = blend;
        let drawn = self.draw.run(&self.world);
        self.world.time().blend = 1.0;
        drop(extract);
        let next_frame = beat.starts + self.playback.rate.period().unwrap_or_default();
        presenter.commit(&mut self.world, self.input_sampled, next_frame);
        Ok(drawn?)
    }

    fn simulate<H: Host>(
        &mut self,
        steps: u64,
        usual: u64,
        jobs: &Jobs,
        host: &mut H,
    ) -> Result<(), H::Error> {
        for step in 0..steps {
            let _step =
                span::open(|| Label::new("step").span(Kind::Step).detail((step >= usual).into()));
            self.log.waits = self.playback.stepping == Stepping::OnePerFrame;
            self.log.slipped.clear();
            let now = Instant::now();
            if !host.begin_step(&mut self.world, &mut self.log) {
                break;
            }
            self.input_sampled = now;
            self.step(jobs)?;
            host.commit_step(&mut self.world, &self.log)?;
        }
        Ok(())
    }

    fn step(&mut self, jobs: &Jobs) -> Result<(), TaskError> {
        let tick = self.world.time().tick;
        let shuffle =
            self.playback.shuffle.map(|seed| fastrand::Rng::with_seed(seed).u64(..) ^ tick);
        let commit = zone("commit");
        self.world.begin_step(jobs, shuffle, &mut self.log)?;
        drop(commit);
        self.input.run(&self.world)?;

        let stepped = match shuffle {
            Some(seed) => self.step.run_shuffled(&self.world, seed),
            None => self.step.run(&self.world),
        };
        let _commit = zone("commit");
        let audit = self.audit.as_deref().unwrap_or_default();
        self.log.hashes.clear();
        self.log.hashes.extend(audit.iter().map(|hash| hash.load(Relaxed)));
        self.world.end_step(&mut self.log.hashes);
        stepped
    }

    /// The world, between frames.
    pub fn world(&mut self) -> &mut World {
        &mut self.world
    }

    /// The frames of all its runs.
    pub fn stats(&self) -> FrameStats {
        self.meter.stats()
    }

    /// A way to read those from another thread, during a run.
    pub fn meter(&self) -> Meter {
        self.meter.clone()
    }
}
