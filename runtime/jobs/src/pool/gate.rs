//! Says whether a frame is open, and holds background threads while one is.
//!
//! A held thread counts itself, fences, and waits on the word. Whoever changes the word fences
//! and reads the count. One of the two must see the other's write. The gate guards no data.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, fence};
use std::time::{Duration, Instant};

use crossbeam_utils::CachePadded;
use tactus_platform::{futex_wait, futex_wake_all};

/// A frame that stays open this long may be waiting for something that a held thread has, such
/// as a lock. The gate then lets that thread run for the rest of the frame.
const LONGEST_HOLD: Duration = Duration::from_millis(50);

/// Spinning through a gap this long would cost more than parking.
const PACED_GAP: Duration = Duration::from_micros(100);

/// The word's low bits count open frames, and the rest count releases.
const RELEASE: u32 = 1 << 12;

#[derive(Default)]
pub(crate) struct Gate {
    word: CachePadded<AtomicU32>,
    held: AtomicU32,
    /// A hint: the last gap between frames was long, so the next will be too.
    paced: AtomicBool,
}

/// Differs from one frame to the next, and between a frame and the gap after it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct FrameState(u32);

impl FrameState {
    #[inline]
    pub(crate) fn is_open(self) -> bool {
        !self.0.is_multiple_of(RELEASE)
    }
}

impl Gate {
    #[inline]
    pub(crate) fn state(&self) -> FrameState {
        FrameState(self.word.load(Relaxed))
    }

    pub(crate) fn open_frame(&self) {
        self.word.fetch_add(1, Relaxed);
    }

    pub(crate) fn is_paced(&self) -> bool {
        self.paced.load(Relaxed)
    }

    /// Notes how long no frame was open.
    #[inline]
    pub(crate) fn note_gap(&self, gap: Duration) {
        if self.is_paced() != (gap > PACED_GAP) {
            self.paced.store(gap > PACED_GAP, Relaxed);
        }
    }

    pub(crate) fn close_frame(&self) {
        self.advance(RELEASE - 1);
    }

    /// Lets every held thread run on to its next checkpoint.
    pub(crate) fn release(&self) {
        self.advance(RELEASE);
    }

    fn advance(&self, by: u32) {
        // Pairs with the fence in `checkpoint`.
        self.word.fetch_add(by, Release);
        // Pairs with the fence in `hold`.
        fence(SeqCst);
        if self.held.load(Relaxed) > 0 {
            futex_wake_all(&self.word);
        }
    }

    /// Blocks until `frame` closes, even if the next opens at once: so each frame grants progress.
    #[cold]
    pub(crate) fn hold(&self, frame: FrameState) {
        thread_local!(static OVERDUE: Cell<FrameState> = const { Cell::new(FrameState(0)) });
        if OVERDUE.get() == frame {
            return;
        }
        let _zone = tactus_profiler::span::park("held while a frame is open");
        self.held.fetch_add(1, Relaxed);
        // Pairs with the fence in `advance`.
        fence(SeqCst);
        futex_wait(&self.word, frame.0, Some(Instant::now() + LONGEST_HOLD));
        self.held.fetch_sub(1, Relaxed);
        OVERDUE.set(if self.state() == frame { frame } else { FrameState::default() });
    }
}
