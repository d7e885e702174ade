//! The result of work that may not have finished.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake};
use std::time::Instant;

use tactus_profiler::Label;

use super::record::Value;
use super::{Task, TaskError, wait};
use crate::pool::Pool;
use crate::{Tier, lock};

/// Stands for the result of a job, an async task, a device call or a promise.
///
/// Poll it, [`wait`](Self::wait) for it, or `.await` it. Its error type `E` is the work's own, and
/// also carries a [`TaskError`] if the work panics or is cancelled. Dropping a handle lets the
/// work run on.
#[must_use = "the work runs on, but its result and any error are lost"]
pub struct Handle<T, E = TaskError> {
    task: Arc<Task>,
    result: PhantomData<fn() -> Result<T, E>>,
}

impl<T: Send + 'static, E: From<TaskError> + Send + 'static> Handle<T, E> {
    /// `task`'s value must be a `Result<T, E>`.
    pub(super) fn of(task: Arc<Task>) -> Self {
        Self { task, result: PhantomData }
    }

    pub(crate) fn spawn(
        pool: &Arc<Pool>,
        tier: Tier,
        label: Label,
        future: impl Future<Output = Result<T, E>> + Send + 'static,
    ) -> Self {
        let body = Box::pin(async { Box::new(future.await) as Value });
        let task = Task::new(tier, label, Some((pool.clone(), body)));
        task.wake_by_ref();
        Self::of(task)
    }

    /// Blocks until the work is done.
    ///
    /// The work, and all that it awaits, is raised to the caller's tier. Whatever part of it no
    /// thread has started runs right here.
    pub fn wait(self) -> Result<T, E> {
        wait::wait(&self.task, None);
        self.take()
    }

    /// Blocks until the work is done or `deadline` passes, and tells whether it is done.
    ///
    /// This raises the work as [`wait`](Self::wait) does, but runs none of it, which could overrun.
    pub fn wait_until(&self, deadline: Instant) -> bool {
        wait::wait(&self.task, Some(deadline));
        self.is_done()
    }

    /// The result if the work is done, and otherwise the handle again. Never blocks.
    pub fn try_take(self) -> Result<Result<T, E>, Self> {
        if self.is_done() { Ok(self.take()) } else { Err(self) }
    }

    fn take(&self) -> Result<T, E> {
        let outcome = lock(&self.task.outcome).take();
        let value = outcome.expect("a handle is not polled again after it gave its result")?;
        *value.downcast().expect("a task's value has its handle's type")
    }
}

impl<T, E> Handle<T, E> {
    /// Whether the result is there.
    pub fn is_done(&self) -> bool {
        self.task.state.get().is_done()
    }

    /// Stops the work before it starts or at its next `.await`, with [`TaskError::Cancelled`].
    ///
    /// A job that is running finishes, unless it checks [`is_cancelled`](crate::is_cancelled).
    pub fn cancel(&self) {
        self.task.cancel();
    }
}

impl<T: Send + 'static, E: From<TaskError> + Send + 'static> Future for Handle<T, E> {
    type Output = Result<T, E>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        if !self.is_done() {
            // Registered before the second look, so a finish in between is seen or wakes.
            self.task.holder.register(cx.waker());
            if !self.is_done() {
                if let Some(running) = Task::with_running(|running| running.cloned()) {
                    running.await_task(&self.task);
                }
                return Poll::Pending;
            }
        }
        Poll::Ready(self.take())
    }
}

impl<T, E> fmt::Debug for Handle<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.is_done() { "done" } else { "pending" };
        write!(f, "Handle({}, {state})", self.task.label)
    }
}
