//! Runs a model, and its threads.
//!
//! Payloads are loom's `Cell`s: `UnsafeCell`s that fail on any access which is not ordered after
//! the last write. State is shared by `Rc`, since an `Arc`'s own orderings could hide a fault.

use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;

use loom::thread::JoinHandle;

use crate::weakening;

/// Runs `model` under each schedule, and with each stale read, that loom can find.
pub fn explore(model: fn()) {
    weakening::exit_at_first_failure();
    let mut builder = loom::model::Builder::new();
    let preemptions = if std::env::var_os("TACTUS_FULL").is_some() { 3 } else { 2 };
    builder.preemption_bound.get_or_insert(preemptions);
    builder.check(model);
}

pub fn spawn<S: 'static, R: 'static>(
    shared: &Rc<S>,
    body: impl FnOnce(&S) -> R + 'static,
) -> JoinHandle<R> {
    let shared = shared.clone();
    loom::thread::spawn(move || body(&shared))
}

pub fn join<R>(thread: JoinHandle<R>) -> R {
    thread.join().unwrap()
}

pub fn join_all<R>(threads: impl IntoIterator<Item = JoinHandle<R>>) {
    threads.into_iter().for_each(|thread| _ = join(thread));
}

/// A number that is not atomic.
pub struct Payload(loom::cell::Cell<usize>);

impl Default for Payload {
    fn default() -> Self {
        Self(loom::cell::Cell::new(0))
    }
}

impl Payload {
    #[track_caller]
    pub fn get(&self) -> usize {
        self.0.get()
    }

    #[track_caller]
    pub fn bump(&self) {
        self.0.set(self.0.get() + 1);
    }
}

/// A number that orders nothing, so that only the protocol can make it visible.
#[derive(Default)]
pub struct Signal(crate::sync::AtomicUsize);

impl Signal {
    pub fn get(&self) -> usize {
        self.0.load(Relaxed)
    }

    pub fn bump(&self) {
        self.0.fetch_add(1, Relaxed);
    }
}
