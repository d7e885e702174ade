//! A set of threads that share work: the frame threads, or the background threads.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};
use std::sync::{MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use crossbeam_utils::CachePadded;
use tactus_platform::{Mutex, Spin, ThreadPlan};

use super::relief::Shift;
use super::slow::SlowCores;
use super::{FrameState, WakeCost};
use crate::Tier;
use crate::fork::{Group, ReturnedSlots, SlotCache};
use crate::loops::Costs;
use crate::protocol::deque::Deque;
use crate::protocol::idle::Idle;
use crate::task::TaskInbox;

/// Each crew keeps two sets of queues, and empties the urgent ones first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lane {
    Urgent,
    Other,
}

impl Lane {
    pub(crate) const ALL: [Self; 2] = [Self::Urgent, Self::Other];
}

/// The place of one participant.
#[derive(Default)]
pub(crate) struct Seat {
    /// Borrowed jobs by lane, as `[item, address of its group]`.
    pub(crate) jobs: [Deque; 2],
    /// A hint, raised by whoever may have shortened the job deque, and lowered by its owner.
    pub(crate) may_want_joins: CachePadded<AtomicBool>,
    /// Tasks by lane, taken oldest first by their owner too.
    pub(crate) tasks: [Deque; 2],
    /// Tasks that only this seat's thread may run.
    pub(crate) bound_inbox: CachePadded<TaskInbox>,
    /// The innermost loop that the occupant is running, or else the record of its last.
    pub(crate) posted_loop: CachePadded<AtomicPtr<Group>>,
    /// The first of the group records that the occupant uses as a stack.
    pub(crate) groups: OnceLock<Box<Group>>,
    /// This seat's job slots that other threads have emptied.
    pub(crate) returned_slots: CachePadded<ReturnedSlots>,
    /// A statistic that orders nothing.
    pub(crate) busy_nanos: CachePadded<AtomicU64>,
    /// While it lasts, this seat's background thread leaves work to the relief.
    pub(super) relieved: Shift,
    /// Whoever holds this lock occupies the seat, and owns its deques. Nobody waits for it.
    private: Mutex<Private>,
}

/// What only a seat's occupant touches.
#[derive(Default)]
pub(crate) struct Private {
    pub(crate) costs: Costs,
    pub(crate) slots: SlotCache,
    /// When the occupant last closed a frame.
    pub(crate) closed_frame: Cell<Option<Instant>>,
    /// The last gap between frames in which the occupant parked without spinning.
    pub(super) rested_in: Cell<FrameState>,
    /// Work has lately come so soon that spinning for it is worth while.
    pub(super) gaps_are_short: Cell<bool>,
}

impl Seat {
    pub(super) fn occupy(&self) -> Option<MutexGuard<'_, Private>> {
        // A panic that passed through an occupant had waited for all of its work first.
        self.private.try_lock()
    }
}

/// The flags and counts are hints that steer effort, so all access to them is relaxed.
pub(crate) struct Crew {
    pub(crate) seats: Box<[Seat]>,
    /// How many of the seats belong to the pool's own threads.
    pub(crate) threads: usize,
    /// The seat of the first of those threads.
    pub(crate) first_thread: usize,
    pub(crate) idle: Idle,
    /// The threads, after the others' seats, that take only the urgent lane.
    pub(crate) urgent_threads: usize,
    pub(crate) urgent_idle: Idle,
    /// While it lasts, some of the threads leave work to the others or to the relief.
    pub(super) relief_shift: Shift,
    /// Tasks from threads outside this crew, by lane.
    pub(crate) inboxes: [CachePadded<TaskInbox>; 2],
    /// The lowest tier that takes the urgent lane.
    urgent_tier: Tier,
    /// Seats beyond this many have never been occupied, and need no scanning.
    seats_used: AtomicUsize,
    /// How many threads are parked inside a wait, where they may still want to help.
    pub(crate) parked_waiters: AtomicUsize,
    /// An urgent task may be waiting for a job boundary.
    pub(crate) urgent_task: AtomicBool,
    /// Work wanted helpers since the last frame opened.
    pub(crate) in_demand: AtomicBool,
    /// The frame crew's figure and policy hold for the whole pool.
    pub(crate) wake: CachePadded<WakeCost>,
    pub(super) spin: Spin,
    pub(super) slow: SlowCores,
}

impl Crew {
    pub(crate) fn frame(workers: usize, guests: usize) -> Self {
        Self::new(1, workers, guests, Tier::Critical)
    }

