//! The side of the background threads, which give way.
//!
//! While the claimant of a core is blocked, any background thread may hold the lock that it wants, and
//! Linux takes up to a tick to move one there from a busy core. So they take short *turns* on that
//! core: a timer ends each with the signal, and its thread then fetches the next.
//!
//! The signal's handler runs [`Seat::hold`], so that takes no lock and allocates nothing.

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use super::Gate;
use super::table::{Activity, Claim, SeatState, Table, Use};
use crate::futex::now_nanos;
use crate::os::gate::{self as os, Peer};
use crate::{Priority, placement};

/// Nothing tells a held thread that the claimant has blocked, so it asks after this long. An
/// idle-priority thread gets to ask only when its core is free, or about once a tick.
const RECHECK: Duration = Duration::from_micros(250);
/// For a thread whose asking takes time from the work that it gives way to.
const SLOW_RECHECK: Duration = Duration::from_millis(2);
/// Work that keeps a core for this long may be spinning on what a held thread has yet to do.
const LONGEST_HOLD: Duration = Duration::from_millis(50);
/// A first turn is enough to let go of most locks. Each later one is twice as long, to save switches.
const FIRST_TURN: Duration = Duration::from_micros(80);
/// A wait that outlasts this many is for no brief lock. The signal then ends no more turns, since it
/// could also end a system call that the thread has entered meanwhile.
const TIMED_TURNS: u32 = 4;
const LONGEST_TURN: Duration = Duration::from_millis(1);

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
    /// `None` where a signal cannot end a turn.
    alarm: Option<os::Alarm>,
    /// When the thread's turn ends, or zero. These are atomic only for the sake of the handler.
    turn_ends: AtomicU64,
    /// How many turns it has had since it was last displaced.
    turns: AtomicU32,
    /// The seat that it last fetched.
    fetched: AtomicUsize,
}

/// A time for which a thread runs though its core is claimed.
struct Turn {
    length: Duration,
    /// Whether the signal ends it.
    is_timed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Checkpoint(Yields),
    /// The signal of a frame thread, which may have found the thread holding any lock.
    Displaced,
    EndOfTurn,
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
        let can_signal = os::on_interrupt(|| Seat::with(|seat| seat.answer()).unwrap_or_default());
        let seat = Seat::new(table, state, holds_lock, can_signal.then(os::Alarm::new).flatten());
        let _leave = Leave(state);
        SEAT.set(ptr::from_ref(&seat).cast());
        state.is_idle_priority.store(seat.is_idle_priority.into(), Relaxed);
        if can_signal {
            state.thread.store(os::own_thread(), Relaxed);
        }
        seat.resume();
        body()
    }

    /// A checkpoint for a device's thread, before a piece of background work. It blocks while a frame
    /// thread needs this core. It notices within 2 ms that it `must_go_on`.
    pub fn give_way(&self, must_go_on: impl Fn() -> bool) {
        Seat::new(self.table(), &SeatState::default(), || false, None)
            .checkpoint(Yields::ToFrames, must_go_on);
    }
}

/// Empties a seat, before the [`Seat`] that was made just earlier is dropped.
struct Leave<'a>(&'a SeatState);

impl Drop for Leave<'_> {
    fn drop(&mut self) {
        SEAT.set(ptr::null());
        self.0.clear();
    }
}

/// On a background thread or in a helper, blocks while a frame thread needs this core.
#[inline]
pub fn checkpoint() {
    Seat::with(|seat| seat.checkpoint(Yields::ToFrames, || false));
}

