//! Any other OS, through the standard library alone: threads run unpinned at normal priority.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;
use std::{io, ptr, thread};

pub use super::absent::*;
use crate::{Priority, Topology};

pub(crate) type ThreadId = thread::ThreadId;

pub(crate) fn thread_id() -> ThreadId {
    thread::current().id()
}

pub(crate) fn topology() -> Option<Topology> {
    None
}

pub(crate) fn set_priority(priority: Priority) -> (Priority, io::Result<()>) {
    let is_normal = priority == Priority::Normal;
    (Priority::Normal, if is_normal { Ok(()) } else { Err(io::ErrorKind::Unsupported.into()) })
}

pub(crate) fn cpu_time(_: ThreadId) -> Option<Duration> {
    None
}

/// The wait queue that `word` shares with others of the same hash.
fn queue(word: &AtomicU32) -> &'static (Mutex<()>, Condvar) {
    static QUEUES: [(Mutex<()>, Condvar); 251] = [const { (Mutex::new(()), Condvar::new()) }; 251];
    &QUEUES[ptr::from_ref(word).addr() % QUEUES.len()]
}

pub(crate) fn wait(word: &AtomicU32, expected: u32, timeout: Option<Duration>) {
    let (mutex, changed) = queue(word);
    let guard = mutex.lock().unwrap_or_else(PoisonError::into_inner);
    let timeout = timeout.unwrap_or(Duration::MAX);
    // Relaxed: the lock orders this load against `wake_all`.
    drop(changed.wait_timeout_while(guard, timeout, |()| word.load(Relaxed) == expected));
}

pub(crate) fn wake_all(word: &AtomicU32) {
    let (mutex, changed) = queue(word);
    drop(mutex.lock());
    changed.notify_all();
}
