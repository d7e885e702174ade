//! Keeps the mix until someone takes it.

use crate::mixer::Frame;

/// About ten seconds at 48 kHz. Pages that are never written cost nothing.
const CAPACITY: usize = 1 << 20;

/// A stretch of the mix. Consecutive recordings join with nothing lost or repeated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recording {
    /// Frames per second.
    pub sample_rate: u32,
    /// Left and right samples, interleaved.
    pub samples: Vec<i16>,
}

/// A buffer for the mix. Whoever takes one supplies the next, so the audio thread allocates only
/// if it is left to overflow.
pub(crate) struct Tape(Vec<i16>);

impl Tape {
    pub fn blank() -> Self {
        Self(Vec::with_capacity(CAPACITY))
    }

    pub fn record(&mut self, frames: &[Frame]) {
        let quantise = |sample: &f32| (sample * f32::from(i16::MAX)).round() as i16;
        self.0.extend(frames.as_flattened().iter().map(quantise));
    }

    pub fn into_samples(self) -> Vec<i16> {
        self.0
    }
}
