//! A thread's view of the pool while it occupies a seat.

use std::cell::{Cell, OnceCell};
use std::ptr;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use tactus_platform::gate::{Claimant, Rank};

use super::crew::Private;
use super::pace::Pace;
use super::{Crew, Pool, PoolRef, Seat, raise};
use crate::Tier;
use crate::fork::Group;
use crate::protocol::deque::Deque;

thread_local! {
    static CURRENT: Cell<*const Context<'static>> = const { Cell::new(ptr::null()) };
    /// The `may_want_joins` of the thread's seat. Never null, so that a join tests one flag.
    static MAY_WANT_JOINS: Cell<*const AtomicBool> = const { Cell::new(&NO_SEAT) };
}

static NO_SEAT: AtomicBool = AtomicBool::new(false);

/// Which of its crew's work a thread takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Duty {
    AnyWork,
    /// Only the urgent lane.
    UrgentWork,
    /// Any work, while the other background threads are starved.
    Relief,
}

pub(crate) struct Context<'p> {
    pub(crate) pool: &'p Arc<Pool>,
    pub(crate) crew: &'p Crew,
    pub(crate) index: usize,
    pub(crate) seat: &'p Seat,
    pub(crate) private: &'p Private,
    pub(crate) duty: Duty,
    /// A frame thread claims its core for all of its work, and a background thread for urgent work.
    pub(super) claimant: Option<Claimant<'p>>,
    /// A join is published only while the deque is shorter than this.
    pub(crate) join_limit: usize,
    tier: Cell<Tier>,
    /// The seat's job deque for `tier`.
    deque: Cell<&'p Deque>,
    /// The group whose work the thread is doing.
    pub(crate) group: Cell<Option<&'p Group>>,
    /// Units that `group`'s latch counts though they are finished, or paid ahead for spawns.
    pub(crate) credit: Cell<usize>,
    /// Where the record of the next group that this thread opens is kept.
    pub(crate) next_group: Cell<&'p OnceLock<Box<Group>>>,
    /// The innermost loop that the thread has posted.
    pub(crate) own_loop: Cell<Option<&'p Group>>,
    /// What the tasks that this thread spawns hold on to.
    pub(crate) pool_ref: OnceCell<PoolRef>,
    /// The thread was woken, and has taken no work since.
    pub(super) is_searching: Cell<bool>,
    pub(crate) job_pace: Pace,
    pub(crate) task_pace: Pace,
    /// The start of the stretch of work being timed, if the thread is being timed.
    pub(crate) busy_since: Cell<Option<Instant>>,
}

