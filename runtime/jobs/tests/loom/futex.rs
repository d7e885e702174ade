//! A futex for loom. A wake-up that is lost shows as a deadlock.

use std::cell::RefCell;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use loom::thread::{self, Thread};

use crate::sync::AtomicU32;

thread_local! {
    /// The kernel's queue. All of a model's threads run on one OS thread.
    static BLOCKED: RefCell<Vec<(*const AtomicU32, Thread)>> = const { RefCell::new(Vec::new()) };
}

/// A deadline passes at once, which loom places at every point of the other threads' progress.
pub fn futex_wait(word: &AtomicU32, expected: u32, deadline: Option<Instant>) {
    while word.load(Relaxed) == expected && deadline.is_none() {
        // The kernel compares the newest value. Loom cannot switch threads from there to `park`.
        if word.fetch_add(0, Relaxed) == expected {
            BLOCKED.with_borrow_mut(|blocked| blocked.push((word, thread::current())));
            thread::park();
        }
    }
}

pub fn futex_wake_all(word: &AtomicU32) {
    BLOCKED.with_borrow_mut(|blocked| {
        let woken = blocked.extract_if(.., |(waited_on, _)| ptr::eq(*waited_on, word));
        woken.for_each(|(_, thread)| thread.unpark());
    });
}
