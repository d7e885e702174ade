//! One playing of a clip, with gains that glide instead of stepping.

use glam::Vec2;

use super::cursor::Cursor;
use super::{Lane, Listener, RAMP};
use crate::{Clip, Play, VoiceId};

/// Long enough not to click, and short enough to be heard as a stop.
const FADE_SECONDS: f32 = 0.010;

/// The time constant of a change of gain: about a video frame, since the listener moves that often.
const GLIDE_SECONDS: f32 = 0.015;

/// A gain this near its target jumps there, rather than creep on through subnormal numbers.
const SETTLED: f32 = 1e-6;

/// How far gains move in one block.
#[derive(Clone, Copy)]
pub(super) struct Pace {
    fade: f32,
    glide: f32,
}

impl Pace {
    pub fn new(block_seconds: f32) -> Self {
        let glide = 1.0 - (-block_seconds / GLIDE_SECONDS).exp();
        Self { fade: block_seconds / FADE_SECONDS, glide }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// Not yet heard, so its gains may jump.
    Starting,
    Playing,
    /// Fading, with this share of its gain left.
    Stopping(f32),
}

pub(super) struct Voice {
    pub id: VoiceId,
    clip: Clip,
    play: Play,
    cursor: Cursor,
    state: State,
    /// Left and right, as the last block ended.
    gains: Vec2,
    target: Vec2,
}

impl Voice {
    pub fn new(id: VoiceId, clip: Clip, play: Play, mix_rate: u32, listener: &Listener) -> Self {
        let speed = f64::from(play.pitch) * f64::from(clip.sample_rate()) / f64::from(mix_rate);
        let cursor = Cursor::new(speed, play.looping);
        let gains = Vec2::splat(play.volume);
        let state = State::Starting;
        let mut voice = Self { id, clip, play, cursor, state, gains, target: gains };
        voice.follow(listener);
        voice
    }

    pub fn follow(&mut self, listener: &Listener) {
        if let Some(position) = self.play.position {
            self.target = listener.gains(position, self.play.radius) * self.play.volume;
            if self.state == State::Starting {
                self.gains = self.target;
            }
        }
    }

    pub fn stop(&mut self) {
        self.state = match self.state {
            State::Starting => State::Stopping(0.0),
            State::Playing => State::Stopping(1.0),
            stopping => stopping,
        };
    }

    pub fn is_stopping(&self) -> bool {
        matches!(self.state, State::Stopping(_))
    }

    pub fn has_ended(&self) -> bool {
        self.fade() == 0.0 || self.cursor.has_ended()
    }

    /// The loudest that it has yet to be, so that a dying tail ranks below a fresh attack.
    pub fn loudness(&self) -> f32 {
        self.target.length() * self.fade() * self.clip.peak_from(self.cursor.earliest_frame_ahead())
    }

    pub fn add_to(&mut self, sum: &mut [Lane; 2], scratch: &mut [Lane; 2], pace: Pace) {
        let from = self.gains * self.fade();
        self.step_gains(pace);
        let to = self.gains * self.fade();
        let [left, right] = self.read(scratch);
        add_ramped(&mut sum[0], left, from.x, to.x);
        add_ramped(&mut sum[1], right, from.y, to.y);
    }

    fn fade(&self) -> f32 {
        match self.state {
            State::Starting | State::Playing => 1.0,
            State::Stopping(left) => left,
        }
    }

    fn step_gains(&mut self, pace: Pace) {
        let gap = self.target - self.gains;
        self.gains = Vec2::select(
            gap.abs().cmplt(Vec2::splat(SETTLED)),
            self.target,
            self.gains + gap * pace.glide,
        );
        self.state = match self.state {
            State::Starting | State::Playing => State::Playing,
            State::Stopping(left) => State::Stopping((left - pace.fade).max(0.0)),
        };
    }

    /// The next block of the clip, for the left and the right.
    fn read<'a>(&mut self, scratch: &'a mut [Lane; 2]) -> [&'a Lane; 2] {
        if !self.clip.is_stereo() {
            self.cursor.read::<1>(self.clip.samples().as_chunks().0, scratch);
            return [&scratch[0]; 2];
        }
        self.cursor.read::<2>(self.clip.samples().as_chunks().0, scratch);
        let [left, right] = scratch;
        if self.play.position.is_none() {
            return [left, right];
        }
        // A point in the world has no width.
        left.iter_mut().zip(right).for_each(|(left, right)| *left = 0.5 * (*left + *right));
        [left, left]
    }
}

fn add_ramped(sum: &mut Lane, samples: &Lane, from: f32, to: f32) {
    for ((sum, sample), progress) in sum.iter_mut().zip(samples).zip(&RAMP) {
        *sum += sample * (from + (to - from) * progress);
    }
}
