//! Queues tasks, and finds the next one to run.
//!
//! A thread of the right crew pushes to its own deque; any other thread pushes to the crew's
//! inbox, which workers empty into their deques. Each entry owns one reference to its task.

use std::cell::Cell;
use std::ptr;
use std::time::Duration;

use super::Task;
use super::record::Runner;
use crate::pool::{Context, Crew, Lane, Pool, Seat, raise};
use crate::protocol::deque::Deque;
use crate::protocol::task_state::Snapshot;
use crate::{Inbox, Tier};

/// A thief takes up to half of a queue, but no more than this, in one visit.
const MOST_STOLEN: usize = 64;
/// A task that takes less than this is stolen in larger, rarer batches.
const WORTH_STEALING: Duration = Duration::from_nanos(300);

/// Whether a search may pass over other threads' tasks for a moment.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Haste {
    /// The thread is idle, and will search again.
    Paced,
    /// The thread is between jobs, and this is its only look.
    Now,
}

pub(crate) type TaskInbox = Inbox<Task>;

/// One lane of one crew.
#[derive(Clone, Copy)]
pub(crate) struct Queue<'p>(pub(crate) &'p Crew, pub(crate) Lane);

impl Queue<'_> {
    #[inline]
    pub(super) fn is(self, other: Self) -> bool {
        ptr::eq(self.0, other.0) && self.1 == other.1
    }
}

impl Pool {
    /// Where a task in `state` waits. With no workers, the background threads run them all.
    #[inline]
    pub(super) fn queue_for(&self, state: Snapshot) -> Queue<'_> {
        let crew =
            if state.is_frame_work() { self.crew_for(state.tier()) } else { &self.background };
        Queue(crew, crew.lane(state.tier()))
    }
}

#[inline]
pub(super) fn push(task: Task, state: Snapshot) {
    Context::with(|cx| match (cx, &task.runner) {
        (Some(cx), Runner::Pool(pool, None)) if ptr::eq(cx.crew, pool.queue_for(state).0) => {
            push_own(&cx.seat.tasks[cx.crew.lane(state.tier()) as usize], task);
            announce(cx.pool, state);
        }
        _ => push_from_outside(&task, state),
    });
}

/// The caller's reference keeps the pool alive, once another thread may have finished the task.
fn push_from_outside(task: &Task, state: Snapshot) {
    let Runner::Pool(pool, thread) = &task.runner else {
        unreachable!("only such tasks are queued")
    };
    let Some((crew, index)) = thread.map(|thread| pool.seat_of(thread)) else {
        let Queue(crew, lane) = pool.queue_for(state);
        crew.inboxes[lane as usize].push(task.clone());
        return announce(pool, state);
    };
    crew.seats[index].bound_inbox.push(task.clone());
    crew.idle.wake_worker(index.checked_sub(crew.first_thread));
    sweep_if_stopping(pool);
}

#[inline]
fn announce(pool: &Pool, state: Snapshot) {
    let Queue(crew, lane) = pool.queue_for(state);
    // Its fence orders the push before the loads below.
    crew.wake_one(lane);
    if lane == Lane::Urgent {
        raise(&crew.urgent_task);
    }
    if ptr::eq(crew, &pool.background) {
        pool.relief.alert();
        // With no workers, frame-tier tasks come here too, and must not wait for the frame's end.
        if state.is_frame_work() {
            pool.release_held();
        }
    }
    sweep_if_stopping(pool);
}

/// After a fence: either the pool's last sweep sees the new entry, or this sees the flag.
#[inline]
fn sweep_if_stopping(pool: &Pool) {
    if pool.is_stopping() {
        cancel_queued(pool);
    }
}

#[inline]
fn push_own(deque: &Deque, task: Task) {
    deque.push([task.into_address(), 0]);
}

#[inline]
fn take_oldest(deque: &Deque) -> Option<Task> {
    take_oldest_if(deque, |_| true)
}

#[inline]
fn take_oldest_if(deque: &Deque, wanted: impl Fn(usize) -> bool) -> Option<Task> {
    let [address, _] = deque.steal_if(|[address, _]| wanted(address))?;
    // SAFETY: a task deque's entries come from `push_own`, and each is taken once.
    Some(unsafe { Task::from_address(address) })
}

