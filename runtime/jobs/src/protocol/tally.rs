//! A count, with a list of those who wait for it to reach zero.
//!
//! The count leaves and reaches zero only under the list's lock. So a waiter is released by the
//! first zero after it arrived, even if the count rises again at once, and by no earlier one. Any
//! other decrement takes no lock.

use std::sync::PoisonError;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::sync::{AtomicUsize, Mutex};

pub(crate) struct Tally<Waiters> {
    count: AtomicUsize,
    waiters: Mutex<Waiters>,
}

impl<Waiters> Tally<Waiters> {
    pub(crate) fn new(waiters: Waiters) -> Self {
        Self { count: AtomicUsize::new(0), waiters: Mutex::new(waiters) }
    }

    pub(crate) fn count(&self) -> usize {
        // Pairs with the decrements: whoever sees zero sees all the work.
        self.count.load(Acquire)
    }

    /// Calls `body` under the lock, during which the count neither leaves nor reaches zero but
    /// through the [`Locked`] that it is given.
    pub(crate) fn locked<R>(&self, body: impl FnOnce(Locked<'_>, &mut Waiters) -> R) -> R {
        body(Locked(&self.count), &mut self.waiters.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Takes away one unit, and calls `at_zero` under the lock if it was the last.
    pub(crate) fn lower<R>(&self, at_zero: impl FnOnce(&mut Waiters) -> R) -> Option<R> {
        let unless_last = |count: usize| (count > 1).then(|| count - 1);
        // Pairs with the decrement in `Locked::lower`.
        if self.count.fetch_update(Release, Relaxed, unless_last).is_ok() {
            return None;
        }
        self.locked(|count, waiters| count.lower(1).then(|| at_zero(waiters)))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Locked<'a>(&'a AtomicUsize);

// The lock orders these against one another.
impl Locked<'_> {
    pub(crate) fn is_zero(self) -> bool {
        self.0.load(Relaxed) == 0
    }

    pub(crate) fn raise(self, units: usize) {
        self.0.fetch_add(units, Relaxed);
    }

    /// Takes away units that the caller holds, and tells whether they were the last.
    pub(crate) fn lower(self, units: usize) -> bool {
        // Acquires the unlocked decrements, and releases all of them to `Tally::count`.
        self.0.fetch_sub(units, AcqRel) == units
    }
}
