//! What the calling thread is, and what it is running.

use std::cell::Cell;
use std::ptr;

use tactus_profiler::Label;

use crate::pool::{Context, OnExit, ThreadNumber};
use crate::task::Task;

thread_local! {
    /// Null, or a label that outlives the call further up this thread's stack which set it.
    static JOB: Cell<*const Label> = const { Cell::new(ptr::null()) };
}

/// The name of the job, task, graph node or device call that this thread is running.
///
/// Inside a loop, join or scope it is that of the job which started it, on every thread.
pub fn current_job_name() -> Option<&'static str> {
    // SAFETY: see `JOB`.
    unsafe { JOB.get().as_ref() }.map(|label| label.name)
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

/// Runs `body` under `label`'s name, and in its zone.
#[inline]
pub(crate) fn as_job<R>(label: &Label, body: impl FnOnce() -> R) -> R {
    let _zone = label.zone();
    // SAFETY: the label is borrowed for the whole call.
    unsafe { with_job(label, body) }
}

/// The label of the job that this thread is running, or null.
#[inline]
pub(crate) fn job() -> *const Label {
    JOB.get()
}

/// # Safety
///
/// `label` is null, or lives for as long as `body` runs code other than the scheduler's.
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
