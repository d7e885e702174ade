//! The result of work that may not have finished.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;
use std::mem::needs_drop;
use std::pin::Pin;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};
use std::time::Instant;

use tactus_profiler::Label;

use super::{Runner, Task, TaskError, inline, wait};
use crate::protocol::task_state::Note;
use crate::{Tier, current};

pub(super) type Invariant<T> = PhantomData<fn(T) -> T>;

/// Stands for the result of a job, an async task, a device call, a fence or a promise.
///
/// Poll it, [`wait`](Self::wait) for it, `.await` it, or chain it with [`then`](Self::then),
/// [`all`](crate::all) and [`any`](crate::any). Its error type `E` is the work's own, and also
/// carries a [`TaskError`] if the work panics or is cancelled. Dropping a handle lets the work
/// run on, and drops its result as soon as there is one.
///
/// ```
/// use tactus_jobs::{Jobs, Tier};
///
/// let jobs = Jobs::new()?;
/// let bytes = jobs.run(Tier::Background, "read", || vec![1_u8, 2, 3]);
/// let count = bytes.then(&jobs, Tier::Normal, "count", |bytes| bytes.len());
/// assert_eq!(count.wait()?, 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "the work runs on, but its result and any error are lost"]
pub struct Handle<T, E = TaskError> {
    /// Its future's output is a `Result<T, E>`.
    pub(super) task: Task,
    cancels_on_drop: bool,
    /// The result has not been taken, and may have a destructor of the user's.
    must_drop_result: bool,
    /// The result is read back as exactly this type.
    result: Invariant<Result<T, E>>,
}

impl<T: Send + 'static, E: From<TaskError> + Send + 'static> Handle<T, E> {
    /// Makes a task, and a second reference to it. The caller schedules it, unless it is a promise.
    #[inline]
    pub(super) fn new(
        tier: Tier,
        label: Label,
        runner: Runner,
        has_known_producer: bool,
        future: impl Future<Output = Result<T, E>> + Send + 'static,
    ) -> (Self, Task) {
        let [task, other] = Task::new(tier, label, runner, has_known_producer, future);
        let must_drop_result = needs_drop::<T>()
            || (needs_drop::<E>() && TypeId::of::<E>() != TypeId::of::<TaskError>());
        (Self { task, cancels_on_drop: false, must_drop_result, result: PhantomData }, other)
    }

    #[inline]
    pub(crate) fn spawn(
        tier: Tier,
        label: Label,
        runner: Runner,
        future: impl Future<Output = Result<T, E>> + Send + 'static,
    ) -> Self {
        let (handle, task) = Self::new(tier, label, runner, true, future);
        task.schedule();
        handle
    }

    /// Blocks until the work is done.
    ///
    /// The work, and all that it awaits, is raised to the caller's tier. Whatever part of it no
    /// thread has started runs right here, except that background work leaves Normal and Critical jobs
    /// to the workers.
    ///
    /// Inside a job, a [`promise`](crate::promise), an [`Event`](crate::Event) or a counter that
    /// was raised by hand may be waiting for the very thread that would block. So may work that is
    /// [bound](crate::Spawner::on_thread) to another thread. If it is not done, this gives
    /// [`TaskError::WouldHang`]; `.await` it or use [`then`](Self::then).
    #[track_caller]
    pub fn wait(mut self) -> Result<T, E> {
        if !self.is_done() {
            if !self.task.is_sure_to_end_here() && current::is_in_job() {
                return Err(TaskError::WouldHang(self.task.label).into());
            }
            wait::wait(&self.task, None);
        }
        self.take().expect("a wait with no deadline ends when the task is done")
    }

    /// Blocks until the work is done or `deadline` passes, and tells whether it is done.
    ///
    /// This raises the work as [`wait`](Self::wait) does, but runs none of it, which could overrun.
    #[track_caller]
    pub fn wait_until(&mut self, deadline: Instant) -> bool {
        if !self.is_done() {
            wait::wait(&self.task, Some(deadline));
        }
        self.is_done()
    }

    /// The result if the work is done, and otherwise the handle again. Never blocks.
    pub fn try_take(mut self) -> Result<Result<T, E>, Self> {
        self.take().ok_or(self)
    }

    #[inline]
    fn take(&mut self) -> Option<Result<T, E>> {
        // SAFETY: the task is done, this is its only handle, and the type is its future's output.
        let result = self.is_done().then(|| unsafe { self.task.exchange::<Result<T, E>>(None) })?;
        self.must_drop_result = false;
        let result = result.expect("a handle is not polled again after it gave its result");
        Some(result.unwrap_or_else(|error| Err(error.into())))
    }
}

impl<T, E> Handle<T, E> {
    /// Whether the result is there.
    #[inline]
    pub fn is_done(&self) -> bool {
        self.task.is_done()
    }

    /// The last fraction that the work gave to [`report_progress`](crate::report_progress): 0
    /// before that, and 1 once it is done.
    pub fn progress(&self) -> f32 {
        let reported = self.task.links.get().map_or(0, |links| links.progress.load(Relaxed));
        if self.is_done() { 1.0 } else { f32::from_bits(reported) }
    }

    /// The work's tier, which may have been raised by whoever waits for it.
    pub fn tier(&self) -> Tier {
        self.task.state.get().tier()
    }

    /// Moves the work to `tier`. Raising it raises all that it awaits.
    ///
    /// Work that was made for Background stays on the background threads, and goes ahead of the rest
    /// there. Any other job that has started stays on its thread, and an async task moves at its next
    /// `.await` or [`pause`](crate::pause).
    pub fn set_tier(&self, tier: Tier) {
        self.task.raise(tier);
        self.task.lower(tier);
    }

    /// Stops the work before it starts or at its next `.await`, with [`TaskError::Cancelled`].
    ///
    /// A job that is running finishes, unless it checks [`is_cancelled`](crate::is_cancelled).
    pub fn cancel(&self) {
        self.task.cancel();
    }

    /// Makes dropping this handle [`cancel`](Self::cancel) the work.
    pub fn cancel_on_drop(mut self) -> Self {
        self.cancels_on_drop = true;
        self
    }
}

impl<T, E> Drop for Handle<T, E> {
    #[inline]
    fn drop(&mut self) {
        if self.cancels_on_drop && !self.is_done() {
            inline::defer(inline::Step::Cancel(self.task.clone()));
        }
        if self.must_drop_result {
            self.task.orphan();
        }
    }
}

impl<T: Send + 'static, E: From<TaskError> + Send + 'static> Future for Handle<T, E> {
    type Output = Result<T, E>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        if !self.is_done() {
            self.task.holder.register(cx.waker());
            // Either this sees the task done, or whoever finishes it sees the note and wakes.
            if !self.task.state.note(Note::Held).is_done() {
                Task::with_running(|running| {
                    if let Some(task) = running {
                        task.await_task(&self.task);
                    }
                });
                return Poll::Pending;
            }
        }
        self.take().map_or(Poll::Pending, Poll::Ready)
    }
}

impl<T, E> fmt::Debug for Handle<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.is_done() { "done" } else { "pending" };
        write!(f, "Handle({}, {state})", self.task.label)
    }
}
