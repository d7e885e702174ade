//! The side of the background threads, which give way.
//!
//! The signal's handler runs [`Seat::hold`], so that takes no lock and allocates nothing.

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::Gate;
use super::table::{Activity, Claim, SeatState, Table, Use};
use crate::os::gate::{self as os, Peer};
use crate::{Priority, placement};

/// Nothing tells a held thread that the claimant has blocked, so it asks after this long. An
/// idle-priority thread gets to ask only when its core is free, or about once a tick.
const RECHECK: Duration = Duration::from_micros(250);
/// For a thread whose asking takes time from the work that it gives way to.
const SLOW_RECHECK: Duration = Duration::from_millis(2);
/// Work that keeps a core for this long may be spinning on what a held thread has yet to do.
const LONGEST_HOLD: Duration = Duration::from_millis(50);
/// A thread that has found the claimant blocked passes its checkpoints for this long.
const GRACE: Duration = Duration::from_millis(1);

thread_local! {
    /// Null, or a seat that outlives the call further up this thread's stack which set it.
    static SEAT: Cell<*const Seat<'static>> = const { Cell::new(ptr::null()) };
}

/// The work that a background thread gives way to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yields {
    /// Only that of frame threads.
    ToFrames,
    /// Urgent background work too.
    ToUrgentWork,
}

/// A background thread's place at the gate.
pub struct Seat<'a> {
    table: &'a Table,
    state: &'a SeatState,
    is_idle_priority: bool,
    /// Whether the thread holds a lock that a frame thread may wait for.
    holds_lock: fn() -> bool,
    free_until: Cell<Option<Instant>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Checkpoint(Yields),
    Signal,
}

impl Gate {
    /// Seats the calling thread for the length of `body`, in a seat that was kept for its process.
    /// With none, the thread is never held.
    pub fn sit<R>(
        &self,
        number: Option<usize>,
        holds_lock: fn() -> bool,
        body: impl FnOnce() -> R,
    ) -> R {
        let table = self.table();
        let Some(state) = number.and_then(|number| table.seats.get(number)) else { return body() };
        let is_idle_priority = placement::priority() == Priority::Idle;
        let seat = Seat { table, state, is_idle_priority, holds_lock, free_until: Cell::new(None) };
        SEAT.set(ptr::from_ref(&seat).cast());
        if os::on_interrupt(|| Seat::with(|seat| seat.answer()).unwrap_or_default()) {
            state.thread.store(os::own_thread(), Relaxed);
        }
        seat.resume();
        body()
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        SEAT.set(ptr::null());
        self.state.clear();
    }
}

/// On a background thread or in a helper, blocks while a frame thread needs this core.
#[inline]
pub fn checkpoint() {
    Seat::with(|seat| seat.checkpoint(Yields::ToFrames, || false));
}

impl Seat<'_> {
    /// Calls `body` with the calling thread's seat, if it has one.
    #[inline]
    #[expect(unsafe_code)]
    pub fn with<R>(body: impl FnOnce(&Seat<'_>) -> R) -> Option<R> {
        // SAFETY: see `SEAT`. `body` accepts any lifetime, so nothing borrowed can escape it.
        unsafe { SEAT.get().as_ref() }.map(body)
    }

    /// Shows the calling thread as having no work while `park` blocks it.
    pub fn while_parked<R>(park: impl FnOnce() -> R) -> R {
        Self::with(|seat| seat.state.set(Activity::Resting));
        let result = park();
        Self::with(|seat| seat.resume());
        result
    }

    /// Blocks while the work that this thread `yields` to needs its core, unless it `must_go_on`.
    ///
    /// Whoever makes that true calls [`Gate::release`] afterwards.
    #[inline]
    pub fn checkpoint(&self, yields: Yields, must_go_on: impl Fn() -> bool) {
        if self.table.claims().next().is_some() && self.rival(yields, 0).is_some() {
            self.hold_at_checkpoint(yields, &must_go_on);
        }
    }

    #[cold]
    fn hold_at_checkpoint(&self, yields: Yields, must_go_on: &dyn Fn() -> bool) {
        let is_free = self.free_until.get().is_some_and(|until| Instant::now() < until);
        if !is_free && !(self.holds_lock)() && !must_go_on() {
            let _zone = tactus_profiler::span::park("held while its core is needed");
            self.hold(Cause::Checkpoint(yields), must_go_on);
        }
    }

    fn resume(&self) {
        self.state.set_core(self.table.current_core());
        self.state.set(Activity::Working);
    }

    fn answer(&self) {
        // A thread that is parking, or is held already, has nothing to add.
        if self.state.change(Activity::Signalled, Activity::Working) {
            let is_wanted = || self.table.claims().any(|(_, claim)| claim.usage == Use::LockWait);
            self.hold(Cause::Signal, &|| (self.holds_lock)() && is_wanted());
        }
    }

    /// The claim on this thread's core, and true. Or else, if there are as many claims as cores, one
    /// of those for each `turn`.
    #[inline]
    fn rival(&self, yields: Yields, turn: usize) -> Option<(Claim, bool)> {
        let core = self.table.current_core();
        self.state.set_core(core);
        let counts = |claim: &Claim| {
            claim.is_of_frame() || (claim.usage == Use::Urgent && yields == Yields::ToUrgentWork)
        };
        let mut rivals = self.table.claims().map(|(_, claim)| claim).filter(counts);
        let here = rivals.clone().filter(|claim| claim.core.is(core));
        if let Some(claim) = here.max_by_key(|claim| claim.usage == Use::Frame) {
            return Some((claim, true));
        }
        let (count, width) = (rivals.clone().count(), self.table.width.load(Relaxed) as usize);
        (count >= width.max(1)).then(|| rivals.nth(turn % count)).flatten().map(|it| (it, false))
    }

    fn hold(&self, cause: Cause, must_go_on: &dyn Fn() -> bool) {
        let (began, releases) = (Instant::now(), self.table.releases.load(Relaxed));
        let (yields, is_checkpoint) = match cause {
            Cause::Checkpoint(yields) => (yields, true),
            Cause::Signal => (Yields::ToFrames, false),
        };
        // Code with no checkpoints would keep the core, so a release does not let it go.
        let is_released = || is_checkpoint && self.table.releases.load(Relaxed) != releases;
        for turn in 0.. {
            let is_over = || is_released() || must_go_on();
            let Some((claim, is_here)) = self.rival(yields, turn).filter(|_| !is_over()) else {
                break;
            };
            let peer = Peer { process: self.table.game.load(Relaxed), thread: claim.thread };
            // A thread that cannot be the lock's holder first leaves the core, for the one that is.
            let may_be_holder = !is_checkpoint && claim.usage != Use::LockWait;
            let is_blocked = || claim.usage == Use::LockWait || os::is_blocked(peer) == Some(true);
            let left = LONGEST_HOLD.saturating_sub(began.elapsed());
            if left.is_zero() || ((turn > 0 || may_be_holder) && is_blocked()) {
                let grace =
                    if left.is_zero() && claim.is_of_frame() { LONGEST_HOLD } else { GRACE };
                if is_checkpoint {
                    self.free_until.set(Some(Instant::now() + grace));
                }
                break;
            }
            let is_cheap = is_here && claim.is_of_frame() && self.is_idle_priority;
            let timeout = match claim.usage {
                Use::LockWait => RECHECK,
                _ if !os::SEES_BLOCKED => left,
                _ if is_cheap => RECHECK,
                _ => SLOW_RECHECK,
            };
            self.state.set(Activity::Held);
            self.table.hold(timeout, || self.rival(yields, turn).is_some() && !is_over());
        }
        self.resume();
    }
}
