//! Packs and unpacks large values on background threads, where that cannot delay a frame.
//!
//! A chore that is raised would move to a frame thread. The supervisor takes it back instead.

use std::sync::{Arc, Mutex};

use tactus_jobs::{Demand, Handle, Spawner, Tier};

use crate::lock;

type Work = Mutex<Option<Box<dyn FnOnce() + Send>>>;

struct Chore {
    /// Whoever takes it out does it.
    work: Arc<Work>,
    task: Handle<()>,
    demand: Demand,
}

pub(super) struct Chores {
    jobs: Spawner,
    unfinished: Vec<Chore>,
}

impl Chores {
    pub fn new(jobs: Spawner) -> Self {
        Self { jobs, unfinished: Vec::new() }
    }

    pub fn add(
        &mut self,
        name: &'static str,
        demand: Demand,
        work: impl FnOnce() + Send + 'static,
    ) {
        let work: Arc<Work> = Arc::new(Mutex::new(Some(Box::new(work))));
        let shared = work.clone();
        let task = self.jobs.run(Tier::Background, name, move || {
            let work = lock(&shared).take();
            work.into_iter().for_each(|work| work());
        });
        self.unfinished.push(Chore { work, task, demand });
    }

    pub fn is_empty(&self) -> bool {
        self.unfinished.is_empty()
    }

    /// Does the chores that are pressing, or that a scheduler which has stopped will never do.
    pub fn review(&mut self) {
        self.unfinished.retain(|chore| {
            if !chore.demand.is_pressing() && !chore.task.is_done() {
                return true;
            }
            // If it is locked, a background thread is taking it.
            match chore.work.try_lock().ok().and_then(|mut work| work.take()) {
                Some(work) => work(),
                // It has started, and so stays on its thread, but no longer waits at checkpoints.
                None => chore.task.set_tier(Tier::Normal),
            }
            false
        });
    }
}
