//! The wait-free ring of mixed blocks between the audio thread and whatever plays them.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rtrb::{Consumer, Producer, RingBuffer};

use crate::mixer::{BLOCK_FRAMES, Block};

/// How much a device takes at a time. It holds two of these itself.
pub(super) const PERIOD: Duration = Duration::from_millis(8);

/// The whole blocks that cover a stretch of time.
pub(super) fn blocks_in(time: Duration, sample_rate: u32) -> usize {
    let frames = time.as_micros() * u128::from(sample_rate) / 1_000_000;
    (frames as usize).div_ceil(BLOCK_FRAMES).max(1)
}

pub(super) fn ring(blocks: usize, underruns: Underruns) -> (Feed, Drain) {
    let (producer, consumer) = RingBuffer::new(blocks);
    // The silence before the first block is not a gap.
    (Feed(producer), Drain { consumer, dry: true, underruns })
}

/// The audio thread's end.
pub(crate) struct Feed(Producer<Block>);

impl Feed {
    /// Fills the room that there is now, and so returns even if the ring drains as fast.
    pub fn fill(&mut self, mut mix: impl FnMut() -> Block) {
        for _ in 0..self.0.slots() {
            self.0.push(mix()).expect("only the producer takes room");
        }
    }
}

/// The player's end.
pub(super) struct Drain {
    consumer: Consumer<Block>,
    dry: bool,
    underruns: Underruns,
}

impl Drain {
    /// The next block, if the mix has kept up. A gap counts once, however long it is.
    pub fn pop(&mut self) -> Option<Block> {
        let block = self.consumer.pop().ok();
        if block.is_none() && !self.dry {
            self.underruns.count();
        }
        self.dry = block.is_none();
        block
    }

    /// How many blocks the audio thread could add.
    pub fn room(&self) -> usize {
        self.consumer.buffer().capacity() - self.consumer.slots()
    }
}

/// A shared count of gaps.
#[derive(Clone, Default)]
pub(crate) struct Underruns(Arc<AtomicU64>);

impl Underruns {
    pub fn count(&self) {
        // Relaxed, here and in `total`: the count publishes nothing else.
        self.0.fetch_add(1, Relaxed);
    }

    pub fn total(&self) -> u64 {
        self.0.load(Relaxed)
    }
}
