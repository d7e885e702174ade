//! How long things took, in memory that does not grow with their number.

use std::time::Duration;

use hdrhistogram::Histogram;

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
    /// How many frames took longer than the frame period.
    pub late: u64,
    /// From the start of the first frame to the end of the last.
    pub wall: Duration,
    /// Time that all frame threads together spent working during that.
    pub busy: Duration,
    /// CPU time that the background threads used during that.
    pub background: Duration,
}

impl FrameStats {
    pub(crate) fn record(&mut self, took: Duration, period: Option<Duration>) {
        self.frames.record(took);
        self.late += u64::from(period.is_some_and(|period| took > period));
    }
}
