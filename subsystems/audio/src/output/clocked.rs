//! Stands in for a device: counts the frames that one would have played by the wall clock.

use std::time::Instant;

use super::note_ring_level;
use crate::SAMPLE_RATE;
use crate::clock::{duration_of, frames_in};
use crate::link::Shared;

/// The periods in the latency. Each costs a wake-up, even in a silent game.
const PERIODS: u64 = 2;

pub(super) struct Clocked {
    /// Every deadline is reckoned from this, so lateness never adds up.
    start: Instant,
    period_frames: u64,
    /// The periods, from the start, for which there are frames.
    periods_filled: u64,
}

impl Clocked {
    pub fn new(start: Instant, shared: &Shared) -> Self {
        let period_frames = frames_in(shared.settings.latency, SAMPLE_RATE) / PERIODS;
        Self { start, period_frames, periods_filled: 0 }
    }

    /// Plays every period that is due by `now`, and returns how many frames must replace them.
    pub fn drain_until(&mut self, now: Instant, shared: &Shared) -> u64 {
        let played = frames_in(now - self.start, SAMPLE_RATE) / self.period_frames;
        if played > self.periods_filled {
            shared.count_underrun();
        }
        let left = self.periods_filled.saturating_sub(played);
        if left < PERIODS {
            note_ring_level(shared, left * self.period_frames, SAMPLE_RATE);
        }
        self.periods_filled = played + PERIODS;
        (PERIODS - left) * self.period_frames
    }

    /// When the next period is due.
    pub fn deadline(&self) -> Instant {
        let frames = (self.periods_filled + 1 - PERIODS) * self.period_frames;
        self.start + duration_of(frames, SAMPLE_RATE)
    }
}
