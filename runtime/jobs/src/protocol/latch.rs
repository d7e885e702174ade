//! Counts unfinished work for one waiter.
//!
//! The count and the waiter's "parked" flag share a word, so the thread that finishes the last
//! unit learns in the same step whether it must wake anyone.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::sync::{AtomicUsize, Parker};

const PARKED: usize = 1;
const UNIT: usize = 2;

#[derive(Default)]
pub(crate) struct Latch {
    word: AtomicUsize,
    parker: Parker,
}

impl Latch {
    /// Starts a new round. Publishing the work orders this store.
    #[inline]
    pub(crate) fn reset(&self, units: usize) {
        self.word.store(units * UNIT, Relaxed);
    }

    /// Relaxed: the caller holds a unit, or is the waiter, so the round cannot end meanwhile.
    #[inline]
    pub(crate) fn add(&self, units: usize) {
        self.word.fetch_add(units * UNIT, Relaxed);
    }

    /// After the last unit, the waiter may free the work, though not the latch.
    #[inline]
    pub(crate) fn finish(&self, units: usize) {
        // Pairs with the loads in `is_down_to` and `park`.
        if self.word.fetch_sub(units * UNIT, Release) == units * UNIT + PARKED {
            self.parker.unpark();
        }
    }

    /// Whether all that remains is the `held` units which the waiter has finished itself.
    #[inline]
    pub(crate) fn is_down_to(&self, held: usize) -> bool {
        // Pairs with the decrement in `finish`.
        self.word.load(Acquire) == held * UNIT
    }

    /// Blocks the waiter until the count is zero or it is nudged, unless `has_work`.
    pub(crate) fn park(&self, has_work: impl FnOnce() -> bool) {
        if self.word.fetch_or(PARKED, AcqRel) != 0 && !has_work() {
            self.parker.park(None);
        }
        self.word.fetch_and(!PARKED, Relaxed);
    }

    /// Wakes the waiter, if it is parked, to help with new work. Tells whether it was.
    pub(crate) fn nudge(&self) -> bool {
        let parked = self.word.load(Relaxed) & PARKED != 0;
        if parked {
            self.parker.unpark();
        }
        parked
    }
}