impl<'p> Context<'p> {
    /// Calls `body` with the calling thread's context, if it has one.
    #[inline(always)]
    pub(crate) fn with<R>(body: impl FnOnce(Option<&Context<'_>>) -> R) -> R {
        // SAFETY: the pointer is set only while `seat_thread` runs further up this thread's
        // stack, and `body` accepts any lifetime, so nothing borrowed can escape it.
        body(unsafe { CURRENT.get().as_ref() })
    }

    /// A hint: false if the calling thread has enough jobs on offer, or nobody to offer them to.
    #[inline(always)]
    pub(crate) fn may_want_joins() -> bool {
        // SAFETY: it points to a static, or into the seat that `seat_thread` has borrowed.
        unsafe { &*MAY_WANT_JOINS.get() }.load(Relaxed)
    }

    /// As [`with`](Self::with), but a thread outside any pool gets a pool of its own.
    #[inline]
    pub(crate) fn with_any<R>(body: impl FnOnce(&Context<'_>) -> R) -> R {
        Self::with(|current| match current {
            Some(cx) => body(cx),
            None => Self::alone(body),
        })
    }

    /// Seats the calling thread among `pool`'s frame threads for the length of `body`.
    pub(crate) fn visit<R>(pool: &Arc<Pool>, body: impl FnOnce(&Context<'_>) -> R) -> R {
        Self::with(|current| match current.filter(|cx| Arc::ptr_eq(cx.pool, pool)) {
            Some(cx) => body(cx),
            None => match pool.frame.visitor_seat() {
                Some((index, private)) => seat_thread(pool, &pool.frame, index, &private, body),
                None => Self::alone(body),
            },
        })
    }

    /// Seats one of the pool's own threads.
    pub(crate) fn work(pool: &Arc<Pool>, crew: &Crew, index: usize, body: impl FnOnce(&Context)) {
        let private = crew.seats[index].occupy().expect("each thread has a seat of its own");
        seat_thread(pool, crew, index, &private, body);
    }

    #[cold]
    fn alone<R>(body: impl FnOnce(&Context<'_>) -> R) -> R {
        let empty_pool = || Arc::new(Pool::new(Crew::frame(0, 0), Crew::background(0, 0)));
        thread_local!(static SPARE: Cell<Option<Arc<Pool>>> = const { Cell::new(None) });
        let pool = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_else(empty_pool);
        let private = pool.frame.seats[0].occupy().expect("a spare pool is not in use");
        let result = seat_thread(&pool, &pool.frame, 0, &private, body);
        drop(private);
        let _ = SPARE.try_with(|spare| spare.set(Some(pool)));
        result
    }

    #[inline]
    pub(crate) fn tier(&self) -> Tier {
        self.tier.get()
    }

    #[inline]
    pub(crate) fn deque(&self) -> &'p Deque {
        self.deque.get()
    }

    /// Runs `body`, and so all that it spawns, in `tier`.
    #[inline]
    pub(crate) fn in_tier<R>(&self, tier: Tier, body: impl FnOnce() -> R) -> R {
        let _restore = OnExit(|outer| self.set_tier(outer), self.tier());
        self.set_tier(tier);
        body()
    }

    #[inline]
    fn set_tier(&self, tier: Tier) {
        raise(&self.seat.may_want_joins);
        self.tier.set(tier);
        self.deque.set(&self.seat.jobs[self.crew.lane(tier) as usize]);
    }

    pub(crate) fn is_background_thread(&self) -> bool {
        ptr::eq(self.crew, &self.pool.background)
    }

    /// Whether this is a worker or a background thread, and not an outside thread or the relief.
    pub(crate) fn is_pool_thread(&self) -> bool {
        (self.crew.first_thread..self.crew.width() + self.crew.urgent_threads).contains(&self.index)
    }

    /// Whether this background thread gets so little time that it should leave work to the relief.
    #[inline]
    pub(crate) fn is_starved(&self) -> bool {
        self.relieved_until().is_some()
    }

    /// When that ends.
    #[inline]
    pub(crate) fn relieved_until(&self) -> Option<Instant> {
        self.seat.relieved.end()
    }

    /// Ends the timed stretch of work, if there is one, and starts another at `next`.
    pub(crate) fn count_busy(&self, until: Instant, next: Option<Instant>) {
        if let Some(since) = self.busy_since.replace(next) {
            let nanos = until.saturating_duration_since(since).as_nanos() as u64;
            self.seat.busy_nanos.fetch_add(nanos, Relaxed);
        }
    }
}

fn seat_thread<R>(
    pool: &Arc<Pool>,
    crew: &Crew,
    index: usize,
    private: &Private,
    body: impl FnOnce(&Context<'_>) -> R,
) -> R {
    let seat = &crew.seats[index];
    // A thread that is recorded divides its work even when alone, so that the trace shows how.
    let divides_work = crew.width() > 1 || tactus_profiler::span::is_recorded();
    let (duty, slot, rank) = match index.checked_sub(crew.width()) {
        _ if ptr::eq(crew, &pool.frame) => (Duty::AnyWork, index, Rank::Frame),
        None => (Duty::AnyWork, pool.frame.seats.len() + index, Rank::Urgent),
        Some(extra) => {
            let duty = if extra < crew.urgent_threads { Duty::UrgentWork } else { Duty::Relief };
            (duty, pool.frame.seats.len() + index, Rank::Urgent)
        }
    };
    let cx = Context {
        duty,
        claimant: pool.gate.as_ref().map(|gate| gate.claimant(slot, rank)),
        pool,
        crew,
        index,
        seat,
        private,
        // Enough levels of a tree of joins to give every thread a few branches.
        join_limit: if divides_work {
            crew.width().max(2).next_power_of_two().ilog2() as usize + 2
        } else {
            0
        },
        tier: Cell::new(Tier::Normal),
        deque: Cell::new(&seat.jobs[crew.lane(Tier::Normal) as usize]),
        group: Cell::new(None),
        credit: Cell::new(0),
        next_group: Cell::new(&seat.groups),
        own_loop: Cell::new(None),
        pool_ref: OnceCell::new(),
        is_searching: Cell::new(false),
        job_pace: Pace::default(),
        task_pace: Pace::default(),
        busy_since: Cell::new(None),
    };
    let _restore = OnExit(|outer| CURRENT.set(outer), CURRENT.replace(ptr::from_ref(&cx).cast()));
    let outer_flag = MAY_WANT_JOINS.replace(&*seat.may_want_joins);
    let _restore = OnExit(|outer| MAY_WANT_JOINS.set(outer), outer_flag);
    raise(&seat.may_want_joins);
    body(&cx)
}

/// Calls a function with a saved value when a block ends, by return or by panic.
pub(crate) struct OnExit<T: Copy, F: FnMut(T)>(pub(crate) F, pub(crate) T);

impl<T: Copy, F: FnMut(T)> Drop for OnExit<T, F> {
    #[inline]
    fn drop(&mut self) {
        (self.0)(self.1);
    }
}
