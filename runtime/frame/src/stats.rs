//! How long things took, in memory that does not grow with their number.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use arc_swap::ArcSwap;
use hdrhistogram::Histogram;
use tactus_jobs::Jobs;

/// Longer times count as this long in percentiles.
const LONGEST_NANOS: u64 = 60_000_000_000;

/// Any number of durations.
#[derive(Clone, Debug)]
pub struct Timings {
    nanos: Histogram<u64>,
    longest: Duration,
}

impl Default for Timings {
    fn default() -> Self {
        let nanos = Histogram::new_with_max(LONGEST_NANOS, 3).expect("the bounds are valid");
        Self { nanos, longest: Duration::ZERO }
    }
}

impl Timings {
    /// Adds one.
    pub fn record(&mut self, took: Duration) {
        self.nanos.saturating_record(took.as_nanos() as u64);
        self.longest = self.longest.max(took);
    }

    /// How many there are.
    pub fn count(&self) -> u64 {
        self.nanos.len()
    }

    /// The time that `percent` of them did not exceed: to three digits, and exactly for 100.
    pub fn percentile(&self, percent: f64) -> Duration {
        let rounded = Duration::from_nanos(self.nanos.value_at_percentile(percent));
        if percent >= 100.0 { self.longest } else { rounded.min(self.longest) }
    }
}

/// The figures of a run's frames.
#[derive(Clone, Debug, Default)]
pub struct FrameStats {
    /// Each frame, from opening it until its CPU work was done.
    pub frames: Timings,
    /// How many frames ended more than a period after they were due.
    pub late: u64,
    /// From the start of the first frame to the end of the last.
    pub wall: Duration,
    /// Time that all frame threads together spent working during that.
    pub busy: Duration,
    /// CPU time that the background threads used during that.
    pub background: Duration,
}

/// Gathers a [`Coordinator`](crate::Coordinator)'s figures. Clones share them, and take no lock.
#[derive(Clone, Default)]
pub struct Meter(Arc<Gathered>);

/// Only the coordinator writes. The numbers guard no data, so they are relaxed.
struct Gathered {
    /// How many frames took the time of each [`bucket`].
    counts: Box<[AtomicU64]>,
    longest_nanos: AtomicU64,
    late: AtomicU64,
    /// From the start of the present run to the end of its last frame.
    wall_nanos: AtomicU64,
    runs: ArcSwap<Runs>,
}

#[derive(Clone, Copy, Default)]
struct Runs {
    /// The sums of those that have ended.
    wall: Duration,
    busy: Duration,
    background: Duration,
    /// The scheduler's busy and background times as the present one began.
    began: Option<(Duration, Duration)>,
}

/// A time keeps this many bits after its first, which is the three digits of [`Timings`].
const PRECISION: u32 = 10;

fn bucket(nanos: u64) -> usize {
    let shift = nanos.max(1).ilog2().saturating_sub(PRECISION);
    ((u64::from(shift) << PRECISION) + (nanos >> shift)) as usize
}

fn shortest_in(bucket: usize) -> u64 {
    let shift = (bucket >> PRECISION).saturating_sub(1);
    ((bucket - (shift << PRECISION)) as u64) << shift
}

impl Default for Gathered {
    fn default() -> Self {
        let counts = (0..=bucket(LONGEST_NANOS)).map(|_| AtomicU64::new(0)).collect();
        let (longest_nanos, late, wall_nanos, runs) = Default::default();
        Self { counts, longest_nanos, late, wall_nanos, runs }
    }
}

impl Meter {
    /// The figures so far, of a coordinator that runs on `jobs`.
    pub fn read(&self, jobs: &Jobs) -> FrameStats {
        self.stats_of(self.runs_until_now(jobs))
    }

    pub(crate) fn stats(&self) -> FrameStats {
        self.stats_of(**self.0.runs.load())
    }

    fn stats_of(&self, Runs { wall, busy, background, .. }: Runs) -> FrameStats {
        let longest = Duration::from_nanos(self.0.longest_nanos.load(Relaxed));
        let mut frames = Timings { longest, ..Timings::default() };
        let counts = self.0.counts.iter().map(|count| count.load(Relaxed)).enumerate();
        for (bucket, count) in counts.filter(|it| it.1 > 0) {
            frames.nanos.saturating_record_n(shortest_in(bucket), count);
        }
        FrameStats { frames, late: self.0.late.load(Relaxed), wall, busy, background }
    }

    /// As if the present run ended now.
    fn runs_until_now(&self, jobs: &Jobs) -> Runs {
        let runs = **self.0.runs.load();
        let Some((busy, background)) = runs.began else { return runs };
        Runs {
            wall: runs.wall + Duration::from_nanos(self.0.wall_nanos.load(Relaxed)),
            busy: runs.busy + jobs.busy_time().saturating_sub(busy),
            background: runs.background + jobs.background_time().saturating_sub(background),
            began: None,
        }
    }

    /// Returns the moment at which the run begins.
    pub(crate) fn start(&self, jobs: &Jobs) -> Instant {
        let began = Some((jobs.busy_time(), jobs.background_time()));
        self.0.wall_nanos.store(0, Relaxed);
        self.0.runs.store(Arc::new(Runs { began, ..**self.0.runs.load() }));
        Instant::now()
    }

    /// Adds a frame that `took` this long, and ended this far `into_run`.
    pub(crate) fn record(&self, took: Duration, into_run: Duration, is_late: bool) {
        let nanos = took.as_nanos() as u64;
        self.0.counts[bucket(nanos.min(LONGEST_NANOS))].fetch_add(1, Relaxed);
        self.0.longest_nanos.fetch_max(nanos, Relaxed);
        self.0.late.fetch_add(is_late.into(), Relaxed);
        self.0.wall_nanos.store(into_run.as_nanos() as u64, Relaxed);
    }

    pub(crate) fn stop(&self, jobs: &Jobs) {
        self.0.runs.store(Arc::new(self.runs_until_now(jobs)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_meter_gives_the_percentiles_that_timings_do() {
        let (meter, mut timings) = (Meter::default(), Timings::default());
        let mut dice = fastrand::Rng::with_seed(0);
        for _ in 0..5000 {
            let took = Duration::from_nanos(dice.u64(..LONGEST_NANOS) >> dice.u32(..36));
            meter.record(took, took, false);
            timings.record(took);
        }
        let frames = meter.stats().frames;
        assert_eq!(frames.count(), 5000);
        for percent in (0..=100).map(f64::from) {
            assert_eq!(frames.percentile(percent), timings.percentile(percent), "{percent}");
        }
    }
}