/// Polls one task from `lane`. Returns false if there was none.
#[inline]
pub(crate) fn run_queued(cx: &Context, lane: Lane, haste: Haste) -> bool {
    let (own, inbox) = (&cx.seat.tasks[lane as usize], &cx.crew.inboxes[lane as usize]);
    if !inbox.is_empty() {
        inbox.take_all().for_each(|task| push_own(own, task));
        if own.len() > 1 {
            cx.crew.wake_one(lane);
        }
    }
    if haste == Haste::Paced && cx.leaves_to_faster(own, lane, |_| true) {
        return false;
    }
    // A task that has changed tier has another entry, in the right place.
    let belongs = |state| cx.pool.queue_for(state).is(Queue(cx.crew, lane));
    while let Some(task) = take_oldest(own).or_else(|| steal(cx, lane, haste)) {
        cx.end_search();
        if cx.in_lane(lane, || task.try_run(Tier::Background.into(), belongs)) {
            return true;
        }
    }
    false
}

#[inline]
fn steal(cx: &Context, lane: Lane, haste: Haste) -> Option<Task> {
    if haste == Haste::Paced && !cx.task_pace.may_look() {
        return None;
    }
    let mut victims = cx.crew.seats_after(cx.index).map(|seat| &seat.tasks[lane as usize]);
    let victim = victims.find(|victim| victim.len() > 0)?;
    if haste == Haste::Paced && !cx.task_pace.may_take_task(victim) {
        return None;
    }
    if haste == Haste::Paced && cx.leaves_to_faster(victim, lane, |_| true) {
        return None;
    }
    let (first, left) = (take_oldest(victim)?, victim.len());
    let more = std::iter::from_fn(|| take_oldest(victim)).take((left / 2).min(MOST_STOLEN));
    let more = more.map(|task| push_own(&cx.seat.tasks[lane as usize], task)).count();
    cx.task_pace.stole(1 + more, WORTH_STEALING);
    // One for each deque that still has tasks.
    (0..usize::from(more > 0) + usize::from(left > more)).for_each(|_| cx.crew.wake_one(lane));
    Some(first)
}

/// Takes `task` off this thread's own queue if it is next there, since the thread will run it.
/// Otherwise a worker would be left to find the entry stale, and to free the task.
#[inline]
pub(super) fn withdraw(cx: &Context, task: &Task) {
    let own = &cx.seat.tasks[cx.crew.lane(task.state.get().tier()) as usize];
    take_oldest_if(own, |address| address == task.address());
}

/// Polls each task that is bound to `seat`'s thread, which must be the caller, once.
#[inline]
pub(crate) fn run_bound(cx: &Context, seat: &Seat) -> bool {
    let any = !seat.bound_inbox.is_empty();
    if any {
        cx.end_search();
        for task in seat.bound_inbox.take_all() {
            cx.in_lane(Lane::Other, || task.try_run(Tier::Background.into(), |_| true));
        }
    }
    any
}

/// Whether a task waits in one of `lanes`.
pub(crate) fn any_queued(cx: &Context, lanes: &[Lane]) -> bool {
    lanes.iter().any(|&lane| {
        let mut seats = std::iter::once(cx.seat).chain(cx.crew.seats_after(cx.index));
        !cx.crew.inboxes[lane as usize].is_empty()
            || seats.any(|seat| seat.tasks[lane as usize].len() > 0)
    })
}

/// Cancels what is queued in a pool that is stopping.
#[cold]
pub(crate) fn cancel_queued(pool: &Pool) {
    // Cancelling a task wakes the one that awaits it. The outermost sweep picks that up, so that
    // a long chain does not recurse.
    thread_local!(static SWEEPING: Cell<*const Pool> = const { Cell::new(ptr::null()) });
    let outer = SWEEPING.replace(pool);
    let mut again = !ptr::eq(outer, pool);
    while std::mem::take(&mut again) {
        for crew in pool.crews() {
            let deques = crew.seats.iter().flat_map(|seat| &seat.tasks);
            let bound = crew.seats.iter().map(|seat| &*seat.bound_inbox);
            let inboxes = crew.inboxes.iter().map(|inbox| &**inbox).chain(bound);
            let queued = deques.flat_map(|deque| std::iter::from_fn(|| take_oldest(deque)));
            for task in queued.chain(inboxes.flat_map(Inbox::take_all)) {
                task.cancel();
                again = true;
            }
        }
    }
    SWEEPING.set(outer);
}
