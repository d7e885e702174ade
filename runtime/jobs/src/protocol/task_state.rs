//! A task's life in one byte.
//!
//! ```text
//!          wake           claim            finish
//! waiting ------> queued -------> running --------> done
//!    ^              ^               |
//!    '--------------'---------------'  suspend: back to queued if woken meanwhile
//! ```
//!
//! Only the thread that moved the task to running may touch its future. A task may stand in
//! several queues, and its waiter may claim it too; all but the first claim fail.
//!
//! Every change is an `AcqRel` exchange, so each thread that moves the task sees all that earlier
//! ones did, including a waker whose wake-up found the task already queued.

use std::sync::atomic::Ordering::{AcqRel, Acquire};

use super::sync::AtomicU8;
use crate::Tier;

const TIER: u8 = 0b11;
/// Together with `RUNNING`: woken during its poll.
const QUEUED: u8 = 1 << 2;
const RUNNING: u8 = 1 << 3;
const DONE: u8 = 1 << 4;
const CANCELLED: u8 = 1 << 5;

pub(crate) struct TaskState(AtomicU8);

/// The state at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Snapshot(u8);

impl Snapshot {
    pub(crate) fn tier(self) -> Tier {
        Tier::from_bits(self.0 & TIER)
    }

    pub(crate) fn is_waiting(self) -> bool {
        self.0 & (QUEUED | RUNNING | DONE) == 0
    }

    pub(crate) fn is_queued(self) -> bool {
        self.0 & (QUEUED | RUNNING | DONE) == QUEUED
    }

    pub(crate) fn is_running(self) -> bool {
        self.0 & (RUNNING | DONE) == RUNNING
    }

    pub(crate) fn is_done(self) -> bool {
        self.0 & DONE != 0
    }

    pub(crate) fn is_cancelled(self) -> bool {
        self.0 & CANCELLED != 0
    }
}

impl TaskState {
    pub(crate) fn waiting(tier: Tier) -> Self {
        Self(AtomicU8::new(tier as u8))
    }

    #[inline]
    pub(crate) fn get(&self) -> Snapshot {
        Snapshot(self.0.load(Acquire))
    }

    /// Returns the tier in which the caller must now queue the task, if it must.
    pub(crate) fn wake(&self) -> Option<Tier> {
        let before = Snapshot(self.0.fetch_or(QUEUED, AcqRel));
        before.is_waiting().then(|| before.tier())
    }

    /// Starts running the task if its state is `wanted`, which must imply waiting or queued.
    pub(crate) fn claim(&self, wanted: impl Fn(Snapshot) -> bool) -> Option<Snapshot> {
        self.change(|state| wanted(state).then_some(state.0 & !QUEUED | RUNNING))
    }

    /// Ends a poll. Returns the tier in which the caller must queue the task again, if it must.
    pub(crate) fn suspend(&self) -> Option<Tier> {
        let after = Snapshot(self.0.fetch_and(!RUNNING, AcqRel) & !RUNNING);
        after.is_queued().then(|| after.tier())
    }

    pub(crate) fn finish(&self) {
        self.0.fetch_or(DONE, AcqRel);
    }

    /// Asks the task to stop. If this returns true, the caller has claimed it and must finish it.
    pub(crate) fn cancel(&self) -> bool {
        let before = self.change(|state| match state {
            _ if state.is_done() => None,
            // Marked as woken, so that it comes round again and its runner sees the request.
            _ if state.is_running() => Some(state.0 | CANCELLED | QUEUED),
            _ => Some(state.0 & !QUEUED | CANCELLED | RUNNING),
        });
        before.is_some_and(|state| !state.is_running())
    }

    /// Moves an unfinished task to `tier` if its tier is `movable`, and returns its state before.
    pub(crate) fn move_to(&self, tier: Tier, movable: impl Fn(Tier) -> bool) -> Option<Snapshot> {
        self.change(|state| {
            (!state.is_done() && movable(state.tier())).then_some(state.0 & !TIER | tier as u8)
        })
    }

    fn change(&self, next: impl Fn(Snapshot) -> Option<u8>) -> Option<Snapshot> {
        self.0.fetch_update(AcqRel, Acquire, |bits| next(Snapshot(bits))).ok().map(Snapshot)
    }
}
