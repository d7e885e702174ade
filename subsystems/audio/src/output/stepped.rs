//! Takes exactly as much of the mix as it is told to.

use crate::mixer::{BLOCK_FRAMES, Frame, Mixer};

pub(crate) struct Stepped {
    sample_rate: u32,
    /// The frames asked for less those taken: under half a frame either way between steps.
    owed: f64,
    /// What is left of the last block.
    unplayed: Vec<Frame>,
}

impl Stepped {
    pub fn new(sample_rate: u32) -> Self {
        Self { sample_rate, owed: 0.0, unplayed: Vec::with_capacity(BLOCK_FRAMES) }
    }

    /// Hands `play` the next `seconds` of the mix. Time that is negative or not finite is ignored.
    pub fn advance(&mut self, seconds: f64, mixer: &mut Mixer, mut play: impl FnMut(&[Frame])) {
        let asked = seconds * f64::from(self.sample_rate);
        if !asked.is_finite() || asked <= 0.0 {
            return;
        }
        self.owed += asked;
        let mut frames = self.owed.round() as usize;
        self.owed -= frames as f64;
        while frames > 0 {
            if self.unplayed.is_empty() {
                self.unplayed.extend(mixer.next_block());
            }
            let taken = frames.min(self.unplayed.len());
            play(self.unplayed.drain(..taken).as_slice());
            frames -= taken;
        }
    }
}
