//! Measures the time that frames leave, to tell starvation from a game that is only busy.

use std::time::{Duration, Instant};

use super::Pool;
use crate::Spawner;

/// A stopwatch for the CPU time that a scheduler's frames leave to background work.
pub struct SpareTime {
    since: Instant,
    busy: Duration,
}

impl SpareTime {
    /// Starts it.
    pub fn start(jobs: &Spawner) -> Self {
        Self::of(jobs.pool())
    }

    /// The share of the machine that frames have left since the last call, from 0 to 1. Frames that
    /// run back to back have no deadline, and so count as leaving all of it.
    pub fn lap(&mut self, jobs: &Spawner) -> f64 {
        std::mem::replace(self, Self::start(jobs)).share(jobs.pool())
    }

    pub(super) fn of(pool: &Pool) -> Self {
        Self { since: Instant::now(), busy: pool.frame.busy_time() }
    }

    pub(super) fn share(&self, pool: &Pool) -> f64 {
        let all = self.since.elapsed() * pool.cores.max(1) as u32;
        let busy = pool.frame.busy_time().saturating_sub(self.busy);
        if pool.frames.are_paced() { (1.0 - busy.div_duration_f64(all)).max(0.0) } else { 1.0 }
    }
}
