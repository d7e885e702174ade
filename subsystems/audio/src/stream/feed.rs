//! The writing end of a stream.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};

use rtrb::Producer;
use tactus_jobs::{Event, pause};

use super::State;
use crate::channels::to_stereo;
use crate::mixer::Frame;

/// Takes a stream's samples. The stream ends where this is dropped.
pub struct Feed {
    ring: Producer<Frame>,
    room: Event,
    state: Arc<State>,
    written: u64,
}

impl Feed {
    pub(super) fn new(ring: Producer<Frame>, room: Event, state: Arc<State>) -> Self {
        Self { ring, room, state, written: 0 }
    }

    /// Adds interleaved samples, which are treated as by [`Clip::new`](crate::Clip::new). The
    /// first frames set the rate of the whole stream.
    ///
    /// This waits for room, and is also a [`pause`], so write a few milliseconds of work at a time.
    pub async fn write(&mut self, sample_rate: u32, channels: u16, samples: &[f32]) {
        pause().await;
        if sample_rate == 0 || channels == 0 {
            return;
        }
        if self.written == 0 {
            self.state.sample_rate.store(sample_rate, Relaxed);
        }
        let mut frames = samples.chunks_exact(channels.into()).map(to_stereo);
        while frames.len() > 0 {
            let count = self.wait_for_room().await.min(frames.len());
            // Raised first, so that the mixer never takes it below zero.
            let before = self.state.level.fetch_add(count, Relaxed);
            let chunk = self.ring.write_chunk_uninit(count).expect("only this end takes room");
            chunk.fill_from_iter(&mut frames);
            self.written += count as u64;
            self.state.note_level(before, before + count);
            self.state.shared.wake_if_stepped();
        }
    }

    async fn wait_for_room(&mut self) -> usize {
        while self.ring.is_full() {
            self.room.reset();
            // If it is still full after the reset, the keeper has yet to see the level fall.
            if self.ring.is_full() {
                self.room.handle().await.expect("this holds a clone of the event");
            }
        }
        self.ring.slots()
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        // Pairs with the load in `Intake::frames`, which then finds every frame in the ring.
        self.state.frames.store(self.written, Release);
        self.state.shared.wake_if_stepped();
    }
}
