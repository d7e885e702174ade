//! When frames are due, worked out from their starts and ends alone, so that an `App` with a clock
//! of its own is judged as the other schedulers are.
//!
//! Slots lie a period apart. A frame is due at the later of the previous frame's end and the first
//! slot after the previous frame's. It is late if it ends more than a period after that.

use std::ops::Range;
use std::thread;
use std::time::{Duration, Instant};

/// The estimate of the slots can be a little late, so a start this many periods before a slot
/// belongs to it.
const TOLERANCE: f64 = 0.125;

/// The time from when each frame but the first was due to its end. All times have one unit.
pub fn times_from_due(frames: &[Range<f64>], period: f64) -> Vec<f64> {
    // Frame number `n` cannot start before slot `n`, and the first starts without a wait.
    let origins = frames.iter().zip(0..).map(|(frame, n)| frame.start - f64::from(n) * period);
    let origin = origins.fold(f64::INFINITY, f64::min);
    let time = |[previous, frame]: &[Range<f64>; 2]| {
        let previous_slot = ((previous.start - origin) / period + TOLERANCE).floor();
        let slot = origin + (previous_slot + 1.0) * period;
        frame.end - slot.max(previous.end).min(frame.start)
    };
    frames.array_windows().map(time).collect()
}

/// Paces frames as an `App` does: slots that have passed are skipped, but for the last.
pub struct Pacer {
    period: Duration,
    origin: Instant,
    next_slot: u32,
}

impl Pacer {
    pub fn new(period: Duration) -> Self {
        Self { period, origin: Instant::now(), next_slot: 0 }
    }

    pub fn wait(&mut self) {
        let elapsed = self.origin.elapsed();
        let slot = self.next_slot.max(elapsed.div_duration_f64(self.period) as u32);
        self.next_slot = slot + 1;
        thread::sleep((self.period * slot).saturating_sub(elapsed));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_wake_counts_against_its_frame() {
        let frames = [100.0..103.0, 110.0..113.0, 126.0..129.0, 130.0..133.0];
        assert_eq!(times_from_due(&frames, 10.0), [3.0, 9.0, 3.0]);
    }

    #[test]
    fn one_overrun_makes_one_late_frame() {
        let frames = [0.0..3.0, 10.0..34.0, 34.0..37.0, 40.0..43.0];
        assert_eq!(times_from_due(&frames, 10.0), [24.0, 3.0, 3.0]);
    }

    #[test]
    fn a_stall_between_frames_makes_one_late_frame() {
        let frames = [0.0..3.0, 42.0..45.0, 45.0..48.0, 50.0..53.0];
        assert_eq!(times_from_due(&frames, 10.0), [35.0, 3.0, 3.0]);
    }

    #[test]
    fn a_first_frame_that_starts_late_does_not_move_the_slots() {
        let frames = [4.0..7.0, 10.0..13.0, 22.0..25.0];
        assert_eq!(times_from_due(&frames, 10.0), [3.0, 5.0]);
    }
}
