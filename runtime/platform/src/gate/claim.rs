//! The side of the threads that claim cores.
//!
//! Linux does not look for a free core while all of them seem busy, even with idle-priority work.
//! It can then wake two frame threads on one core, and leave them there for many frames. So a frame
//! thread keeps to a core of its own for as long as that core is known to have nothing else on it but
//! background work. The proof is that an idle-priority thread there answers its signals, which it could
//! not do behind another program. Beside such a program, the OS alone decides.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::table::{Activity, Claim, CoreId, SeatState, Use};
use super::{Gate, Rank};
use crate::futex::now_nanos;
use crate::os::gate::{self as os, Peer};

/// A displaced thread answers within a frame, unless another program has its core.
const PROMPT_NANOS: u64 = 50_000_000;
/// A signal costs its sender several microseconds. A thread that wakes very often sends one for each
/// interval, after a first burst. Its runs are then too short for the OS to take its core.
const SIGNAL_INTERVAL_NANOS: u64 = 500_000;
const SIGNAL_BURST: u64 = 8;

thread_local! {
    /// When this thread's allowance of signals will be whole again.
    static ALLOWANCE_FULL_AT: Cell<u64> = const { Cell::new(0) };
}

/// The game's own record of who has a seat. The times are hints, and zero for never.
#[derive(Default)]
pub(super) struct Occupant {
    /// Zero for an empty seat.
    process: AtomicU32,
    /// When it was sent a signal whose answer nobody has noted yet.
    signalled: AtomicU64,
    /// When it was last seen to have answered promptly.
    answered: AtomicU64,
}

impl Occupant {
    pub(super) fn admit(&self, process: u32) -> bool {
        self.process.compare_exchange(0, process, Relaxed, Relaxed).is_ok()
    }

    pub(super) fn leave(&self) {
        self.process.store(0, Relaxed);
    }

    fn note_answer(&self, now: u64) {
        if is_recent(self.signalled.swap(0, Relaxed), now) {
            self.answered.store(now, Relaxed);
        }
    }
}

fn is_recent(time: u64, now: u64) -> bool {
    time > 0 && now.saturating_sub(time) < PROMPT_NANOS
}

/// One thread's means of claiming the core that it is on. Dropping it gives the claim up.
pub struct Claimant<'a> {
    gate: &'a Gate,
    slot: usize,
    rank: Rank,
    claim: Cell<Option<Claim>>,
}

impl Gate {
    /// The calling thread's claimant. No two threads have the same `slot` at once.
    #[inline]
    pub fn claimant(&self, slot: usize, rank: Rank) -> Claimant<'_> {
        Claimant { gate: self, slot, rank, claim: Cell::new(None) }
    }

    /// The seats whose threads have work, each with its occupant.
    #[inline]
    fn busy_seats(&self) -> impl Iterator<Item = (&SeatState, &Occupant)> {
        let seats = self.table().used_seats().iter().zip(&self.occupants);
        seats.filter(|(seat, _)| seat.activity() != Activity::Resting)
    }

    /// The cores that are known to have no other program on them.
    fn quiet_cores(&self, now: u64) -> impl Iterator<Item = CoreId> {
        self.busy_seats()
            .filter(move |(_, occupant)| is_recent(occupant.answered.load(Relaxed), now))
            .filter(|(seat, _)| seat.is_idle_priority.load(Relaxed) != 0)
            .map(|(seat, _)| seat.core())
    }

    fn confine_to(&self, core: CoreId) -> Option<os::Confinement> {
        os::confine(self.steering.as_ref()?.get(core.index()?)?)
    }
}

