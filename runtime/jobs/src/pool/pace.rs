//! Keeps a thief from stealing work that costs more to move than to do.
//!
//! Even looking at a busy deque takes its cache lines from its owner. So a thief that has gained
//! too little leaves deques alone for some of its next searches, and for more each time.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::protocol::deque::Deque;

/// A search takes about 30 ns. The longest rest bounds how late a thief is for work that has grown.
const FIRST_REST: u32 = 32;
const LONGEST_REST: u32 = 512;

/// One thread's pace at stealing one kind of work.
#[derive(Default)]
pub(crate) struct Pace {
    searches_to_skip: Cell<u32>,
    last_rest: Cell<u32>,
    /// When the last batch was stolen, and how long it must take to have been worth it.
    batch: Cell<Option<(Instant, Duration)>>,
    /// The deque and place of the lone entry that was last passed over.
    lone_entry: Cell<(usize, u64)>,
}

impl Pace {
    /// Whether this search may look at other threads' deques.
    #[inline]
    pub(crate) fn may_look(&self) -> bool {
        if let Some((stolen, worthwhile)) = self.batch.get() {
            self.batch.set(None);
            if stolen.elapsed() < worthwhile { self.rest() } else { self.last_rest.set(0) }
        }
        let to_skip = self.searches_to_skip.get();
        self.searches_to_skip.set(to_skip.saturating_sub(1));
        to_skip == 0
    }

    /// Notes a theft of `count` entries, each of which should take at least `each`.
    pub(crate) fn stole(&self, count: usize, each: Duration) {
        self.batch.set(Some((Instant::now(), each * count as u32)));
    }

    /// Whether to take from `victim` now. A lone task is left for a moment, since the thread that
    /// woke it is usually about to run it. Tasks that wake one another then stay on one core.
    pub(crate) fn may_take_task(&self, victim: &Deque) -> bool {
        let entry = (std::ptr::from_ref(victim).addr(), victim.taken());
        if victim.len() > 1 {
            return true;
        }
        let seen = self.lone_entry.replace(entry);
        // After a rest another deque's task is taken too, or two could hide each other for ever.
        if seen == entry || (seen.0 != entry.0 && seen.0 != 0) {
            self.lone_entry.take();
            self.last_rest.set(0);
            return true;
        }
        self.rest();
        false
    }

    fn rest(&self) {
        self.last_rest.set((self.last_rest.get() * 2).clamp(FIRST_REST, LONGEST_REST));
        self.searches_to_skip.set(self.last_rest.get());
    }
}
