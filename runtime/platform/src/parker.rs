// One futex word that one thread waits on. The scheduler's loom tests `include!` this file, which
// rules out an inner doc comment.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Instant;

use crate::{futex_wait, futex_wake_all};

const EMPTY: u32 = 0;
const NOTIFIED: u32 = 1;
/// It stays set until the thread runs, so that a waker which loses its core holds up no later one.
const PARKED: u32 = 2;

/// Blocks one thread until another has work for it.
///
/// An [`unpark`](Self::unpark) that comes first is remembered, so none is lost. It takes no
/// lock, and makes a system call only if the thread has blocked and has not run since.
///
/// ```
/// let parker = tactus_platform::Parker::default();
/// std::thread::scope(|threads| {
///     threads.spawn(|| parker.unpark());
///     assert!(parker.park(None));
/// });
/// ```
#[derive(Debug, Default)]
pub struct Parker(AtomicU32);

impl Parker {
    /// Blocks until unparked or until `deadline`, and tells whether it was unparked.
    ///
    /// Only one thread may park at a time.
    pub fn park(&self, deadline: Option<Instant>) -> bool {
        if self.0.compare_exchange(EMPTY, PARKED, Relaxed, Relaxed).is_ok() {
            futex_wait(&self.0, PARKED, deadline);
        }
        // Pairs with the first write in `unpark`.
        self.0.swap(EMPTY, Acquire) & NOTIFIED != 0
    }

    /// Whether `park` would return at once. Orders nothing: call `park` to take the wake-up.
    pub fn is_unparked(&self) -> bool {
        self.0.load(Relaxed) & NOTIFIED != 0
    }

    /// Wakes the parked thread, or makes its next `park` return at once.
    pub fn unpark(&self) {
        // Pairs with `park`: the woken thread sees what was written before this.
        if self.0.fetch_or(NOTIFIED, Release) & PARKED != 0 {
            futex_wake_all(&self.0);
        }
    }
}
