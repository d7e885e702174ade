//! When frames start, and how many fixed steps each one runs.
//!
//! Frames start on a grid of absolute deadlines, so error never adds up. Steps follow the grid's
//! time and not the moment at which the thread woke, so jitter never adds or drops one.

use std::time::{Duration, Instant};

use crate::StepRate;

/// After a stall, a frame runs extra steps for at most this much time. The rest is dropped.
const MOST_CATCH_UP_MS: u32 = 50;

/// How often frames start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameRate(Option<f64>);

impl FrameRate {
    /// Each frame starts as soon as the last has ended.
    pub const UNPACED: Self = Self(None);

    /// `hz` frames a second: zero for [`UNPACED`](Self::UNPACED), or from 1 to 10,000.
    pub fn from_hz(hz: f64) -> Option<Self> {
        if hz == 0.0 {
            Some(Self::UNPACED)
        } else {
            (1.0..=1e4).contains(&hz).then_some(Self(Some(hz)))
        }
    }

    /// The time that one frame may take, if frames are paced.
    pub fn period(self) -> Option<Duration> {
        self.0.map(|hz| Duration::from_secs_f64(hz.recip()))
    }
}

impl From<StepRate> for FrameRate {
    /// One frame for each step.
    fn from(steps: StepRate) -> Self {
        Self(Some(steps.hz().into()))
    }
}

impl Default for FrameRate {
    fn default() -> Self {
        StepRate::USUAL.into()
    }
}

pub(crate) struct Clock {
    rate: FrameRate,
    steps: StepRate,
    origin: Instant,
    /// The first point on the grid that no frame has taken.
    next_slot: u64,
    /// Steps that were run or dropped.
    steps_settled: u64,
}

/// One frame's place in time.
#[derive(Debug, PartialEq)]
pub(crate) struct Beat {
    /// The first point on the grid after the previous frame's, which lateness counts from.
    pub(crate) slot: Instant,
    /// The point that it takes: `slot`, or the last that has passed.
    pub(crate) starts: Instant,
    /// The steps that keep the simulation level with real time.
    pub(crate) steps_due: u64,
    /// The most that a frame runs unless it is catching up.
    pub(crate) usual_steps: u64,
    /// Where the frame lies between the last two steps, once those have run.
    pub(crate) blend: f32,
}

impl Clock {
    pub(crate) fn new(rate: FrameRate, steps: StepRate, origin: Instant) -> Self {
        Self { rate, steps, origin, next_slot: 0, steps_settled: 0 }
    }

    /// Plans the next frame. Points on the grid that have passed are skipped, but for the last.
    pub(crate) fn next(&mut self, now: Instant) -> Beat {
        let elapsed = now.saturating_duration_since(self.origin).as_secs_f64();
        let first_free = self.rate.0.map_or(elapsed, |hz| self.next_slot as f64 / hz);
        let (seconds, period) = match self.rate.0 {
            Some(hz) => {
                let slot = self.next_slot.max((elapsed * hz) as u64);
                self.next_slot = slot + 1;
                (slot as f64 / hz, hz.recip())
            }
            None => (elapsed, 0.0),
        };
        let steps_per_second = f64::from(self.steps.hz());
        // The first frame shows the first step. The simulation runs up to a step ahead of this.
        let shown = seconds * steps_per_second + 1.0;
        // The fraction keeps rates that divide evenly away from a rounding edge.
        let steps_by_then = (shown - 0.001).ceil() as u64;
        let owed = steps_by_then - std::mem::replace(&mut self.steps_settled, steps_by_then);
        let usual = (period * steps_per_second).ceil().max(1.0) as u64;
        let catch_up = (self.steps.hz() * MOST_CATCH_UP_MS).div_ceil(1000);
        Beat {
            slot: self.origin + Duration::from_secs_f64(first_free),
            usual_steps: usual,
            starts: self.origin + Duration::from_secs_f64(seconds),
            steps_due: owed.min(usual + u64::from(catch_up)),
            blend: (shown + 1.0 - steps_by_then as f64).min(1.0) as f32,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plans `frames` frames, each of which wakes late by up to 3 ms and then works for 1 ms.
    fn play(hz: f64, steps: StepRate, frames: u64) -> (Duration, Vec<u64>) {
        let origin = Instant::now();
        let mut clock = Clock::new(FrameRate::from_hz(hz).unwrap(), steps, origin);
        let (mut now, mut last, mut steps) = (origin, origin, Vec::new());
        for frame in 0..frames {
            let beat = clock.next(now);
            last = beat.starts;
            now = last + Duration::from_micros(1000 + frame * 7919 % 3000);
            steps.push(beat.steps_due);
        }
        (last - origin, steps)
    }

    #[test]
    fn jitter_causes_no_drift_and_no_uneven_steps() {
        let (last_start, steps) = play(60.0, StepRate::USUAL, 1201);
        assert_eq!(last_start, Duration::from_secs(20));
        assert!(steps.iter().all(|&steps| steps == 1));
    }

    #[test]
    fn the_simulation_keeps_its_speed_at_any_frame_rate() {
        for rate in [1, 20, 60, 128, 1000].map(|hz| StepRate::from_hz(hz).unwrap()) {
            for hz in [5_u32, 30, 75, 144] {
                let (_, steps) = play(hz.into(), rate, u64::from(hz) * 10 + 1);
                let steps: u64 = steps.iter().sum();
                assert_eq!(steps, u64::from(rate.hz()) * 10 + 1, "{rate:?} at {hz} Hz");
            }
        }
    }

    #[test]
    fn motion_is_even_when_frames_fall_between_steps() {
        let origin = Instant::now();
        let (mut clock, mut steps) =
            (Clock::new(FrameRate::from_hz(144.0).unwrap(), StepRate::USUAL, origin), 0);
        for frame in 0..1000 {
            let jitter = Duration::from_micros(frame * 7919 % 3000);
            let beat = clock.next(origin + Duration::from_secs(frame) / 144 + jitter);
            steps += beat.steps_due;
            let shown = (steps - 1) as f64 + f64::from(beat.blend);
            assert!((shown - 1.0 - frame as f64 * 60.0 / 144.0).abs() < 0.002, "frame {frame}");
        }
    }

    #[test]
    fn catch_up_after_a_stall_is_bounded_and_happens_once() {
        let origin = Instant::now();
        let mut clock = Clock::new(FrameRate::default(), StepRate::USUAL, origin);
        clock.next(origin);
        let late = origin + Duration::from_millis(1005);
        let (slot, starts) =
            (origin + clock.rate.period().unwrap(), origin + Duration::from_secs(1));
        assert_eq!(
            clock.next(late),
            Beat { slot, starts, steps_due: 4, usual_steps: 1, blend: 1.0 }
        );
        let after = clock.next(late);
        assert!(after.starts > late && after.slot == after.starts && after.steps_due == 1);
    }

    #[test]
    fn impossible_rates_are_refused() {
        for hz in [-1.0, f64::NAN, f64::INFINITY, 1e-9] {
            assert_eq!(FrameRate::from_hz(hz), None);
        }
    }
}
