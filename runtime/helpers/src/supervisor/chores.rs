//! Packs and unpacks large values on background threads, where that cannot delay a frame.
//!
//! The supervisor takes back a chore that a thread is blocked on. One that is only raised stays.

use std::sync::Arc;

use tactus_frame::Backlog;
use tactus_jobs::{Demand, Handle, Spawner, Tier};
use tactus_platform::Mutex;

type Work = Mutex<Option<Box<dyn FnOnce() + Send>>>;

struct Chore {
    /// Whoever takes it out does it. Nobody waits for the lock, whose holder is doing just that.
    work: Arc<Work>,
    task: Handle<()>,
    demand: Demand,
}

impl Chore {
    /// Does it if it is waited for, or if a scheduler that has stopped never will. False if it waits.
    fn settle(&self) -> bool {
        self.task.set_tier(self.demand.tier());
        let is_due = self.demand.is_waited_for() || self.task.is_done();
        if is_due {
            take_and_do(&self.work);
        }
        is_due
    }
}

fn take_and_do(work: &Work) {
    if let Some(work) = work.try_lock().and_then(|mut work| work.take()) {
        work();
    }
}

pub(super) struct Chores {
    jobs: Spawner,
    /// Each holds a helper, so they are few. A handle has one watcher, and theirs is the ledger.
    packing: Vec<Chore>,
    /// These pile up while the background threads are busy.
    unpacking: Backlog<Chore>,
}

impl Chores {
    /// `notify` is called when a result that waits to be unpacked is raised or waited for.
    pub fn new(jobs: Spawner, notify: impl Fn() + Send + Sync + 'static) -> Self {
        Self { jobs, packing: Vec::new(), unpacking: Backlog::new(notify) }
    }

    pub fn pack(&mut self, demand: Demand, work: impl FnOnce() + Send + 'static) {
        self.packing.push(self.start("pack a helper's input", demand, work));
    }

    pub fn unpack(&mut self, demand: Demand, work: impl FnOnce() + Send + 'static) {
        self.unpacking.push(demand.clone(), self.start("unpack a helper's result", demand, work));
    }

    fn start(
        &self,
        name: &'static str,
        demand: Demand,
        work: impl FnOnce() + Send + 'static,
    ) -> Chore {
        let work: Arc<Work> = Arc::new(Mutex::new(Some(Box::new(work))));
        let shared = work.clone();
        let task = self.jobs.run(Tier::Background, name, move || take_and_do(&shared));
        Chore { work, task, demand }
    }

    pub fn is_empty(&self) -> bool {
        self.packing.is_empty() && self.unpacking.is_empty()
    }

    /// Does the chores that cannot wait, and forgets those that are done.
    pub fn review(&mut self) {
        self.packing.retain(|chore| !chore.settle());
        let mut waiting = Vec::new();
        while let Some(next) = self.unpacking.pop() {
            let is_last = !next.demand().is_pressing();
            if !next.work.settle() {
                waiting.push(next);
                if is_last {
                    break;
                }
            }
        }
        waiting.into_iter().for_each(|chore| self.unpacking.put_back(chore));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::RwLock;
    use std::sync::atomic::AtomicBool;
    use std::sync::atomic::Ordering::Relaxed;

    use tactus_jobs::{Jobs, TaskError, block_on, current_thread_name, outside_promise};

    use super::*;

    #[test]
    fn a_result_that_is_raised_later_passes_the_others_on_a_background_thread() {
        static WAS_CALLED: AtomicBool = AtomicBool::new(false);
        let (jobs, gate) = (Jobs::with_workers(0).unwrap(), Arc::new(RwLock::new(())));
        let closed = gate.write().unwrap();
        for gate in std::iter::repeat_n(gate.clone(), 1_000) {
            drop(jobs.run(Tier::Background, "hog", move || drop(gate.read())));
        }
        let mut chores = Chores::new(jobs.spawner(), || WAS_CALLED.store(true, Relaxed));
        let mut results = [(); 3].map(|()| {
            let (promise, handle) = outside_promise::<String, TaskError>("result");
            handle.set_tier(Tier::Background);
            chores.unpack(promise.demand(), move || promise.fulfil(Ok(current_thread_name())));
            handle
        });
        chores.review();
        assert!(!WAS_CALLED.load(Relaxed));

        results[1].set_tier(Tier::Normal);
        assert!(WAS_CALLED.load(Relaxed));
        chores.review();
        assert_ne!(block_on(&mut results[1]).unwrap(), current_thread_name());
        assert_eq!(results.each_ref().map(Handle::is_done), [false, true, false]);
        drop(closed);
    }
}
