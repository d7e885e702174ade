//! A task's life in one word.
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
//! Every change goes through `change`, an `AcqRel` exchange. So each thread that moves the task
//! sees all that earlier ones did, including a waker that found the task already queued. The same
//! holds for a [`Note`]: either its writer sees a later state, or that state's maker sees the note.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::sync::AtomicU16;
use crate::Tier;

const TIER: u16 = 0b11;
/// Together with `RUNNING`: woken during its poll.
const QUEUED: u16 = 1 << 2;
const RUNNING: u16 = 1 << 3;
const DONE: u16 = 1 << 4;
const CANCELLED: u16 = 1 << 5;

/// Says that something has been stored beside the task, so that most tasks need not look.
#[derive(Clone, Copy)]
#[repr(u16)]
pub(crate) enum Note {
    /// The handle's holder has left a waker.
    Held = 1 << 6,
    /// A blocked thread wants to know when the task is queued or suspends. Either clears this.
    /// A promise does neither, so there it also stands for a producer that follows its tier.
    Watched = 1 << 7,
    /// The task has awaited other tasks.
    Awaits = 1 << 8,
    /// A thread has blocked until this promise is fulfilled.
    Blocks = 1 << 9,
    /// A thread outside the background has blocked until the task is done.
    HoldsUpFrame = 1 << 10,
    /// The task was made for the Background tier, whatever its tier is now.
    WasBackground = 1 << 15,
}

/// How much a task is needed. It passes on to all that the task awaits.
#[derive(Clone, Copy)]
pub(crate) struct Need {
    pub(crate) tier: Tier,
    pub(crate) holds_up_frame: bool,
}

impl From<Tier> for Need {
    #[inline]
    fn from(tier: Tier) -> Self {
        Self { tier, holds_up_frame: false }
    }
}

pub(crate) struct TaskState(AtomicU16);

/// The state at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Snapshot(u16);

impl Snapshot {
    pub(crate) fn tier(self) -> Tier {
        Tier::from_bits((self.0 & TIER) as u8)
    }

    pub(crate) fn need(self) -> Need {
        Need { tier: self.tier(), holds_up_frame: self.has(Note::HoldsUpFrame) }
    }

    /// Whether it may have a frame thread. Work that was made for Background may not, however far it
    /// is raised, until a thread is blocked on it.
    pub(crate) fn is_frame_work(self) -> bool {
        self.tier() > Tier::Background
            && (!self.has(Note::WasBackground) || self.has(Note::HoldsUpFrame))
    }

    /// This state, needed at least as much as `need`.
    #[inline]
    pub(crate) fn raised(self, need: Need) -> Self {
        let note = if need.holds_up_frame { Note::HoldsUpFrame as u16 } else { 0 };
        Self(self.in_tier(need.tier.max(self.tier())).0 | note)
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

    /// Whether it was woken during its poll.
    pub(crate) fn must_run_again(self) -> bool {
        self.is_running() && self.0 & QUEUED != 0
    }

    pub(crate) fn has(self, note: Note) -> bool {
        self.0 & note as u16 != 0
    }

    pub(crate) fn in_tier(self, tier: Tier) -> Self {
        Self(self.0 & !TIER | tier as u16)
    }
}

/// Each method that changes the state returns the state before.
impl TaskState {
    pub(crate) fn new(tier: Tier, queued: bool) -> Self {
        let origin = if tier == Tier::Background { Note::WasBackground as u16 } else { 0 };
        Self(AtomicU16::new(tier as u16 | origin | if queued { QUEUED } else { 0 }))
    }

    #[inline]
    pub(crate) fn get(&self) -> Snapshot {
        // Pairs with `change`: whoever sees the task done sees its result.
        Snapshot(self.0.load(Acquire))
    }

    /// If the task was waiting, the caller must queue it and tell its watchers.
    pub(crate) fn wake(&self) -> Snapshot {
        self.set(|state| {
            let watched = if state.is_waiting() { Note::Watched as u16 } else { 0 };
            state.0 & !watched | QUEUED
        })
    }

    /// Starts running the task, raised to `need`, if its state is `wanted`: which must imply
    /// waiting or queued.
    #[inline]
    pub(crate) fn claim(&self, need: Need, wanted: impl Fn(Snapshot) -> bool) -> Option<Snapshot> {
        self.change(|state| wanted(state).then(|| state.raised(need).0 & !QUEUED | RUNNING))
    }

    /// Ends a poll. The caller must tell the watchers, and queue the task if it must run again.
    pub(crate) fn suspend(&self) -> Snapshot {
        self.set(|state| state.0 & !(RUNNING | Note::Watched as u16))
    }

    #[inline]
    pub(crate) fn finish(&self) -> Snapshot {
        self.set(|state| state.0 | DONE)
    }

    /// Asks the task to stop. If it was waiting or queued, the caller has now claimed it.
    pub(crate) fn cancel(&self) -> Snapshot {
        self.set(|state| match state {
            _ if state.is_done() => state.0,
            // Marked as woken, so that it comes round again and its runner sees the request.
            _ if state.is_running() => state.0 | CANCELLED | QUEUED,
            _ => state.0 & !QUEUED | CANCELLED | RUNNING,
        })
    }

    /// Raises an unfinished task to `need`, unless it is there.
    pub(crate) fn raise(&self, need: Need) -> Option<Snapshot> {
        self.change(|state| {
            Some(state.raised(need).0).filter(|&to| to != state.0 && !state.is_done())
        })
    }

    /// Lowers an unfinished task to `tier`, unless it is there.
    pub(crate) fn lower(&self, tier: Tier) -> Option<Snapshot> {
        self.change(|state| {
            (!state.is_done() && state.tier() > tier).then(|| state.in_tier(tier).0)
        })
    }

    pub(crate) fn note(&self, note: Note) -> Snapshot {
        self.set(|state| state.0 | note as u16)
    }

    #[inline]
    fn set(&self, next: impl Fn(Snapshot) -> u16) -> Snapshot {
        self.change(|state| Some(next(state))).expect("the change is unconditional")
    }

    #[inline]
    fn change(&self, next: impl Fn(Snapshot) -> Option<u16>) -> Option<Snapshot> {
        // A change that is refused gives the caller nothing, and so orders nothing.
        self.0.fetch_update(AcqRel, Relaxed, |bits| next(Snapshot(bits))).ok().map(Snapshot)
    }
}
