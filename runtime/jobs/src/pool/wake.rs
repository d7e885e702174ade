//! Learns what waking a thread costs on this machine, from the wakes that happen anyway.
//!
//! It follows the lower quartile in small steps, so a wake that waited behind another program
//! counts for no more than any other slow one.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// What a wake costs on a desktop, for which the scheduler's figures are tuned.
const USUAL: Duration = Duration::from_micros(20);
/// A desktop's wakes vary up to this with how deeply the core slept. They all count as usual.
const LONGEST_USUAL: Duration = Duration::from_micros(64);
/// Slower wakes than this come from a full machine, which longer spins would make worse.
const LONGEST: Duration = Duration::from_micros(500);
/// A slow wake raises the estimate by one part in this many, and a fast one lowers it by three.
const STEP: u32 = 32;

/// A statistic that orders nothing. An update that is lost in a race does no harm.
pub(crate) struct WakeCost {
    nanos: AtomicU32,
    fixed: Option<Duration>,
}

impl WakeCost {
    pub(crate) fn new(fixed: Option<Duration>) -> Self {
        Self { nanos: AtomicU32::new(USUAL.as_nanos() as u32), fixed }
    }

    /// Notes that a thread ran `latency` after it was woken.
    pub(crate) fn observe(&self, latency: Duration) {
        let old = self.nanos.load(Relaxed);
        let new =
            if latency.as_nanos() > old.into() { old + old / STEP } else { old - 3 * old / STEP };
        let new = new.clamp(USUAL.as_nanos() as u32, LONGEST.as_nanos() as u32);
        if new != old {
            self.nanos.store(new, Relaxed);
        }
    }

    #[inline]
    pub(crate) fn get(&self) -> Duration {
        let observed = Duration::from_nanos(self.nanos.load(Relaxed).into());
        self.fixed.unwrap_or(if observed > LONGEST_USUAL { observed } else { USUAL })
    }

    /// Work shorter than this is done sooner alone than by waking a helper.
    #[inline]
    pub(crate) fn worth_a_wake(&self) -> Duration {
        let wake = self.get();
        wake.saturating_add(wake / 2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn micros_after(cost: &WakeCost, latencies: &[u64]) -> u128 {
        let all = latencies.iter().cycle().take(400);
        all.for_each(|&micros| cost.observe(Duration::from_micros(micros)));
        cost.get().as_micros()
    }

    #[test]
    fn it_follows_a_phones_wakes_and_comes_back() {
        let cost = WakeCost::new(None);
        assert!((180..240).contains(&micros_after(&cost, &[200, 220, 260, 300])));
        assert_eq!(cost.worth_a_wake(), cost.get() * 3 / 2);
        assert_eq!(micros_after(&cost, &[5, 8]), 20);
    }

    #[test]
    fn a_desktop_keeps_its_figures_through_deep_sleeps_and_preemptions() {
        let cost = WakeCost::new(None);
        assert_eq!(micros_after(&cost, &[45, 55, 4000, 30_000]), 20);
        assert_eq!(cost.worth_a_wake(), Duration::from_micros(30));
    }

    #[test]
    fn it_is_bounded_and_can_be_fixed() {
        assert_eq!(micros_after(&WakeCost::new(None), &[u64::MAX]), 500);
        assert_eq!(micros_after(&WakeCost::new(Some(Duration::from_micros(7))), &[300]), 7);
    }
}
