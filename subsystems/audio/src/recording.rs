//! Keeps the mix until someone takes it: a ring from the audio thread, and a tape on the keeper.

use rtrb::{Consumer, Producer, RingBuffer};

use crate::SAMPLE_RATE;
use crate::mixer::Frame;

/// Eleven seconds, for which the keeper may be held up by a device that is slow to open.
const CAPACITY: usize = 1 << 19;

/// The keeper is called when the ring holds this many frames.
const BATCH: usize = CAPACITY / 16;

/// A stretch of the mix. Consecutive recordings join with nothing lost or repeated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recording {
    /// Frames per second.
    pub sample_rate: u32,
    /// Left and right samples, interleaved.
    pub samples: Vec<i16>,
}

/// If it is not `on`, nothing is ever recorded.
pub(crate) fn recorder(on: bool) -> (Option<Head>, Tape) {
    let (producer, consumer) = RingBuffer::new(if on { CAPACITY } else { 0 });
    let head = on.then_some(Head { ring: producer, frames: 0 });
    (head, Tape { ring: consumer, samples: Vec::new(), frames_taken: 0 })
}

/// The audio thread's end.
pub(crate) struct Head {
    ring: Producer<[i16; 2]>,
    frames: u64,
}

impl Head {
    /// Returns false if the frame was lost for lack of room.
    pub fn record(&mut self, frame: Frame) -> bool {
        let frame = frame.map(|sample| (sample * f32::from(i16::MAX)).round() as i16);
        self.ring.push(frame).inspect(|()| self.frames += 1).is_ok()
    }

    pub fn frames(&self) -> u64 {
        self.frames
    }

    pub fn room(&self) -> usize {
        self.ring.slots()
    }

    pub fn has_batch(&self) -> bool {
        CAPACITY - self.room() >= BATCH
    }
}

/// The keeper's end.
pub(crate) struct Tape {
    ring: Consumer<[i16; 2]>,
    samples: Vec<i16>,
    frames_taken: u64,
}

impl Tape {
    /// Empties the ring, and tells whether it held anything.
    pub fn wind(&mut self) -> bool {
        let count = self.ring.slots();
        let frames = self.ring.read_chunk(count).expect("only this end takes frames");
        self.samples.extend(frames.into_iter().flatten());
        count > 0
    }

    /// Cuts off what has been recorded, up to a total of `frames`.
    pub fn take(&mut self, frames: u64) -> Recording {
        self.wind();
        let later = self.samples.split_off(2 * (frames - self.frames_taken) as usize);
        self.frames_taken = frames;
        Recording { sample_rate: SAMPLE_RATE, samples: std::mem::replace(&mut self.samples, later) }
    }
}
