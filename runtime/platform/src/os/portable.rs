//! Any other OS, through the standard library alone: threads run unpinned at normal priority.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{io, ptr, thread};

use crate::Priority;

pub(crate) const HAS_IDLE_PRIORITY: bool = false;

pub(crate) type ThreadId = thread::ThreadId;

pub(crate) fn thread_id() -> ThreadId {
    thread::current().id()
}

pub(crate) fn affinity() -> io::Result<Vec<usize>> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn set_affinity(_: &[usize]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn first_sibling(_: usize) -> Option<usize> {
    None
}

pub(crate) fn set_priority(priority: Priority) -> io::Result<()> {
    if priority == Priority::Normal { Ok(()) } else { Err(io::ErrorKind::Unsupported.into()) }
}

pub(crate) fn context_switches(_: ThreadId) -> Option<u64> {
    None
}

pub(crate) fn cpu_time(_: ThreadId) -> Option<Duration> {
    None
}

/// The wait queue that `word` shares with others of the same hash.
fn queue(word: &AtomicU32) -> &'static (Mutex<()>, Condvar) {
    static QUEUES: [(Mutex<()>, Condvar); 251] = [const { (Mutex::new(()), Condvar::new()) }; 251];
    &QUEUES[ptr::from_ref(word).addr() % QUEUES.len()]
}

/// Blocks while `word` holds `expected`, at most until `deadline`. Orders no other memory.
pub fn futex_wait(word: &AtomicU32, expected: u32, deadline: Option<Instant>) {
    let (lock, changed) = queue(word);
    let guard = lock.lock().unwrap_or_else(PoisonError::into_inner);
    let left = deadline.map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()));
    // Relaxed: the lock orders this load against `futex_wake_all`.
    drop(changed.wait_timeout_while(guard, left, |()| word.load(Relaxed) == expected));
}

/// Wakes every thread in [`futex_wait`] on `word`. Change the word first.
pub fn futex_wake_all(word: &AtomicU32) {
    let (lock, changed) = queue(word);
    drop(lock.lock());
    changed.notify_all();
}
