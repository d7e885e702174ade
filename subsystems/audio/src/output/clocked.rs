//! Drains the ring by the wall clock, as a device would.

use std::time::{Duration, Instant};

use super::ring::{Drain, Feed, PERIOD, Underruns, blocks_in, ring};
use crate::mixer::BLOCK_FRAMES;

/// As much as a device's ring and its own buffer hold together.
const RING_PERIODS: usize = 5;

pub(crate) struct Clocked {
    pub feed: Feed,
    drain: Drain,
    sample_rate: u32,
    period_blocks: usize,
    /// The time of the first drain. Every deadline is reckoned from it, so lateness never adds up.
    start: Option<Instant>,
    periods_played: u64,
}

impl Clocked {
    pub fn new(sample_rate: u32, underruns: Underruns) -> Self {
        let period_blocks = blocks_in(PERIOD, sample_rate);
        let (feed, drain) = ring(RING_PERIODS * period_blocks, underruns);
        Self { feed, drain, sample_rate, period_blocks, start: None, periods_played: 0 }
    }

    /// Takes every period that is due by `now`, and returns when the next one is.
    pub fn drain_until(&mut self, now: Instant) -> Instant {
        let start = *self.start.get_or_insert(now);
        loop {
            let frames = (self.periods_played + 1) * (self.period_blocks * BLOCK_FRAMES) as u64;
            let due = start + Duration::from_secs(frames) / self.sample_rate;
            if due > now {
                return due;
            }
            for _ in 0..self.period_blocks {
                self.drain.pop();
            }
            self.periods_played += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Services the output as the audio thread does. Returns the frames mixed and the deadline.
    fn service(output: &mut Clocked, now: Instant) -> (usize, Instant) {
        let deadline = output.drain_until(now);
        let mut frames = 0;
        output.feed.fill(|| {
            frames += BLOCK_FRAMES;
            [[0.0; 2]; BLOCK_FRAMES]
        });
        (frames, deadline)
    }

    #[test]
    fn a_thread_that_is_always_a_little_late_neither_drifts_nor_underruns() {
        let underruns = Underruns::default();
        let mut output = Clocked::new(48_000, underruns.clone());
        let start = Instant::now();
        let (_, mut deadline) = service(&mut output, start);
        let mut mixed = 0;
        while deadline <= start + Duration::from_secs(60) {
            let (frames, next) = service(&mut output, deadline + Duration::from_millis(3));
            (mixed, deadline) = (mixed + frames, next);
        }
        assert_eq!((mixed, underruns.total()), (60 * 48_000, 0));
    }

    #[test]
    fn each_stall_longer_than_the_ring_is_one_underrun() {
        let underruns = Underruns::default();
        let mut output = Clocked::new(48_000, underruns.clone());
        let start = Instant::now();
        let totals = [0, 40, 1_000, 1_008, 1_100].map(|millis| {
            service(&mut output, start + Duration::from_millis(millis));
            underruns.total()
        });
        assert_eq!(totals, [0, 0, 1, 1, 2]);
    }
}
