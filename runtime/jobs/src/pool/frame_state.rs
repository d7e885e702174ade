//! Says whether a frame is open, and whether frames are paced. Both are hints that guard no data.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

use crossbeam_utils::CachePadded;

/// Spinning through a gap this long would cost more than parking.
const PACED_GAP: Duration = Duration::from_micros(100);

/// The word's low bits count open frames, and the rest count closed ones.
const CLOSED: u32 = 1 << 12;

#[derive(Default)]
pub(crate) struct Frames {
    word: CachePadded<AtomicU32>,
    /// The last gap between frames was long, so the next will be too.
    paced: AtomicBool,
}

/// Differs from one frame to the next, and between a frame and the gap after it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct FrameState(u32);

impl FrameState {
    #[inline]
    pub(crate) fn is_open(self) -> bool {
        !self.0.is_multiple_of(CLOSED)
    }
}

impl Frames {
    #[inline]
    pub(crate) fn state(&self) -> FrameState {
        FrameState(self.word.load(Relaxed))
    }

    pub(super) fn open(&self) {
        self.word.fetch_add(1, Relaxed);
    }

    pub(super) fn close(&self) {
        self.word.fetch_add(CLOSED - 1, Relaxed);
    }

    pub(crate) fn are_paced(&self) -> bool {
        self.paced.load(Relaxed)
    }

    /// Notes how long no frame was open.
    #[inline]
    pub(super) fn note_gap(&self, gap: Duration) {
        if self.are_paced() != (gap > PACED_GAP) {
            self.paced.store(gap > PACED_GAP, Relaxed);
        }
    }
}
