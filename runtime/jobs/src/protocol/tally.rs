//! A count that falls to zero once, with a list of those who wait for that.
//!
//! It never rises from zero, so each stretch of work has a tally of its own. A waiter joins the list
//! and then reads the count with an exchange. Whoever takes the last unit empties the list. One of
//! the two must see the other's write.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::list::List;
use super::sync::AtomicUsize;

/// No count passes this, so that none can wrap round.
const MOST_UNITS: usize = isize::MAX as usize;

pub(crate) struct Tally<Waiter> {
    count: AtomicUsize,
    /// Whoever ends the tally empties this.
    pub(crate) waiters: List<Waiter>,
}

impl<Waiter: Clone> Tally<Waiter> {
    pub(crate) fn new(units: usize) -> Self {
        assert!(units <= MOST_UNITS, "a counter overflowed");
        Self { count: AtomicUsize::new(units), waiters: List::default() }
    }

    pub(crate) fn count(&self) -> usize {
        // Pairs with the decrements: whoever sees zero sees all the work.
        self.count.load(Acquire)
    }

    /// Adds `units`, unless the tally has ended.
    pub(crate) fn try_raise(&self, units: usize) -> bool {
        let raised = |count: usize| {
            assert!(units <= MOST_UNITS - count, "a counter overflowed");
            (count > 0).then_some(count + units)
        };
        // The work that the units stand for is published afterwards. A failure pairs with the
        // decrements, so that whoever waits for the next tally sees this one's work too.
        self.count.fetch_update(Relaxed, Acquire, raised).is_ok()
    }

    /// Takes away up to `units`, and tells whether that ended the tally.
    pub(crate) fn lower(&self, units: usize) -> bool {
        let lowered = |count: usize| (count > 0).then(|| count.saturating_sub(units));
        // Releases this unit's work, and acquires that of the others and the list's entries.
        self.count.fetch_update(AcqRel, Relaxed, lowered).is_ok_and(|count| count <= units)
    }

    /// Adds a waiter, and tells whether the tally has ended. Those that are not `live` may be dropped.
    pub(crate) fn enlist(&self, waiter: Waiter, live: impl Fn(&Waiter) -> bool) -> bool {
        self.waiters.push_pruning(waiter, live);
        // Releases the entry to whoever ends the tally, or else acquires all the work.
        self.count.fetch_add(0, AcqRel) == 0
    }
}
