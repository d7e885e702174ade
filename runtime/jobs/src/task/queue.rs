//! Queues tasks, and finds the next one to run.
//!
//! A thread of the right crew pushes to its own deque; any other thread pushes to the crew's
//! inbox, which workers empty into their deques. Each entry owns one reference to its task.

use std::cell::Cell;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::Ordering::Release;

use super::{Task, discard};
use crate::Tier;
use crate::pool::{Context, Lane, Pool};
use crate::protocol::deque::Deque;
use crate::protocol::inbox::{Inbox, Linked};

pub(crate) type TaskInbox = Inbox<Arc<Task>>;

pub(super) fn push(task: Arc<Task>, tier: Tier) {
    let keep_pool = task.clone();
    let pool = keep_pool.pool.as_ref().expect("only a task with a pool is woken");
    let crew = pool.crew_for(tier);
    let lane = crew.lane(tier);
    Context::with(|cx| match cx.filter(|cx| ptr::eq(cx.crew, crew)) {
        Some(cx) => push_own(&cx.seat.tasks[lane as usize], task),
        None => {
            let node = Box::new(Linked { next: ptr::null_mut(), value: task });
            // SAFETY: the box is leaked, and `take_inbox` reclaims it.
            unsafe { crew.inboxes[lane as usize].push(NonNull::from(Box::leak(node))) };
        }
    });
    if lane == Lane::Urgent {
        // Pairs with the swap in `run_outranking`.
        crew.urgent_task.store(true, Release);
    }
    crew.idle.wake(1);
    // That call fenced. So either the pool's last sweep sees the entry, or this sees the flag.
    if pool.is_stopping() {
        cancel_queued(pool);
    }
}

fn push_own(deque: &Deque, task: Arc<Task>) {
    deque.push([Arc::into_raw(task).expose_provenance(), 0]);
}

fn take_oldest(deque: &Deque) -> Option<Arc<Task>> {
    let [address, _] = deque.steal_if(|_| true)?;
    // SAFETY: a task deque's entries come from `push_own`, and each is taken once.
    Some(unsafe { Arc::from_raw(ptr::with_exposed_provenance(address)) })
}

fn take_inbox(inbox: &TaskInbox) -> impl Iterator<Item = Arc<Task>> {
    // SAFETY: a task inbox's nodes are the boxes that `push` leaked, and each is taken once.
    inbox.take_all().map(|node| unsafe { Box::from_raw(node.as_ptr()) }.value)
}

/// Polls one task from `lane`. Returns false if there was none.
#[inline]
pub(crate) fn run_queued(cx: &Context, lane: Lane) -> bool {
    let (own, inbox) = (&cx.seat.tasks[lane as usize], &cx.crew.inboxes[lane as usize]);
    if !inbox.is_empty() {
        take_inbox(inbox).for_each(|task| push_own(own, task));
    }
    let others = cx.crew.seats_after(cx.index).map(|seat| &seat.tasks[lane as usize]);
    for deque in std::iter::once(own).chain(others) {
        while let Some(task) = take_oldest(deque) {
            if deque.len() > 0 {
                cx.crew.idle.wake(1);
            }
            // A task that changed tier has another entry, in the right place.
            let ran = task.try_run(|tier| {
                ptr::eq(cx.pool.crew_for(tier), cx.crew) && cx.crew.lane(tier) == lane
            });
            discard(task);
            if ran {
                return true;
            }
        }
    }
    false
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
            let queued = deques.flat_map(|deque| std::iter::from_fn(|| take_oldest(deque)));
            for task in queued.chain(crew.inboxes.iter().flat_map(|inbox| take_inbox(inbox))) {
                task.cancel();
                discard(task);
                again = true;
            }
        }
    }
    SWEEPING.set(outer);
}
