//! Sums the voices into stereo, a block at a time.
//!
//! Each voice is resampled into a scratch block and then added under a straight gain ramp. Blocks
//! have a fixed length and keep their channels apart, so those loops vectorise. Mixing does not
//! allocate.

mod cursor;
mod limiter;
mod listener;
#[cfg(test)]
mod tests;
mod voice;

use self::limiter::Limiter;
pub(crate) use self::listener::Listener;
use self::voice::{Pace, Voice};
use crate::{Clip, Play, VoiceId};

/// Frames in a block. Commands take effect between blocks, under 3 ms apart at 48 kHz.
pub(crate) const BLOCK_FRAMES: usize = 128;

const MAX_VOICES: usize = 256;

/// Leaves room for dropped voices to fade out.
const VOICE_SLOTS: usize = 2 * MAX_VOICES;

/// A left and a right sample.
pub(crate) type Frame = [f32; 2];
pub(crate) type Block = [Frame; BLOCK_FRAMES];

/// One channel of a block.
type Lane = [f32; BLOCK_FRAMES];

/// How far through a block each frame ends: up to exactly 1.
const RAMP: Lane = {
    let mut ramp = [0.0; BLOCK_FRAMES];
    let mut frame = 0;
    while frame < BLOCK_FRAMES {
        ramp[frame] = (frame + 1) as f32 / BLOCK_FRAMES as f32;
        frame += 1;
    }
    ramp
};

pub(crate) struct Mixer {
    sample_rate: u32,
    pace: Pace,
    /// Oldest first.
    voices: Vec<Voice>,
    listener: Listener,
    limiter: Limiter,
}

impl Mixer {
    pub fn new(sample_rate: u32) -> Self {
        let block_seconds = BLOCK_FRAMES as f32 / sample_rate as f32;
        Self {
            sample_rate,
            pace: Pace::new(block_seconds),
            voices: Vec::with_capacity(VOICE_SLOTS),
            listener: Listener::START,
            limiter: Limiter::new(block_seconds),
        }
    }

    pub fn play(&mut self, id: VoiceId, clip: Clip, play: Play) {
        let Some(play) = play.checked().filter(|_| !clip.samples().is_empty()) else { return };
        let voice = Voice::new(id, clip, play, self.sample_rate, &self.listener);
        if self.make_room(voice.loudness()) {
            self.voices.push(voice);
        }
    }

    pub fn stop(&mut self, id: VoiceId) {
        self.voices.iter_mut().filter(|voice| voice.id == id).for_each(Voice::stop);
    }

    pub fn stop_all(&mut self) {
        self.voices.iter_mut().for_each(Voice::stop);
    }

    pub fn set_listener(&mut self, listener: Listener) {
        self.voices.iter_mut().for_each(|voice| voice.follow(&listener));
        self.listener = listener;
    }

    /// Mixes a block, and returns the one before it, which the limiter has held back.
    pub fn next_block(&mut self) -> Block {
        let mut sum = [[0.0; BLOCK_FRAMES]; 2];
        let mut scratch = [[0.0; BLOCK_FRAMES]; 2];
        self.voices.retain_mut(|voice| {
            voice.add_to(&mut sum, &mut scratch, self.pace);
            !voice.has_ended()
        });
        self.limiter.process(&sum)
    }

    /// Frees a place for a voice this loud, or returns false if it would be the quietest.
    fn make_room(&mut self, loudness: f32) -> bool {
        if self.voices.iter().filter(|voice| !voice.is_stopping()).count() == MAX_VOICES {
            match self.quietest(|voice| !voice.is_stopping()) {
                Some(at) if self.voices[at].loudness() <= loudness => self.voices[at].stop(),
                _ => return false,
            }
        }
        if self.voices.len() == VOICE_SLOTS
            && let Some(at) = self.quietest(Voice::is_stopping)
        {
            self.voices.remove(at);
        }
        true
    }

    /// Among equals, the oldest.
    fn quietest(&self, eligible: impl Fn(&Voice) -> bool) -> Option<usize> {
        let candidates = self.voices.iter().enumerate().filter(|(_, voice)| eligible(voice));
        let levels = candidates.map(|(at, voice)| (at, voice.loudness()));
        levels.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
    }
}
