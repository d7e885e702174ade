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

#[inline]
pub(super) fn push(task: Task, tier: Tier) {
    Context::with(|cx| match (cx, &task.runner) {
        (Some(cx), Runner::Pool(pool, None)) if ptr::eq(cx.crew, pool.crew_for(tier)) => {
            push_own(&cx.seat.tasks[cx.crew.lane(tier) as usize], task);
            announce(cx.pool, cx.crew, tier);
        }
        _ => push_from_outside(&task, tier),
    });
}

/// The caller's reference keeps the pool alive, once another thread may have finished the task.
fn push_from_outside(task: &Task, tier: Tier) {
    let Runner::Pool(pool, thread) = &task.runner else {
        unreachable!("only such tasks are queued")
    };
    let Some((crew, index)) = thread.map(|thread| pool.seat_of(thread)) else {
        let crew = pool.crew_for(tier);
        crew.inboxes[crew.lane(tier) as usize].push(task.clone());
        return announce(pool, crew, tier);
    };
    crew.seats[index].bound_inbox.push(task.clone());
    crew.idle.wake_worker(index.checked_sub(crew.first_thread));
    sweep_if_stopping(pool);
}

#[inline]
fn announce(pool: &Pool, crew: &Crew, tier: Tier) {
    // Its fence orders the push before the three loads below.
    crew.idle.wake(1);
    if crew.lane(tier) == Lane::Urgent {
        raise(&crew.urgent_task);
    }
    if ptr::eq(crew, &pool.background) {
        pool.relief.alert();
        // With no workers, frame-tier tasks come here too, and must not wait for the frame's end.
        if tier > Tier::Background {
            pool.gate.release();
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
        cx.crew.idle.wake(usize::from(own.len() > 1));
    }
    if haste == Haste::Paced && cx.leaves_to_faster(own, lane, |_| true) {
        return false;
    }
    // A task that has changed tier has another entry, in the right place.
    let belongs = |tier| ptr::eq(cx.pool.crew_for(tier), cx.crew) && cx.crew.lane(tier) == lane;
    while let Some(task) = take_oldest(own).or_else(|| steal(cx, lane, haste)) {
        cx.end_search();
        if task.try_run(Tier::Background, belongs) {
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
    cx.crew.idle.wake(usize::from(more > 0) + usize::from(left > more));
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
        seat.bound_inbox.take_all().for_each(|task| _ = task.try_run(Tier::Background, |_| true));
    }
    any
}

pub(crate) fn any_queued(cx: &Context) -> bool {
    let mut seats = std::iter::once(cx.seat).chain(cx.crew.seats_after(cx.index));
    cx.crew.inboxes.iter().any(|inbox| !inbox.is_empty())
        || seats.any(|seat| seat.tasks.iter().any(|deque| deque.len() > 0))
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
