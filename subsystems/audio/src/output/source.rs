//! The one endless rodio source, which runs in the device's callback.

use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use rodio::{ChannelCount, SampleRate};
use rtrb::{Consumer, RingBuffer};

use super::Line;
use super::health::Health;
use crate::link::Shared;
use crate::mixer::Frame;

/// The audio thread is woken each time that this many frames have gone. A source is not told where
/// a callback ends, and waking a thread that is awake costs one atomic swap.
const WAKE_FRAMES: u32 = 60;

/// Plays the ring, and silence when that is dry. Once started, it never locks or allocates.
pub(super) struct RingSource {
    ring: Consumer<Frame>,
    health: Arc<Health>,
    shared: Arc<Shared>,
    sample_rate: SampleRate,
    /// rodio would fit stereo to a single speaker by dropping the right channel.
    is_mono: bool,
    is_dry: bool,
    frames_since_wake: u32,
    right: Option<f32>,
    /// Called on the device's thread, before the first frame.
    pub on_start: Option<Box<dyn FnOnce() + Send>>,
}

impl RingSource {
    /// Makes both ends of a ring of `frames`.
    pub fn new(
        frames: usize,
        (sample_rate, channels): (SampleRate, ChannelCount),
        health: Arc<Health>,
        shared: Arc<Shared>,
    ) -> (Self, Line) {
        let (producer, ring) = RingBuffer::new(frames);
        let line = Line::new(producer, sample_rate.get(), health.clone());
        // The silence before the first frame is not a gap.
        let (is_mono, is_dry) = (channels.get() == 1, true);
        let (frames_since_wake, right, on_start) = (0, None, None);
        (
            Self {
                ring,
                health,
                shared,
                sample_rate,
                is_mono,
                is_dry,
                frames_since_wake,
                right,
                on_start,
            },
            line,
        )
    }

    /// A gap counts once, however long it is.
    fn next_frame(&mut self) -> Frame {
        if let Some(on_start) = self.on_start.take() {
            on_start();
        }
        let frame = self.ring.pop().ok();
        if frame.is_none() && !self.is_dry {
            self.health.note_gap(&self.shared);
        }
        self.is_dry = frame.is_none();
        self.frames_since_wake += 1;
        if self.frames_since_wake == WAKE_FRAMES.min(self.ring.buffer().capacity() as u32 / 2) {
            self.frames_since_wake = 0;
            self.health.note_progress();
            self.shared.audio_thread.unpark();
        }
        let [left, right] = frame.unwrap_or_default();
        if self.is_mono { [0.5 * (left + right); 2] } else { [left, right] }
    }
}

impl Iterator for RingSource {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        self.right.take().or_else(|| {
            let [left, right] = self.next_frame();
            self.right = Some(right);
            Some(left)
        })
    }
}

impl rodio::Source for RingSource {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        const { NonZero::new(2).unwrap() }
    }

    fn sample_rate(&self) -> SampleRate {
        self.sample_rate
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}
