//! A handle whose result is supplied by hand.

use std::marker::PhantomData;
use std::sync::Arc;

use tactus_profiler::Label;

use super::record::Outcome;
use super::{Handle, Task, TaskError};
use crate::Tier;

/// The producing end of a [`Handle`]. Dropping it gives the handle [`TaskError::Abandoned`].
pub struct Promise<T, E = TaskError> {
    task: Arc<Task>,
    result: PhantomData<fn(Result<T, E>)>,
}

/// Makes a handle called `name`, and the promise that completes it.
#[track_caller]
pub fn promise<T, E>(name: &'static str) -> (Promise<T, E>, Handle<T, E>)
where
    T: Send + 'static,
    E: From<TaskError> + Send + 'static,
{
    let task = Task::new(Tier::Background, Label::new(name), None);
    (Promise { task: task.clone(), result: PhantomData }, Handle::of(task))
}

impl<T: Send + 'static, E: Send + 'static> Promise<T, E> {
    /// Gives the handle its result, unless it was cancelled.
    pub fn fulfil(self, result: Result<T, E>) {
        self.settle(|| Ok(Box::new(result)));
    }

    /// Fulfils the promise with what `work` returns, or with its panic, inside a profiler zone.
    /// If the handle was cancelled, `work` is not called.
    pub fn fulfil_with(self, work: impl FnOnce() -> Result<T, E>) {
        self.settle(|| {
            let _zone = self.task.label.zone();
            Ok(Box::new(TaskError::catch(&self.task.label, work)?))
        });
    }
}

impl<T, E> Promise<T, E> {
    fn settle(&self, outcome: impl FnOnce() -> Outcome) {
        if self.task.state.claim(|state| state.is_waiting()).is_some() {
            self.task.finish(outcome());
        }
    }
}

impl<T, E> Drop for Promise<T, E> {
    fn drop(&mut self) {
        self.settle(|| Err(TaskError::Abandoned(self.task.label)));
    }
}
