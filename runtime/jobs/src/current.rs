//! What the calling thread is, and what it is running.

use std::cell::Cell;
use std::ptr;

use tactus_profiler::Label;
use tactus_profiler::span::{self, Kind};

use crate::Tier;
use crate::fork::Group;
use crate::pool::{Context, OnExit, ThreadNumber};
use crate::task::Task;

thread_local! {
    /// Null, or a label that outlives the call further up this thread's stack which set it.
    static JOB: Cell<*const Label> = const { Cell::new(ptr::null()) };
}

/// Set in a label's address if the label lies in a task. Groups pass that address to their helpers
/// anyway, so a helper can find the task at no cost to loops and joins.
const IN_TASK: usize = 1;
const _: () = assert!(align_of::<Label>() > IN_TASK);

fn untagged(label: *const Label) -> *const Label {
    label.map_addr(|address| address & !IN_TASK)
}

/// The name of the job, task, graph node or device call that this thread is running.
///
/// Inside a loop, join or scope it is that of the job which started it, on every thread.
pub fn current_job_name() -> Option<&'static str> {
    // SAFETY: see `JOB`.
    unsafe { untagged(JOB.get()).as_ref() }.map(|label| label.name)
}

/// The calling thread's name in its scheduler, such as `coordinator` or `worker-1`. For any other
/// thread it is the name that the thread was given, or `unnamed`.
pub fn current_thread_name() -> String {
    let is_coordinator = |cx: &Context| cx.pool.is_current(ThreadNumber::COORDINATOR);
    if Context::with(|cx| cx.is_some_and(is_coordinator)) {
        return "coordinator".into();
    }
    std::thread::current().name().unwrap_or("unnamed").into()
}

/// How many threads can work on the caller's loops, joins and scopes at once, each on a core of
/// its own. Outside a scheduler that is 1.
pub fn current_width() -> usize {
    Context::with(|cx| cx.map_or(1, |cx| cx.crew.width().min(cx.pool.cores).max(1)))
}

/// Runs `body` under `label`'s name, and in its zone.
#[inline]
pub(crate) fn as_job<R>(label: &Label, body: impl FnOnce() -> R) -> R {
    let _zone = span::open(|| label.span(Kind::Job));
    // SAFETY: the label is borrowed for the whole call.
    unsafe { with_job(label, body) }
}

/// As [`as_job`], for one poll of `task` in `tier`.
#[inline]
pub(crate) fn as_task<R>(task: &Task, tier: Tier, body: impl FnOnce() -> R) -> R {
    let _zone = span::open(|| task.label.span(Kind::Task).urgency(tier).detail(task.id()));
    // SAFETY: the task is borrowed for the whole call.
    unsafe { with_job(task.label_pointer().map_addr(|address| address | IN_TASK), body) }
}

/// Calls `body` with the task whose work this thread is doing: the one that it polls, or the one
/// in whose loop, join, scope or graph it helps.
pub(crate) fn with_task<R>(body: impl FnOnce(Option<&Task>) -> R) -> R {
    let in_task = |label: &*const Label| label.addr() & IN_TASK != 0;
    let label = Some(JOB.get())
        .filter(in_task)
        .or_else(|| Context::with(|cx| cx?.group.get()?.lineage(0).map(Group::job).find(in_task)));
    let Some(label) = label else { return Task::with_running(body) };
    // SAFETY: `as_task` made the address, in a poll that cannot end before this call does: it is
    // further up this thread's stack, or waits for a group in which this thread holds a claim.
    let task = unsafe { Task::of_label(untagged(label)) };
    body(Some(&task))
}

/// The label of the job that this thread is running, or null. Only for [`with_job`].
#[inline]
pub(crate) fn job() -> *const Label {
    JOB.get()
}

/// # Safety
///
/// `label` is null, or lives for as long as `body` runs code other than the scheduler's. It may be
/// from [`job`].
#[inline]
pub(crate) unsafe fn with_job<R>(label: *const Label, body: impl FnOnce() -> R) -> R {
    let _restore = OnExit(|outer| JOB.set(outer), JOB.replace(label));
    body()
}

/// Whether blocking this thread could hold up other work of a scheduler.
pub(crate) fn is_in_job() -> bool {
    Task::with_running(|running| running.is_some())
        || Context::with(|cx| cx.is_some_and(|cx| cx.group.get().is_some()))
}
