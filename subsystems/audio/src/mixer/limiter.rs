//! Keeps the mix below full scale by turning it down, not by clipping it.
//!
//! It holds one block back. The gain ramps across that block to a value that suits both it and
//! the next, so each block starts and ends at a gain that is safe for it, and so is all between.

use super::{BLOCK_FRAMES, Block, Lane, RAMP};

/// Leaves room for the peaks between samples that a device's resampler brings out.
pub(super) const CEILING: f32 = 0.95;

/// Slow enough not to follow single cycles of a bass note.
const RELEASE_DECIBELS_PER_SECOND: f32 = 30.0;

pub(super) struct Limiter {
    held: [Lane; 2],
    /// The greatest gain that keeps `held` under the ceiling.
    held_limit: f32,
    gain: f32,
    /// The factor by which the gain may rise in a block.
    release: f32,
}

impl Limiter {
    pub fn new(block_seconds: f32) -> Self {
        let release = 10_f32.powf(RELEASE_DECIBELS_PER_SECOND * block_seconds / 20.0);
        Self { held: [[0.0; BLOCK_FRAMES]; 2], held_limit: 1.0, gain: 1.0, release }
    }

    /// Takes a block, and returns the one before it, limited and interleaved.
    pub fn process(&mut self, next: &[Lane; 2]) -> Block {
        let peak = next.as_flattened().iter().fold(CEILING, |peak, sample| sample.abs().max(peak));
        let next_limit = CEILING / peak;
        let from = self.gain;
        let to = (from * self.release).min(self.held_limit).min(next_limit);
        let [left, right] = &self.held;
        let block = std::array::from_fn(|frame| {
            let gain = from * (1.0 - RAMP[frame]) + to * RAMP[frame];
            [left[frame] * gain, right[frame] * gain]
        });
        (self.held, self.held_limit, self.gain) = (*next, next_limit, to);
        block
    }
}