    /// The frame threads of `plan`.
    pub(crate) fn planned(plan: &ThreadPlan, guests: usize) -> Self {
        let (wake, slow) = (WakeCost::new(plan.wake_cost).into(), SlowCores::of(plan));
        Self { wake, spin: plan.spin, slow, ..Self::frame(plan.workers.len(), guests) }
    }

    /// It has one more seat, for the relief thread.
    pub(crate) fn background(threads: usize, urgent_threads: usize) -> Self {
        Self {
            seats_used: AtomicUsize::new(threads + urgent_threads + 1),
            urgent_threads,
            urgent_idle: Idle::new(urgent_threads),
            ..Self::new(0, threads, urgent_threads + 1, Tier::Normal)
        }
    }

    fn new(first_thread: usize, threads: usize, guests: usize, urgent_tier: Tier) -> Self {
        Self {
            seats: (0..first_thread + threads + guests).map(|_| Seat::default()).collect(),
            threads,
            first_thread,
            idle: Idle::new(threads),
            relief_shift: Shift::default(),
            urgent_threads: 0,
            urgent_idle: Idle::new(0),
            inboxes: Default::default(),
            urgent_tier,
            seats_used: AtomicUsize::new(first_thread + threads),
            parked_waiters: AtomicUsize::new(0),
            urgent_task: AtomicBool::new(false),
            in_demand: AtomicBool::new(false),
            wake: WakeCost::new(None).into(),
            spin: Spin::default(),
            slow: SlowCores::default(),
        }
    }

    /// How many threads can work on one piece of work.
    #[inline]
    pub(crate) fn width(&self) -> usize {
        self.first_thread + self.threads
    }

    #[inline]
    pub(crate) fn lane(&self, tier: Tier) -> Lane {
        if tier >= self.urgent_tier { Lane::Urgent } else { Lane::Other }
    }

    /// Wakes a thread for work that the caller has just published in `lane`. It always fences.
    #[inline]
    pub(crate) fn wake_one(&self, lane: Lane) {
        // A thread that is relieved would use up the wake and take nothing.
        let count = if self.relief_shift.end().is_some() { usize::MAX } else { 1 };
        self.idle.wake(count);
        if self.urgent_threads > 0 && lane == Lane::Urgent {
            self.urgent_idle.wake(count);
        }
    }

    pub(super) fn wake_all(&self) {
        self.idle.wake(usize::MAX);
        self.urgent_idle.wake(usize::MAX);
    }

    /// Where the pool's thread in seat `index` parks, and its number there.
    pub(super) fn parking(&self, index: usize) -> (&Idle, usize) {
        match index.checked_sub(self.width()) {
            Some(number) => (&self.urgent_idle, number),
            None => (&self.idle, index - self.first_thread),
        }
    }

    pub(crate) fn busy_time(&self) -> Duration {
        Duration::from_nanos(self.seats.iter().map(|seat| seat.busy_nanos.load(Relaxed)).sum())
    }

    /// A number that changes as tasks are taken from the queues of the pool's own threads.
    pub(crate) fn tasks_taken(&self) -> u64 {
        let own = &self.seats[self.first_thread..self.width() + self.urgent_threads];
        own.iter().flat_map(|seat| &seat.tasks).map(Deque::taken).fold(0, u64::wrapping_add)
    }

    /// The seats that may hold work, from the one after `index`, so that thieves spread out.
    #[inline]
    pub(crate) fn seats_after(&self, index: usize) -> impl Iterator<Item = &Seat> {
        let used = &self.seats[..self.seats_used.load(Relaxed)];
        used[index + 1..].iter().chain(&used[..index])
    }

    /// Finds a free seat for an outside thread: the coordinator's, or else a guest's.
    pub(super) fn visitor_seat(&self) -> Option<(usize, MutexGuard<'_, Private>)> {
        let mut indices = (0..self.first_thread).chain(self.width()..self.seats.len());
        let (index, private) = indices.find_map(|at| Some((at, self.seats[at].occupy()?)))?;
        if index >= self.seats_used.load(Relaxed) {
            self.seats_used.fetch_max(index + 1, Relaxed);
        }
        Some((index, private))
    }
}

/// Sets a shared flag without taking its cache line from readers when it is set already.
#[inline]
pub(crate) fn raise(flag: &AtomicBool) {
    if !flag.load(Relaxed) {
        flag.store(true, Relaxed);
    }
}
