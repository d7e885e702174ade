//! One call for each thread, as ordinary jobs.

use crate::{current_num_threads, in_place_scope};

/// Which call of a [`broadcast`] this is.
#[derive(Debug)]
pub struct BroadcastContext {
    index: usize,
    threads: usize,
}

impl BroadcastContext {
    /// The number of the call, from zero. It names no thread.
    pub fn index(&self) -> usize {
        self.index
    }

    /// How many calls there are.
    pub fn num_threads(&self) -> usize {
        self.threads
    }
}

/// Calls `job` [`current_num_threads`] times, and returns the results in order.
///
/// The calls may run one after another, so none may wait for another.
pub fn broadcast<R: Send>(job: impl Fn(BroadcastContext) -> R + Sync) -> Vec<R> {
    let threads = current_num_threads();
    let call = &|index| Some(job(BroadcastContext { index, threads }));
    let mut results: Vec<_> = (0..threads).map(|_| None).collect();
    let (own, others) = results.split_first_mut().expect("there is always one thread");
    in_place_scope(|scope| {
        for (index, result) in (1..).zip(others) {
            scope.spawn(move |_| *result = call(index));
        }
        *own = call(0);
    });
    results.into_iter().flatten().collect()
}

/// As [`broadcast`], without results.
pub fn spawn_broadcast(job: impl Fn(BroadcastContext) + Send + Sync + 'static) {
    broadcast(job);
}
