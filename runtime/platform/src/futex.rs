//! Waits on a word of memory, and times how long a wake-up takes to arrive.

use std::cell::Cell;
use std::ptr;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::{Duration, Instant};

use crate::os;

thread_local!(static LATENCY: Cell<Option<Duration>> = const { Cell::new(None) });

/// When `word` was last woken. A statistic: words that share an entry make a latency look short.
fn woken_at(word: &AtomicU32) -> &'static AtomicU64 {
    static TIMES: [AtomicU64; 251] = [const { AtomicU64::new(0) }; 251];
    &TIMES[ptr::from_ref(word).addr() % TIMES.len()]
}

/// Never zero. [`spawn`](crate::spawn) calls it first, so no thread waits for a slower one here.
pub(crate) fn now_nanos() -> u64 {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    EPOCH.elapsed().as_nanos() as u64 + 1
}

/// Blocks while `word` holds `expected`, at most until `deadline`. Orders no other memory.
///
/// It uses `futex`, `WaitOnAddress` or `os_sync_wait_on_address`. On Windows a timed wait is rounded
/// up to a millisecond, and the first asks for a system timer that ticks as often.
pub fn futex_wait(word: &AtomicU32, expected: u32, deadline: Option<Instant>) {
    let began = now_nanos();
    // These checks settle every way that the OS may return: a changed word, a signal, the timeout.
    while word.load(Relaxed) == expected {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        if left.is_some_and(|left| left.is_zero()) {
            return;
        }
        os::wait(word, expected, left);
    }
    let woken = woken_at(word).load(Relaxed);
    LATENCY.set((woken > began).then(|| Duration::from_nanos(now_nanos().saturating_sub(woken))));
}

/// Wakes every thread in [`futex_wait`] on `word`. Change the word first.
pub fn futex_wake_all(word: &AtomicU32) {
    woken_at(word).store(now_nanos(), Relaxed);
    os::wake_all(word);
}

/// The time from the call that last woke this thread until it ran. Each is given out once.
pub fn take_wake_latency() -> Option<Duration> {
    LATENCY.take()
}
