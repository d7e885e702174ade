//! Band-limited resampling: reads a signal at any speed, without aliases or images.

mod kernel;
#[cfg(test)]
pub(crate) mod tests;
mod window;

use std::ops::Range;

use self::kernel::Kernel;
pub(crate) use self::kernel::{MAX_REACH, prepare};
pub(crate) use self::window::Window;
use crate::mixer::BLOCK_FRAMES;

/// A step is in fixed point, so that a long sound loses no precision as it plays.
const FRACTION_BITS: u32 = 32;
const ONE: u64 = 1 << FRACTION_BITS;

/// The most input frames for each output frame.
const MAX_SPEED: usize = 64;

/// The most input frames that one block of output is made from.
pub(crate) const MAX_SPAN: usize = MAX_SPEED * BLOCK_FRAMES + 2 * MAX_REACH;

/// A place in a signal, and the speed at which it moves.
pub(crate) struct Cursor {
    frame: i64,
    fraction: u32,
    step: u64,
    kernel: &'static Kernel,
}

impl Cursor {
    /// `speed` is in input frames for each output frame.
    pub fn new(speed: f64) -> Self {
        let step = (speed.min(MAX_SPEED as f64) * ONE as f64).round() as u64;
        Self { frame: 0, fraction: 0, step: step.max(1), kernel: Kernel::for_speed(speed) }
    }

    pub fn set_speed(&mut self, speed: f64) {
        *self = Self { frame: self.frame, fraction: self.fraction, ..Self::new(speed) };
    }

    pub fn frame(&self) -> i64 {
        self.frame
    }

    /// The input that the next `frames` of output are made from. It may begin before frame 0.
    pub fn span(&self, frames: usize) -> Range<i64> {
        let last = self.frame + (self.offset(frames - 1) >> FRACTION_BITS) as i64;
        let reach = self.kernel.reach() as i64;
        if self.copies() { self.frame..last + 1 } else { self.frame + 1 - reach..last + 1 + reach }
    }

    /// Fills `output` from one channel of the [`span`](Self::span) for its length.
    pub fn read(&self, input: &[f32], output: &mut [f32]) {
        if self.copies() {
            output.copy_from_slice(input);
        } else {
            self.kernel.apply(input, self.fraction, self.step, output);
        }
    }

    pub fn advance(&mut self, frames: usize) {
        let offset = self.offset(frames);
        self.frame += (offset >> FRACTION_BITS) as i64;
        self.fraction = offset as u32;
    }

    fn offset(&self, frames: usize) -> u64 {
        u64::from(self.fraction) + self.step * frames as u64
    }

    /// Whether every output frame falls on an input frame, which the filter would leave as it is.
    fn copies(&self) -> bool {
        self.step == ONE && self.fraction == 0
    }
}
