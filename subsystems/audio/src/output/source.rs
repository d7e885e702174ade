//! The one endless rodio source, which runs in the device's callback.

use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use rodio::stream::DeviceSinkConfig;
use rodio::{ChannelCount, SampleRate};
use tactus_frame::Doorbell;

use super::health::Health;
use super::ring::Drain;
use crate::mixer::{BLOCK_FRAMES, Block};

const SILENCE: Block = [[0.0; 2]; BLOCK_FRAMES];

/// Plays the ring, and silence when that is dry. It never locks or allocates.
pub(super) struct RingSource {
    drain: Drain,
    doorbell: Doorbell,
    health: Arc<Health>,
    /// The room in the ring at which the audio thread is woken.
    refill_blocks: usize,
    sample_rate: SampleRate,
    /// rodio would fit stereo to a single speaker by dropping the right channel.
    mono: bool,
    block: Block,
    /// The next sample of `block`.
    at: usize,
}

impl RingSource {
    pub fn new(
        drain: Drain,
        doorbell: Doorbell,
        health: Arc<Health>,
        refill_blocks: usize,
        device: &DeviceSinkConfig,
    ) -> Self {
        let (sample_rate, mono) = (device.sample_rate(), device.channel_count().get() == 1);
        Self { drain, doorbell, health, refill_blocks, sample_rate, mono, block: SILENCE, at: 0 }
    }

    fn take_block(&mut self) {
        self.block = self.drain.pop().unwrap_or(SILENCE);
        self.at = 0;
        self.health.note_progress();
        if self.mono {
            self.block = self.block.map(|[left, right]| [0.5 * (left + right); 2]);
        }
        if self.drain.room() >= self.refill_blocks {
            self.doorbell.ring();
        }
    }
}

impl Iterator for RingSource {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        if self.at == self.block.as_flattened().len() {
            self.take_block();
        }
        self.at += 1;
        Some(self.block.as_flattened()[self.at - 1])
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
