//! Lets a few loads read and decode at a time, in the order asked.
//!
//! With every load in the scheduler's queue, each stage of the first would wait behind a stage of
//! all the others, and none would be ready until the end. A load that is raised never waits here.

use std::sync::{Arc, Weak};

use tactus_frame::Backlog;
use tactus_jobs::lock::Mutex;
use tactus_jobs::{Handle, Promise, Tier, outside_promise};

pub(super) struct Turns(Mutex<Line>);

struct Line {
    waiting: Backlog<Promise<Turn>>,
    taken: usize,
    most: usize,
}

/// Passes on when it is dropped.
pub(super) struct Turn(Arc<Turns>);

impl Turns {
    pub(super) fn new(most: usize) -> Arc<Self> {
        Arc::new_cyclic(|turns: &Weak<Self>| {
            let turns = turns.clone();
            let waiting = Backlog::new(move || turns.upgrade().iter().for_each(Self::grant));
            Self(Mutex::new("asset turns", Line { waiting, taken: 0, most }))
        })
    }

    pub(super) fn take(self: &Arc<Self>) -> Handle<Turn> {
        // Waiting raises the handle, and a raised one is granted at once, so a job may block on it.
        let (promise, handle) = outside_promise("wait for a turn to load");
        self.0.lock().waiting.push(promise.demand(), promise);
        self.grant();
        handle.cancel_on_drop()
    }

    fn grant(self: &Arc<Self>) {
        while let Some(next) = self.next() {
            next.fulfil(Ok(Turn(self.clone())));
        }
    }

    fn next(&self) -> Option<Promise<Turn>> {
        let mut line = self.0.lock();
        let may_start = line.waiting.most_urgent()? > Tier::Background || line.taken < line.most;
        let next = may_start.then(|| line.waiting.pop())??;
        line.taken += 1;
        Some(next.work)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.0.lock().taken -= 1;
        self.0.grant();
    }
}
