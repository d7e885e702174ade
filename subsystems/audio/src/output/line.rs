//! The audio thread's end of the wait-free ring to a device, which holds frames at the device's rate.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rtrb::Producer;

use super::health::Health;
use super::note_ring_level;
use crate::SAMPLE_RATE;
use crate::clock::duration_of;
use crate::link::Shared;
use crate::mixer::{BLOCK_FRAMES, Frame};
use crate::resample::{Cursor, Window};

/// A device that takes nothing for this long, beyond its ring's length, is stood in for until it does.
const STALL: Duration = Duration::from_millis(200);

pub(crate) struct Line {
    ring: Producer<Frame>,
    sample_rate: u32,
    cursor: Cursor,
    window: Window,
    health: Arc<Health>,
    /// When the device will count as stalled, unless it does already.
    stalls_at: Option<Instant>,
}

impl Line {
    pub(super) fn new(ring: Producer<Frame>, sample_rate: u32, health: Arc<Health>) -> Self {
        let cursor = Cursor::new(f64::from(SAMPLE_RATE) / f64::from(sample_rate));
        Self { ring, sample_rate, cursor, window: Window::new(), health, stalls_at: None }
    }

    /// Fills the room that there is now. Returns when the device will count as stalled, or `None`
    /// if it is.
    pub(super) fn refill(
        &mut self,
        now: Instant,
        shared: &Shared,
        mut next_frame: impl FnMut() -> Frame,
    ) -> Option<Instant> {
        let (mut room, capacity) = (self.ring.slots(), self.ring.buffer().capacity());
        let is_failing = self.health.take_failing();
        if room > 0 {
            note_ring_level(shared, (capacity - room) as u64, self.sample_rate);
            self.stalls_at = Some(now + STALL + duration_of(capacity as u64, self.sample_rate));
        }
        while room > 0 {
            let frames = room.min(BLOCK_FRAMES);
            self.push(frames, &mut next_frame);
            room -= frames;
        }
        self.stalls_at = self.stalls_at.filter(|&stalls_at| now < stalls_at && !is_failing);
        self.stalls_at
    }

    /// Lets a device that is failing try once more.
    pub(super) fn nudge(&self) {
        self.health.nudge();
    }

    fn push(&mut self, frames: usize, next_frame: impl FnMut() -> Frame) {
        let [left, right] = self.window.slide(self.cursor.span(frames), next_frame).map(|input| {
            let mut output = [0.0; BLOCK_FRAMES];
            self.cursor.read(input, &mut output[..frames]);
            output
        });
        self.cursor.advance(frames);
        let room = self.ring.write_chunk_uninit(frames).expect("only this end takes room");
        room.fill_from_iter(left.into_iter().zip(right).map(Frame::from));
    }
}
