//! A place for one helper, and the rate at which it is refilled.

use std::time::{Duration, Instant};

use tactus_platform::ThreadSpec;

use super::helper::{Helper, Phase};
use crate::error::Failures;

/// In the long run, a seat gets a new helper no more often than this.
const START_INTERVAL: Duration = Duration::from_millis(200);

/// After a quiet spell, it may get this many at once.
const START_BURST: u32 = 5;

/// A seat is broken, and tried only while jobs wait, once this many helpers in a row have failed
/// before they were ready. Being killed says less about the program, so it takes more of that.
const MOST_FAILED_STARTS: u32 = 3;
const MOST_KILLED_STARTS: u32 = 20;

pub(super) struct Seat {
    pub spec: ThreadSpec,
    pub helper: Option<Helper>,
    pub starts: StartRate,
    pub failed_starts: Failures,
    /// Its last helper failed, so the next one counts as a restart.
    pub has_failed: bool,
}

impl Seat {
    pub fn new(spec: ThreadSpec) -> Self {
        let starts = StartRate::new(Instant::now());
        Self { spec, helper: None, starts, failed_starts: Failures::default(), has_failed: false }
    }

    pub fn phase(&self) -> Option<Phase> {
        self.helper.as_ref().map(|helper| helper.phase)
    }

    pub fn is_broken(&self) -> bool {
        self.failed_starts.reach(MOST_FAILED_STARTS, MOST_KILLED_STARTS)
    }
}

/// A token bucket.
pub(super) struct StartRate {
    /// When the bucket will be full again.
    full_at: Instant,
    /// The earliest time for the next start.
    pub next: Instant,
}

impl StartRate {
    fn new(now: Instant) -> Self {
        Self { full_at: now, next: now }
    }

    pub fn count(&mut self, now: Instant) {
        self.full_at = self.full_at.max(now) + START_INTERVAL;
        self.next = now + (self.full_at - now).saturating_sub(START_INTERVAL * (START_BURST - 1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_of_starts_is_free_and_then_they_are_spaced() {
        let began = Instant::now();
        let mut rate = StartRate::new(began);
        let times = [(); 8].map(|()| {
            let now = rate.next;
            rate.count(now);
            (now - began).as_millis()
        });
        assert_eq!(times, [0, 0, 0, 0, 0, 200, 400, 600]);
    }

    #[test]
    fn a_start_each_second_never_waits() {
        let began = Instant::now();
        let mut rate = StartRate::new(began);
        for now in (0..100_000).map(|second| began + Duration::from_secs(second)) {
            assert!(rate.next <= now);
            rate.count(now);
        }
    }
}
