//! A handle whose result is supplied by hand.

use std::marker::PhantomData;

use tactus_profiler::Label;

use super::handle::Invariant;
use super::{Demand, Handle, Runner, Task, TaskError};
use crate::{Tier, current};

/// The producing end of a [`Handle`]. Dropping it gives the handle [`TaskError::Abandoned`].
pub struct Promise<T, E = TaskError> {
    /// Its future's output is a `Result<T, E>`.
    pub(super) task: Task,
    /// The result is stored as exactly this type.
    result: Invariant<Result<T, E>>,
}

/// Makes a handle called `name`, and the promise that completes it.
///
/// Jobs may await or chain the handle, but not block on it: see [`Handle::wait`].
#[track_caller]
pub fn promise<T, E>(name: &'static str) -> (Promise<T, E>, Handle<T, E>)
where
    T: Send + 'static,
    E: From<TaskError> + Send + 'static,
{
    Promise::new(Label::new(name), false)
}

/// As [`promise`], for one that a thread outside the scheduler will fulfil, such as a device's.
/// That thread needs no worker, so jobs may block on the handle.
#[track_caller]
pub fn outside_promise<T, E>(name: &'static str) -> (Promise<T, E>, Handle<T, E>)
where
    T: Send + 'static,
    E: From<TaskError> + Send + 'static,
{
    Promise::new(Label::new(name), true)
}

impl<T: Send + 'static, E: From<TaskError> + Send + 'static> Promise<T, E> {
    pub(super) fn new(label: Label, has_known_producer: bool) -> (Self, Handle<T, E>) {
        let never = std::future::pending();
        let (handle, task) =
            Handle::new(Tier::Background, label, Runner::Promise, has_known_producer, never);
        (Self { task, result: PhantomData }, handle)
    }

    /// Gives the handle its result, unless it was cancelled.
    pub fn fulfil(self, result: Result<T, E>) {
        self.settle(|| Ok(result));
    }

    /// Fulfils the promise with what `work` returns, or with its panic, inside a profiler zone.
    /// If the handle was cancelled, `work` is not called.
    pub fn fulfil_with(self, work: impl FnOnce() -> Result<T, E>) {
        let label = &self.task.label;
        self.settle(|| current::as_job(label, || TaskError::catch(label, work)));
    }
}

impl<T, E> Promise<T, E> {
    /// The tier of whoever needs the result, so that a device can serve urgent calls first.
    pub fn tier(&self) -> Tier {
        self.task.state.get().tier()
    }

    /// Whether the handle has been cancelled, so that nobody wants the result.
    pub fn is_cancelled(&self) -> bool {
        self.task.state.get().is_cancelled()
    }

    /// Its tier and cancellation, in a form that a queue of mixed calls can follow.
    pub fn demand(&self) -> Demand {
        Demand(self.task.clone())
    }

    /// Only the first call has any effect.
    pub(super) fn settle(&self, outcome: impl FnOnce() -> Result<Result<T, E>, TaskError>) {
        if self.task.state.claim(Tier::Background.into(), |state| state.is_waiting()).is_none() {
            return;
        }
        match outcome() {
            Ok(result) => {
                // SAFETY: this thread has the claim, and the type is the future's output.
                unsafe { self.task.exchange(Some(result)) };
                self.task.finish();
            }
            // SAFETY: this thread has the claim.
            Err(error) => unsafe { self.task.fail(error) },
        }
    }
}

impl<T, E> Drop for Promise<T, E> {
    fn drop(&mut self) {
        self.settle(|| Err(TaskError::Abandoned(self.task.label)));
    }
}
