//! Reads a clip at any speed, by linear interpolation.

use super::{BLOCK_FRAMES, Lane};

/// Positions are in frames, in fixed point, so that a long clip loses no precision as it plays.
const FRACTION_BITS: u32 = 32;
const ONE: u64 = 1 << FRACTION_BITS;

/// Keeps a block's worth of steps far from overflowing a position.
const MAX_SPEED: f64 = 65_536.0;

pub(super) struct Cursor {
    position: u64,
    step: u64,
    looping: bool,
    ended: bool,
}

impl Cursor {
    /// `speed` is in frames of the clip for each frame of the mix.
    pub fn new(speed: f64, looping: bool) -> Self {
        let step = (speed.min(MAX_SPEED) * ONE as f64).round() as u64;
        Self { position: 0, step: step.max(1), looping, ended: false }
    }

    /// The first frame that will be read again.
    pub fn earliest_frame_ahead(&self) -> usize {
        if self.looping { 0 } else { frame_at(self.position) }
    }

    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// Fills the first `N` lanes from a clip of `N` channels, which must not be empty.
    pub fn read<const N: usize>(&mut self, frames: &[[f32; N]], lanes: &mut [Lane; 2]) {
        if frame_at(self.position + self.step * BLOCK_FRAMES as u64) + 1 < frames.len() {
            // Most blocks lie wholly inside the clip, and need no thought for its end.
            self.interpolate(lanes, |frame| (frames[frame], frames[frame + 1]));
        } else if self.looping {
            let wrapped = |frame: usize| frames[frame % frames.len()];
            self.interpolate(lanes, |frame| (wrapped(frame), wrapped(frame + 1)));
            self.position %= (frames.len() as u64) << FRACTION_BITS;
        } else {
            let padded = |frame: usize| frames.get(frame).copied().unwrap_or([0.0; N]);
            self.interpolate(lanes, |frame| (padded(frame), padded(frame + 1)));
            self.ended = frame_at(self.position) >= frames.len();
        }
    }

    fn interpolate<const N: usize>(
        &mut self,
        [left, right]: &mut [Lane; 2],
        pair_at: impl Fn(usize) -> ([f32; N], [f32; N]),
    ) {
        let mut position = self.position;
        for (left, right) in left.iter_mut().zip(right) {
            let (before, after) = pair_at(frame_at(position));
            let fraction = position as u32 as f32 / ONE as f32;
            let sample =
                |channel: usize| before[channel] + (after[channel] - before[channel]) * fraction;
            *left = sample(0);
            if N == 2 {
                *right = sample(1);
            }
            position += self.step;
        }
        self.position = position;
    }
}

fn frame_at(position: u64) -> usize {
    (position >> FRACTION_BITS) as usize
}
