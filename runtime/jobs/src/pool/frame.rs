//! What the scheduler does as a frame opens and closes.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use tactus_profiler::Label;

use super::{Context, OnExit, ThreadNumber};
use crate::{Tier, task};

impl Context<'_> {
    #[inline]
    pub(crate) fn run_frame<R>(&self, label: Label, body: impl FnOnce() -> R) -> R {
        let pool = &**self.pool;
        pool.frames.open();
        // A worker that opens a frame has claimed its core already.
        let claimant =
            self.claimant.as_ref().filter(|it| !it.has_claim() && !self.is_background_thread());
        if let Some(claimant) = claimant {
            claimant.claim();
        }
        if pool.frame.in_demand.load(Relaxed) {
            pool.frame.in_demand.store(false, Relaxed);
            pool.frame.idle.wake(usize::from(pool.spins_through_frames()));
        }
        let (opened, timed_already) = (Instant::now(), self.busy_since.get().is_some());
        self.busy_since.set(self.busy_since.get().or(Some(opened)));
        if let Some(closed) = self.private.closed_frame.get() {
            pool.frames.note_gap(opened - closed);
        }
        let close = |()| {
            pool.frames.close();
            if let Some(claimant) = claimant {
                claimant.give_up();
            }
            // So each frame grants progress, even if the next opens at once.
            pool.release_held();
            let closed = Instant::now();
            self.count_busy(closed, timed_already.then_some(closed));
            self.private.closed_frame.set(Some(closed));
        };
        let (_close, _span) = (OnExit(close, ()), task::watch_span(label, None));
        pool.due.open_frame();
        self.serve_as_coordinator();
        self.in_tier(Tier::Critical, body)
    }

    #[inline]
    fn serve_as_coordinator(&self) {
        let (pool, seat) = (&**self.pool, &self.pool.frame.seats[0]);
        if pool.coordinator.get().is_none() && !self.is_pool_thread() {
            pool.coordinator.get_or_init(|| std::thread::current().id());
        }
        if !seat.bound_inbox.is_empty() && pool.is_current(ThreadNumber::COORDINATOR) {
            task::run_bound(self, seat);
        }
    }
}
