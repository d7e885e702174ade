//! Any other OS, through the standard library alone: threads run unpinned at normal priority.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;
use std::{io, ptr, thread};

use crate::{Priority, Topology};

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

pub(crate) fn topology() -> Option<Topology> {
    None
}

/// The CPU that the calling thread is on, where the OS says.
pub fn current_cpu() -> Option<usize> {
    None
}

pub(crate) fn set_priority(priority: Priority) -> (Priority, io::Result<()>) {
    let is_normal = priority == Priority::Normal;
    (Priority::Normal, if is_normal { Ok(()) } else { Err(io::ErrorKind::Unsupported.into()) })
}

pub(crate) fn how_to_get(_: Priority) -> Option<&'static str> {
    None
}

pub(crate) fn lost_realtime(_: ThreadId) -> bool {
    false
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

pub(crate) fn wait(word: &AtomicU32, expected: u32, timeout: Option<Duration>) {
    let (lock, changed) = queue(word);
    let guard = lock.lock().unwrap_or_else(PoisonError::into_inner);
    let timeout = timeout.unwrap_or(Duration::MAX);
    // Relaxed: the lock orders this load against `wake_all`.
    drop(changed.wait_timeout_while(guard, timeout, |()| word.load(Relaxed) == expected));
}

pub(crate) fn wake_all(word: &AtomicU32) {
    let (lock, changed) = queue(word);
    drop(lock.lock());
    changed.notify_all();
}
