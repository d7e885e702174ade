//! Reports work that takes too long, with all that is unfinished and what each part waits for.

mod registry;
mod report;

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

pub(super) use registry::register;
pub(crate) use registry::watch_span;
use registry::{Entry, WATCHDOGS, sweep};
pub use report::{Hang, TaskStatus, Unfinished};
use tactus_platform::{Parker, Role, Running, ThreadSpec};

/// Watches every job, task, promise, fence, frame and blocking wait made while it lives.
///
/// It has a thread of its own, which wakes only at the deadline of the oldest of them. With no
/// watchdog, nothing is recorded.
pub struct Watchdog {
    stop: Arc<(AtomicBool, Parker)>,
    thread: Option<Running>,
}

impl Watchdog {
    /// Prints a [`Hang`] on standard error when anything has been unfinished for `limit`.
    pub fn start(limit: Duration) -> io::Result<Self> {
        Self::with_reporter(limit, |hang| eprintln!("{hang}"))
    }

    /// As [`start`](Self::start), and gives each hang to `report`. A task causes only one.
    pub fn with_reporter(
        limit: Duration,
        mut report: impl FnMut(Hang) + Send + 'static,
    ) -> io::Result<Self> {
        WATCHDOGS.fetch_add(1, Relaxed);
        let mut watchdog = Self { stop: Arc::default(), thread: None };
        let (stop, started) = (watchdog.stop.clone(), Instant::now());
        // The entries of the last report, by address. Holding each keeps its address from being reused.
        let mut reported = BTreeMap::new();
        let limit = limit.max(Duration::from_millis(1));
        let watch = move |_: &_| {
            // The unpark that follows the store orders it.
            while !stop.0.load(Relaxed) {
                let (now, unfinished) = (Instant::now(), sweep());
                let address = |entry: &Arc<Entry>| Arc::as_ptr(entry).addr();
                let is_new = |entry| !reported.contains_key(&address(entry));
                let new = unfinished.iter().filter(|entry| is_new(entry));
                let oldest = new.map(|entry| entry.made).find(|&made| made >= started);
                let deadline = oldest.unwrap_or(now).checked_add(limit);
                if deadline.is_some_and(|deadline| deadline <= now) {
                    report(Hang {
                        limit,
                        unfinished: unfinished.iter().map(|entry| Unfinished::of(entry)).collect(),
                    });
                    reported = unfinished.iter().map(|it| (address(it), it.clone())).collect();
                } else {
                    drop(unfinished);
                    stop.1.park(deadline);
                }
            }
        };
        watchdog.thread =
            Some(tactus_platform::spawn(ThreadSpec::new("watchdog", Role::Io), watch)?);
        Ok(watchdog)
    }

    /// All that is unfinished now, the oldest first.
    pub fn unfinished(&self) -> Vec<Unfinished> {
        sweep().iter().map(|entry| Unfinished::of(entry)).collect()
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.stop.0.store(true, Relaxed);
        self.stop.1.unpark();
        // A reporter's panic has been printed already.
        let _ = self.thread.take().filter(|thread| !thread.is_current()).map(Running::join);
        WATCHDOGS.fetch_sub(1, Relaxed);
        sweep();
    }
}
