//! The life of a worker or a background thread.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::fence;
use std::time::Instant;

use tactus_platform::Thread;
use tactus_profiler::span;

use super::{Context, Lane, Patience, Spinner, raise};
use crate::fork::{self, Reach};
use crate::task::{self, Haste};

/// A woken thread wakes this many more, so that a producer makes only one system call.
pub(crate) const WAKE_FAN_OUT: usize = 2;

pub(crate) fn run(cx: &Context, thread: &Thread) {
    cx.busy_since.set(Some(Instant::now()));
    if let Some(claimant) = cx.claimant.as_ref().filter(|_| !cx.is_background_thread()) {
        claimant.claim();
    }
    let mut spinner = Spinner::new(Patience::WhileFrameOpen);
    while !cx.pool.is_stopping() {
        // Both get a turn, so that a bound task which keeps waking itself starves nothing.
        if task::run_bound(cx, cx.seat) | (!cx.is_starved() && run_something(cx)) {
            spinner = Spinner::new(Patience::WhileFrameOpen);
            continue;
        }
        span::spin();
        spinner.spin_or(Some(cx), || park(cx, thread));
    }
    span::stop_spinning();
}

fn park(cx: &Context, thread: &Thread) {
    let _zone = span::park("parked");
    if cx.is_searching.get() {
        thread.count_empty_wake();
        cx.end_search();
    }
    let relieved = cx.relieved_until();
    let (idle, number) = cx.crew.parking(cx.index);
    let was_woken = idle.park(number, relieved, || {
        cx.pool.is_stopping()
            || !cx.seat.bound_inbox.is_empty()
            || cx.relieved_until() != relieved
            || (relieved.is_none() && any_shared_work(cx))
    });
    cx.is_searching.set(was_woken);
}

fn any_shared_work(cx: &Context) -> bool {
    task::any_queued(cx, cx.lanes()) || fork::any_offered(cx, None)
}

impl Context<'_> {
    /// Makes sure that work which this thread leaves has someone awake for it. It comes between
    /// claiming work and running it, after any wake of the thread's own.
    #[inline]
    pub(crate) fn end_search(&self) {
        if self.is_searching.get() {
            self.end_search_now();
        }
    }

    #[cold]
    fn end_search_now(&self) {
        self.is_searching.set(false);
        self.crew.parking(self.index).0.end_search(|| !self.is_starved() && any_shared_work(self));
    }
}

pub(super) fn run_something(cx: &Context) -> bool {
    let lanes = cx.lanes();
    if lanes.contains(&Lane::Urgent)
        && (task::run_queued(cx, Lane::Urgent, Haste::Paced)
            || fork::help(cx, Lane::Urgent, Reach::Anything))
    {
        return true;
    }
    if !lanes.contains(&Lane::Other) {
        return false;
    }
    // Ordinary work does not start on a core that is claimed. With no workers, this thread must stay
    // free for frame-tier tasks until it has a job in hand.
    if cx.is_background_thread() && cx.pool.frame.threads > 0 && any_shared_work(cx) {
        task::checkpoint();
    }
    fork::help(cx, Lane::Other, Reach::Anything) || task::run_queued(cx, Lane::Other, Haste::Paced)
}

/// A hint, cheap enough for every job boundary: whether something may outrank work in `lane`.
#[inline]
pub(crate) fn may_be_outranked(cx: &Context, lane: Lane) -> bool {
    cx.crew.urgent_task.load(Relaxed) || (lane == Lane::Other && cx.pool.frames.state().is_open())
}

/// Runs all that outranks work in `lane`. Only for a thread that is inside no job.
#[cold]
pub(crate) fn run_outranking(cx: &Context, lane: Lane) {
    loop {
        if take_urgent_flag(cx) && task::run_queued(cx, Lane::Urgent, Haste::Now) {
            raise(&cx.crew.urgent_task);
        } else if lane == Lane::Urgent || !fork::help(cx, Lane::Urgent, Reach::Urgent) {
            return task::checkpoint();
        }
    }
}

fn take_urgent_flag(cx: &Context) -> bool {
    let was_set = cx.crew.urgent_task.load(Relaxed) && cx.crew.urgent_task.swap(false, Relaxed);
    // Pairs with the fence between a producer's push and its look at the flag.
    was_set.then(|| fence(SeqCst)).is_some()
}
