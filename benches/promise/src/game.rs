//! The frames that every scheduler plays, and what is noted about them.

use std::hint::black_box;
use std::ops::Range;
use std::time::{Duration, Instant};

use crossbeam_utils::atomic::AtomicCell;
use serde::{Deserialize, Serialize};
use tactus_bench_common::{compute, leak, quantile, time};

use crate::Result;
use crate::background::{Background, Work};
use crate::clock::times_from_due;
use crate::drivers::{Driver, Job};
use crate::machine::{Neighbours, cores};
use crate::trial::{Samples, Trial};
use crate::waits::blocked_time;

/// The work of one item of a frame.
pub const ITEM: Duration = Duration::from_micros(25);

const PARALLEL_LOOPS: usize = 4;

/// Each millisecond of a mixed frame: items on one thread, then a loop with some for each core.
const STRETCH_ITEMS: usize = 36;
const SHORT_LOOP_ITEMS: usize = 4;

/// Background work starts first, so that the neighbours find it under way, as they would in a game.
const BACKGROUND_FRAME: usize = 2;
const NEIGHBOURS_FRAME: usize = 6;
const WARM_UP_FRAMES: usize = 12;

/// A run ends early once it has taken this many times as long as it would with no late frame.
const LONGEST_RUN: f64 = 1.5;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frames {
    pub shape: Shape,
    /// How much of the period the work takes, at best.
    pub percent: u32,
    pub hz: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shape {
    /// Loops that use every core.
    Parallel,
    /// Serial stretches between short loops.
    Mixed,
    /// Serial, with no wait between frames.
    BackToBack,
}

impl Frames {
    fn budget(self) -> Duration {
        Duration::from_secs(1) / self.hz
    }

    /// The time from one slot to the next, if frames are paced.
    pub fn period(self) -> Option<Duration> {
        (self.shape != Shape::BackToBack).then(|| self.budget())
    }

    /// How many stages a frame has, and the items of each: on one thread, and then in a loop.
    fn stages(self, cores: usize) -> (usize, usize, usize) {
        let items = (self.budget() * self.percent / 100).div_duration_f64(ITEM) as usize;
        match self.shape {
            Shape::Parallel => (PARALLEL_LOOPS, 0, items * cores / PARALLEL_LOOPS),
            Shape::Mixed => {
                let stages = items / (STRETCH_ITEMS + SHORT_LOOP_ITEMS);
                (stages, STRETCH_ITEMS, SHORT_LOOP_ITEMS * cores)
            }
            Shape::BackToBack => (1, items, 0),
        }
    }
}

pub struct Game {
    trial: Trial,
    cores: usize,
    neighbours: Neighbours,
    work: Option<&'static Work>,
    jobs: Vec<Option<Job>>,
    jobs_started: usize,
    frames: Vec<Range<Instant>>,
    opened: Instant,
    /// The rest is of the timed frames alone. Times are in seconds.
    item_times: Vec<f64>,
    waits: Vec<f64>,
    jobs_done: usize,
    progress: (u32, Duration),
}

impl Game {
    pub fn new(trial: Trial, neighbours: Neighbours) -> Self {
        let (cores, background) = (cores(), trial.setup.background);
        let work = |kind| leak(Work::new(kind, trial.item_steps, trial.scheduler.is_tactus()));
        Self {
            trial,
            cores,
            neighbours,
            work: background.map(work),
            jobs: (0..background.map_or(0, |kind| kind.jobs(cores))).map(|_| None).collect(),
            jobs_started: 0,
            frames: Vec::with_capacity(WARM_UP_FRAMES + trial.frames),
            opened: Instant::now(),
            item_times: Vec::with_capacity(trial.frames),
            waits: Vec::with_capacity(trial.frames),
            jobs_done: 0,
            progress: Default::default(),
        }
    }

    /// Starts a frame, and does its work.
    pub fn open_frame(&mut self, driver: &impl Driver) {
        self.opened = Instant::now();
        let number = self.frames.len();
        if number == NEIGHBOURS_FRAME {
            self.neighbours.start();
        }
        if let Some(work) = self.work {
            if number == WARM_UP_FRAMES {
                self.jobs_done = 0;
                work.take_progress();
            }
            // A write could be over before the timing began.
            let is_write = work.kind == Background::Write;
            if number >= if is_write { WARM_UP_FRAMES } else { BACKGROUND_FRAME } {
                self.replace_finished_jobs(driver, work);
            }
        }
        let (item_time, wait) = self.run_items(driver);
        if number >= WARM_UP_FRAMES {
            self.item_times.push(item_time.as_secs_f64());
            self.waits.extend(wait.map(|wait| wait.as_secs_f64()));
        }
    }

    fn replace_finished_jobs(&mut self, driver: &impl Driver, work: &'static Work) {
        let seconds =
            self.frames.len().saturating_sub(WARM_UP_FRAMES) / self.trial.setup.frames.hz as usize;
        for job in &mut self.jobs {
            if job.take_if(|is_done| is_done()).is_some() {
                self.jobs_done += 1;
            }
            if job.is_none() && (work.kind != Background::Write || self.jobs_started <= seconds) {
                *job = Some(driver.start(work, self.jobs_started));
                self.jobs_started += 1;
            }
        }
    }

    /// How long one of the items took, and how long another waited for what background work uses.
    fn run_items(&self, driver: &impl Driver) -> (Duration, Option<Duration>) {
        let (stages, serial, parallel) = self.trial.setup.frames.stages(self.cores);
        let (steps, work, frame) = (self.trial.item_steps, self.work, self.frames.len());
        let (item_time, wait) = (AtomicCell::new(Duration::ZERO), AtomicCell::new(None));
        let item = |index: usize| {
            black_box((vec![1_u8; 64 << (index % 6)], Box::new(index)));
            compute(steps);
        };
        for stage in 0..stages {
            let body = |index| {
                // This item is well inside the first loop, when every core has a frame thread.
                if stage > 0 || index != (serial + parallel) / 4 {
                    return item(index);
                }
                wait.store(work.and_then(|work| match work.kind {
                    Background::EngineCalls => Some(blocked_time(|| driver.call_engine(frame))),
                    kind => kind.shares_a_lock().then(|| work.use_shared_lock()),
                }));
                item_time.store(time(|| item(index)));
            };
            (0..serial).for_each(body);
            driver.for_each(parallel, |index| body(serial + index));
        }
        (item_time.into_inner(), wait.into_inner())
    }

    /// Ends the frame, and says whether there is another.
    pub fn close_frame(&mut self) -> bool {
        self.frames.push(self.opened..Instant::now());
        let longest =
            self.trial.setup.frames.budget().mul_f64(self.trial.frames as f64 * LONGEST_RUN);
        let timed = self.frames.get(WARM_UP_FRAMES..).unwrap_or_default();
        let is_overdue = timed.first().is_some_and(|first| first.start.elapsed() > longest);
        if timed.len() < self.trial.frames && !is_overdue {
            return true;
        }
        if let Some(work) = self.work {
            self.progress = work.take_progress();
            work.stop();
        }
        self.neighbours.stop();
        self.jobs.clear();
        false
    }

    pub fn finish(self) -> Result<Samples> {
        let median = quantile(self.item_times, 0.5).ok_or("no frame was timed")?;
        let item = Duration::from_secs_f64(median);
        let millis = |instant: Instant| (instant - self.frames[0].start).as_secs_f64() * 1e3;
        let spans = Vec::from_iter(self.frames.iter().map(|it| millis(it.start)..millis(it.end)));
        let period = self.trial.setup.frames.period().map(|period| period.as_secs_f64() * 1e3);
        let frame_ms: Vec<_> = match period {
            Some(period) => times_from_due(&spans, period).split_off(WARM_UP_FRAMES - 1),
            None => {
                spans[WARM_UP_FRAMES - 1..].array_windows().map(|[a, b]| b.end - a.end).collect()
            }
        };

        // Progress is counted from the start of the first timed frame to the end of the last.
        let seconds = (spans[spans.len() - 1].end - spans[WARM_UP_FRAMES].start) / 1e3;
        let (stages, serial, parallel) = self.trial.setup.frames.stages(self.cores);
        let items = frame_ms.len() * stages * (serial + parallel);
        let (slices, other_work) = self.progress;

        let allowance = match self.work.filter(|work| work.kind.shares_a_lock()) {
            Some(work) => {
                let unhindered = self.waits.iter().copied().fold(f64::INFINITY, f64::min);
                unhindered + work.holder_needs(item).as_secs_f64()
            }
            None => 0.0,
        };
        Ok(Samples {
            late_frames: frame_ms.iter().filter(|&&ms| period.is_some_and(|it| ms > it)).count(),
            frame_ms,
            wait_ms: self.waits.iter().map(|wait| (wait - allowance).max(0.0) * 1e3).collect(),
            wake_us: self.neighbours.finish()?,
            seconds,
            spare_seconds: self.cores as f64 * seconds - items as f64 * median,
            background_seconds: (item * slices + other_work).as_secs_f64(),
            jobs_done: self.jobs_done,
        })
    }
}
