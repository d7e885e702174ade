//! The threads' shared state, and each thread's view of it.

mod context;
mod crew;
mod gate;
mod spin;
pub(crate) mod worker;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) use context::{Context, OnExit};
pub(crate) use crew::{Crew, Lane, Seat, raise};
pub(crate) use gate::{FrameState, Gate};
pub(crate) use spin::{Patience, Spinner, WORTH_A_WAKE};

use crate::Tier;

/// Seats for outside threads that call in while the coordinator's seat is taken.
const GUESTS: usize = 4;

pub(crate) struct Pool {
    /// The coordinator, the workers and any guests.
    pub(crate) frame: Crew,
    pub(crate) background: Crew,
    pub(crate) gate: Gate,
    /// Whether a spinning frame thread would take time from a working one.
    pub(crate) shares_cores: bool,
    /// Ordered by the fence in `Idle::wake`, which follows the store and every task's push.
    stopping: AtomicBool,
}

impl Pool {
    pub(crate) fn new(workers: usize, background: usize, shares_cores: bool) -> Self {
        Self {
            frame: Crew::frame(workers, if background == 0 { 0 } else { GUESTS }),
            background: Crew::background(background),
            gate: Gate::default(),
            shares_cores,
            stopping: AtomicBool::new(false),
        }
    }

    /// The crew that runs tasks of `tier`. With no workers, the background threads run them all.
    pub(crate) fn crew_for(&self, tier: Tier) -> &Crew {
        if tier > Tier::Background && self.frame.threads > 0 {
            &self.frame
        } else {
            &self.background
        }
    }

    pub(crate) fn crews(&self) -> [&Crew; 2] {
        [&self.frame, &self.background]
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.stopping.load(Relaxed)
    }

    /// Makes every thread leave once its current job is done.
    pub(crate) fn stop(&self) {
        self.stopping.store(true, Relaxed);
        self.gate.release();
        self.crews().iter().for_each(|crew| crew.idle.wake(usize::MAX));
    }
}
