//! The mixer's clock, which counts frames.

use std::time::Duration;

/// Frames per second of the mix, whatever the device's own rate.
pub const SAMPLE_RATE: u32 = 48_000;

/// A time on the mixer's clock: the number of a frame of the mix, and of its recording.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Moment(pub u64);

impl Moment {
    /// The frame nearest to `seconds` later.
    #[must_use]
    pub fn after(self, seconds: f64) -> Self {
        Self(self.0.saturating_add_signed((seconds * f64::from(SAMPLE_RATE)).round() as i64))
    }

    /// The time since the mix began.
    pub fn seconds(self) -> f64 {
        self.0 as f64 / f64::from(SAMPLE_RATE)
    }
}

/// The whole frames in `time`.
pub(crate) fn frames_in(time: Duration, sample_rate: u32) -> u64 {
    (time.as_nanos() * u128::from(sample_rate) / 1_000_000_000) as u64
}

/// The shortest time that holds `frames`.
pub(crate) fn duration_of(frames: u64, sample_rate: u32) -> Duration {
    Duration::from_nanos((u128::from(frames) * 1_000_000_000).div_ceil(sample_rate.into()) as u64)
}