impl<'a> Seat<'a> {
    fn new(
        table: &'a Table,
        state: &'a SeatState,
        holds_lock: fn() -> bool,
        alarm: Option<os::Alarm>,
    ) -> Self {
        let (turn_ends, turns, fetched) = Default::default();
        let is_idle_priority = placement::priority() == Priority::Idle;
        Self { table, state, is_idle_priority, holds_lock, alarm, turn_ends, turns, fetched }
    }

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
        let has_turn = now_nanos() < self.turn_ends.load(Relaxed);
        if !has_turn && !(self.holds_lock)() && !must_go_on() {
            let _zone = tactus_profiler::span::park("held while its core is needed");
            self.hold(Cause::Checkpoint(yields), must_go_on);
        }
    }

    fn resume(&self) {
        self.state.set_core(self.table.current_core());
        self.state.set(Activity::Working);
    }

    fn answer(&self) {
        let cause = if self.state.change(Activity::Signalled, Activity::Working) {
            self.turns.store(0, Relaxed);
            Cause::Displaced
        } else if self.state.activity() == Activity::Working && self.turn_ends.load(Relaxed) > 0 {
            Cause::EndOfTurn
        } else {
            // It is parking, or is held already.
            return;
        };
        let is_wanted = self.table.claims().any(|(_, claim)| claim.usage == Use::LockWait);
        if is_wanted && (self.holds_lock)() {
            self.take_turn(self.next_turn(true));
        } else {
            self.hold(cause, &|| false);
        }
    }

    /// The claim on this thread's core, and true. Or else, if there are as many claims as cores, one
    /// of those for each `round`.
    #[inline]
    fn rival(&self, yields: Yields, round: usize) -> Option<(Claim, bool)> {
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
        (count >= width.max(1)).then(|| rivals.nth(round % count)).flatten().map(|it| (it, false))
    }

    fn hold(&self, cause: Cause, must_go_on: &dyn Fn() -> bool) {
        let (began, releases) = (Instant::now(), self.table.releases.load(Relaxed));
        let (yields, is_checkpoint) = match cause {
            Cause::Checkpoint(yields) => (yields, true),
            Cause::Displaced | Cause::EndOfTurn => (Yields::ToFrames, false),
        };
        // Code with no checkpoints would keep the core, so a release does not let it go.
        let is_released = || is_checkpoint && self.table.releases.load(Relaxed) != releases;
        let is_over = || is_released() || must_go_on();
        self.state.set(Activity::Held);
        self.turn_ends.store(0, Relaxed);
        let mut round = 0;
        let turn = loop {
            let Some((claim, is_here)) = self.rival(yields, round).filter(|_| !is_over()) else {
                break None;
            };
            let left = LONGEST_HOLD.saturating_sub(began.elapsed());
            if left.is_zero() {
                let length = if os::SEES_BLOCKED { LONGEST_TURN } else { LONGEST_HOLD };
                break Some(Turn { length, is_timed: !is_checkpoint });
            }
            let wants_lock = claim.usage == Use::LockWait;
            let is_blocked = wants_lock || self.is_blocked(claim.thread) == Some(true);
            // The holder of a `lock::Mutex` never gets here, so for that the others go first.
            let is_first = round > 0 || (cause == Cause::Displaced && !wants_lock);
            if is_blocked && (is_first || !self.fetch_another()) {
                // Code with checkpoints ends its own turn at the next.
                let may_want_lock = || os::may_interrupt(self.peer(claim.thread));
                break Some(self.next_turn(!is_checkpoint && may_want_lock()));
            }
            let is_cheap = is_here && claim.is_of_frame() && self.is_idle_priority;
            let timeout = match os::SEES_BLOCKED {
                false if self.is_idle_priority => left,
                true if is_cheap || is_blocked => RECHECK,
                _ => SLOW_RECHECK,
            };
            self.table.hold(timeout, || self.rival(yields, round).is_some() && !is_over());
            round += 1;
        };
        self.resume();
        if let Some(turn) = turn {
            self.take_turn(turn);
        }
    }

    fn next_turn(&self, may_be_timed: bool) -> Turn {
        let turns = self.turns.load(Relaxed);
        self.turns.store(turns.saturating_add(1), Relaxed);
        match turns {
            ..TIMED_TURNS => Turn { length: FIRST_TURN * (1 << turns), is_timed: may_be_timed },
            _ => Turn { length: LONGEST_TURN, is_timed: false },
        }
    }

    fn take_turn(&self, Turn { length, is_timed }: Turn) {
        self.turn_ends.store(now_nanos() + length.as_nanos() as u64, Relaxed);
        if let Some(alarm) = self.alarm.as_ref().filter(|_| is_timed) {
            alarm.set(length);
        }
    }

    fn peer(&self, thread: u32) -> Peer {
        Peer { process: self.table.game.load(Relaxed), thread }
    }

    /// `None` for a thread that is not the game's.
    fn is_blocked(&self, thread: u32) -> Option<bool> {
        os::is_blocked(self.peer(thread))
    }

    /// Brings the next of the game's background threads that waits for a core to this one.
    fn fetch_another(&self) -> bool {
        let seats = self.table.used_seats();
        let mut numbers =
            (1..=seats.len()).map(|step| (self.fetched.load(Relaxed) + step) % seats.len());
        let is_waiting = |other: &SeatState| {
            let is_here =
                |(_, claim): (_, Claim)| claim.is_of_frame() && claim.core.is(other.core());
            !ptr::eq(other, self.state)
                && other.activity() != Activity::Resting
                && self.table.claims().any(is_here)
                && self.is_blocked(other.thread.load(Relaxed)) == Some(false)
        };
        let Some(number) = numbers.find(|&number| is_waiting(&seats[number])) else { return false };
        self.fetched.store(number, Relaxed);
        // Two at once could each restore the other's passing setting.
        if seats[number].is_moving.swap(1, Acquire) == 0 {
            os::bring_here(seats[number].thread.load(Relaxed));
            // Pairs with the swap above.
            seats[number].is_moving.store(0, Release);
        }
        true
    }
}
