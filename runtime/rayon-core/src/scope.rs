//! Jobs that borrow from their caller, and may start while it is still running.
//!
//! Jobs wait in the scope's own queue, and the scheduler is offered one turn at that queue for
//! each. So the scheduler never holds a closure, and no lifetime has to be erased.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::crew::{Crew, Offer};

type Job<'scope> = Box<dyn FnOnce(&Scope<'scope, '_>) + Send + 'scope>;

#[derive(Default)]
struct Queue<'scope>(Mutex<VecDeque<Job<'scope>>>);

impl<'scope> Queue<'scope> {
    fn jobs(&self) -> MutexGuard<'_, VecDeque<Job<'scope>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns false if there was no job.
    fn run_oldest(&self, offer: Offer) -> bool {
        let oldest = self.jobs().pop_front();
        oldest.map(|job| job(&Scope { queue: self, offer })).is_some()
    }
}

/// Spawns jobs that may borrow anything which lives for `'scope`.
pub struct Scope<'scope, 'call> {
    queue: &'call Queue<'scope>,
    offer: Offer<'call>,
}

impl<'scope> Scope<'scope, '_> {
    /// Runs `job` before the scope ends, but never inside this call.
    pub fn spawn(&self, job: impl FnOnce(&Scope<'scope, '_>) + Send + 'scope) {
        self.queue.jobs().push_back(Box::new(job));
        (self.offer)();
    }

    /// The same as [`spawn`](Self::spawn).
    pub fn spawn_fifo(&self, job: impl FnOnce(&Scope<'scope, '_>) + Send + 'scope) {
        self.spawn(job);
    }
}

/// Calls `body` on this thread, and returns when every job spawned on the scope has finished.
pub fn in_place_scope<'scope, R>(body: impl FnOnce(&Scope<'scope, '_>) -> R) -> R {
    let queue = &Queue::default();
    let Some(crew) = Crew::current() else {
        let result = body(&Scope { queue, offer: &|| () });
        while queue.run_oldest(&|| ()) {}
        return result;
    };
    let (mut body, mut result) = (Some(body), None);
    crew.scheduler.scope(
        &mut |offer| result = body.take().map(|body| body(&Scope { queue, offer })),
        &|offer| {
            crew.enter(|| queue.run_oldest(offer));
        },
    );
    result.expect("a scheduler calls a scope's body once")
}
