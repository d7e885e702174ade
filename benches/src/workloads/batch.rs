//! Jobs spawned one by one from the caller: time per job, and heap bytes per queued job.

use std::hint::spin_loop;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, ThreadId};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::drivers::Driver;
use crate::heap;
use crate::timing::Effort;
use crate::trial::Figures;
use crate::work::{Ledger, compute, leak};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Batch {
    pub len: usize,
    pub steps: u32,
}

impl Batch {
    /// `run` spawns the jobs with [`BatchWork::spawn_each`], then waits for all of them.
    pub fn measure<D: Driver>(
        self,
        driver: &mut D,
        effort: Effort,
        run: impl Fn(&'static BatchWork),
    ) -> Figures {
        let work = leak(BatchWork {
            batch: self,
            ledger: Ledger::default(),
            holds_workers: AtomicBool::new(true),
            caller: thread::current().id(),
        });
        let frame = |_: &mut D| run(work);
        // First, while the scheduler has no memory to reuse. This also warms it up.
        let start = Instant::now();
        let bytes = heap::peak_growth(|| driver.frame(frame));
        let warm_up = effort.warm_up.saturating_sub(start.elapsed());
        let nanos = driver.time_frames(Effort { warm_up, ..effort }, frame);
        work.ledger.audit(self.len, 1, || driver.frame(frame));
        let jobs = self.len as f64;
        Figures { bytes_per_job: Some(bytes as f64 / jobs), ..Figures::of(nanos / jobs) }
    }
}

/// What the jobs of a batch borrow.
pub struct BatchWork {
    batch: Batch,
    ledger: Ledger,
    /// Stops each worker in its first job, so that the first batch is all queued at once.
    holds_workers: AtomicBool,
    caller: ThreadId,
}

impl BatchWork {
    /// Calls `spawn` with each job's number, and collects any handles that it returns.
    #[inline]
    pub fn spawn_each<Handle>(&self, spawn: impl FnMut(usize) -> Handle) -> Vec<Handle> {
        let handles = (0..self.batch.len).map(spawn).collect();
        if self.holds_workers.load(Relaxed) {
            self.holds_workers.store(false, Relaxed);
        }
        handles
    }

    #[inline(never)]
    pub fn run(&self, job: usize) {
        if self.holds_workers.load(Relaxed) {
            self.hold();
        }
        self.ledger.record(job);
        if self.batch.steps > 0 {
            compute(self.batch.steps);
        }
    }

    #[cold]
    fn hold(&self) {
        // A scheduler may run a job inside the call that spawns it.
        while thread::current().id() != self.caller && self.holds_workers.load(Relaxed) {
            spin_loop();
        }
    }
}