impl Claimant<'_> {
    /// Whether it has a claim now.
    #[inline]
    pub fn has_claim(&self) -> bool {
        self.claim.get().is_some()
    }

    /// Claims the core that the thread is on.
    #[inline]
    pub fn claim(&self) {
        self.publish();
        if self.rank == Rank::Frame && self.gate.busy_seats().next().is_some() {
            self.displace();
        }
    }

    /// Claims again if the thread has a claim, and the OS has moved it since.
    #[inline]
    pub fn follow(&self) {
        if self.claim.get().is_some_and(|claim| claim.core != self.gate.table().current_core()) {
            self.claim();
        }
    }

    /// Gives up the claim, if it has one.
    #[inline]
    pub fn give_up(&self) {
        if self.has_claim() {
            self.set(None);
            self.gate.table().wake_held();
        }
    }

    /// Leaves the core to background work while `park` blocks the thread.
    pub fn while_parked<R>(&self, park: impl FnOnce() -> R) -> R {
        self.while_blocked(Use::Parked, park)
    }

    /// Keeps the core for a lock's holder while `wait` blocks the thread on that lock.
    pub fn while_locked_out<R>(&self, wait: impl FnOnce() -> R) -> R {
        self.while_blocked(if self.rank == Rank::Frame { Use::LockWait } else { Use::Parked }, wait)
    }

    fn while_blocked<R>(&self, usage: Use, block: impl FnOnce() -> R) -> R {
        let Some(claim) = self.claim.get() else { return block() };
        let core = self.gate.table().current_core();
        let stays = self.rank == Rank::Frame
            && self.gate.quiet_cores(now_nanos()).any(|quiet| quiet.is(core))
            && !self.is_taken(core);
        let confinement = stays.then(|| self.gate.confine_to(core)).flatten();
        let keeps_core = usage == Use::LockWait || confinement.is_some();
        self.set(keeps_core.then_some(Claim { core, usage, ..claim }));
        self.gate.table().wake_held();
        let result = block();
        drop(confinement);
        self.claim();
        result
    }

    #[inline]
    fn publish(&self) -> CoreId {
        let usage = if self.rank == Rank::Frame { Use::Frame } else { Use::Urgent };
        let core = self.gate.table().current_core();
        self.set(Some(Claim { thread: os::own_thread(), core, usage }));
        core
    }

    #[inline]
    fn set(&self, claim: Option<Claim>) {
        self.claim.set(claim);
        self.gate.table().set_claim(self.slot, claim);
    }

    /// Whether another frame thread is on `core`, or will wake there.
    fn is_taken(&self, core: CoreId) -> bool {
        let mut others = self.gate.table().claims().filter(|&(slot, _)| slot != self.slot);
        others.any(|(_, claim)| claim.usage != Use::Urgent && claim.core.is(core))
    }

    /// Finds a core of its own, and signals the background threads that are on claimed cores.
    #[cold]
    fn displace(&self) {
        let (gate, now) = (self.gate, now_nanos());
        for (seat, occupant) in gate.busy_seats() {
            if seat.activity() != Activity::Signalled {
                occupant.note_answer(now);
            }
        }
        let is_stacked = gate.steering.is_some() && self.is_taken(self.publish());
        if is_stacked && let Some(free) = gate.quiet_cores(now).find(|&core| !self.is_taken(core)) {
            // The thread moves at once, and stays there when it is let go.
            drop(gate.confine_to(free));
            self.publish();
        }
        let is_claimed = |core: CoreId| {
            gate.table().claims().any(|(_, claim)| claim.is_of_frame() && claim.core.is(core))
        };
        for (seat, occupant) in gate.busy_seats() {
            // A stacked thread asks them all, to learn which cores are quiet.
            if seat.activity() == Activity::Working && (is_stacked || is_claimed(seat.core())) {
                signal(seat, occupant, now);
            }
        }
    }
}

fn signal(seat: &SeatState, occupant: &Occupant, now: u64) {
    let full_at = ALLOWANCE_FULL_AT.get().max(now);
    if full_at - now >= SIGNAL_BURST * SIGNAL_INTERVAL_NANOS {
        return;
    }
    ALLOWANCE_FULL_AT.set(full_at + SIGNAL_INTERVAL_NANOS);
    let peer = Peer { process: occupant.process.load(Relaxed), thread: seat.thread.load(Relaxed) };
    if os::may_interrupt(peer) && seat.change(Activity::Working, Activity::Signalled) {
        occupant.signalled.store(now, Relaxed);
        os::interrupt(peer);
    }
}

impl Drop for Claimant<'_> {
    #[inline]
    fn drop(&mut self) {
        self.give_up();
    }
}
