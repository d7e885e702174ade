//! How long frames took, in memory that does not grow with their number.

use std::time::Duration;

use hdrhistogram::Histogram;

/// Longer frames count as this long in percentiles.
const LONGEST_NANOS: u64 = 60_000_000_000;

/// The times of a run's frames, each from opening it until its CPU work was done.
#[derive(Clone, Debug)]
pub struct FrameStats {
    nanos: Histogram<u64>,
    /// The longest frame.
    pub longest: Duration,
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
    pub(crate) fn new() -> Self {
        let nanos = Histogram::new_with_max(LONGEST_NANOS, 3).expect("the bounds are valid");
        let (longest, late, wall, busy, background) = Default::default();
        Self { nanos, longest, late, wall, busy, background }
    }

    pub(crate) fn record(&mut self, took: Duration, period: Option<Duration>) {
        self.nanos.saturating_record(took.as_nanos() as u64);
        self.longest = self.longest.max(took);
        self.late += u64::from(period.is_some_and(|period| took > period));
    }

    /// How many frames ran.
    pub fn frames(&self) -> u64 {
        self.nanos.len()
    }

    /// The time that `percent` of the frames did not exceed, to three digits.
    pub fn percentile(&self, percent: f64) -> Duration {
        Duration::from_nanos(self.nanos.value_at_percentile(percent)).min(self.longest)
    }
}
