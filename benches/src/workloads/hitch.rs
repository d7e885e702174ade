//! Paced frames beside background jobs that never run out.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use super::loops::{Items, LoopWork};
use crate::drivers::Driver;
use crate::timing::{Effort, Pacer, quantile, time};
use crate::trial::Figures;
use crate::work::{compute, leak};

const WARM_UP_FRAMES: usize = 6;

/// Enough that the p99 is not the worst frame, but the fourth worst.
const FRAMES: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hitch {
    pub hz: u32,
    pub frame: Items,
    /// Background jobs that are queued or running at any time.
    pub jobs: usize,
    /// Of each background job.
    pub slices: u32,
    pub slice_steps: u32,
    /// Whether a job gives way between its slices.
    pub checkpoints: bool,
}

impl Hitch {
    /// `queue_job` queues one background job, which queues the next while the backlog is open.
    pub fn measure(
        self,
        driver: &mut impl Driver,
        effort: Effort,
        queue_job: impl Fn(&'static Backlog),
    ) -> Figures {
        let backlog = leak(Backlog { hitch: self, is_open: true.into() });
        (0..self.jobs).for_each(|_| queue_job(backlog));

        let (work, mut pacer) = (LoopWork::new(self.frame), Pacer::new(self.hz));
        let mut play = |frames| -> Vec<f64> {
            let frame = |_| {
                let took = time(|| driver.frame(|driver| work.run_on(driver)));
                driver.rest();
                pacer.wait();
                took.as_nanos() as f64
            };
            (0..frames).map(frame).collect()
        };
        play(effort.cut(WARM_UP_FRAMES));

        let p99 = quantile(play(effort.cut(FRAMES)), 0.99).expect("at least one frame");
        work.audit(driver);
        backlog.is_open.store(false, Relaxed);
        Figures::of(p99)
    }
}

/// The background work.
pub struct Backlog {
    hitch: Hitch,
    is_open: AtomicBool,
}

impl Backlog {
    /// Whether a job that ends should queue another.
    pub fn is_open(&self) -> bool {
        self.is_open.load(Relaxed)
    }

    /// Runs one job, with `checkpoint` between its slices if it has checkpoints.
    pub fn run_job(&self, checkpoint: impl Fn()) {
        for slice in 0..self.hitch.slices {
            if self.has_checkpoint_before(slice) {
                checkpoint();
            }
            self.run_slice();
        }
    }

    /// As [`run_job`](Self::run_job), where the checkpoint is a yield to the executor.
    pub async fn run_async_job(&self) {
        for slice in 0..self.hitch.slices {
            if self.has_checkpoint_before(slice) {
                futures_lite::future::yield_now().await;
            }
            self.run_slice();
        }
    }

    fn has_checkpoint_before(&self, slice: u32) -> bool {
        self.hitch.checkpoints && slice > 0
    }

    fn run_slice(&self) {
        compute(self.hitch.slice_steps);
    }
}
