//! Makes one handle of others.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;

use tactus_profiler::Label;

use super::{Handle, Runner, Task, TaskError};
use crate::{Spawner, Tier};

impl<T: Send + 'static, E: From<TaskError> + Send + 'static> Handle<T, E> {
    /// Runs `job` on `jobs` with this work's value, once it has one. An error skips `job`, and
    /// passes on. This work is raised to at least `tier`, and is cancelled with the new handle.
    #[track_caller]
    pub fn then<U: Send + 'static>(
        self,
        jobs: &Spawner,
        tier: Tier,
        name: &'static str,
        job: impl FnOnce(T) -> U + Send + 'static,
    ) -> Handle<U, E> {
        self.task.raise(tier);
        let (known, before) = (self.task.is_sure_to_end(), self.cancel_on_drop());
        let future = async { before.await.map(job) };
        let (handle, task) = Handle::new(tier, Label::new(name), jobs.runner(), known, future);
        task.schedule();
        handle
    }
}

/// A handle for the values of all `handles`, in their order.
///
/// It fails with the first error in that order. That, or cancelling it, cancels the rest.
#[track_caller]
pub fn all<T, E>(handles: impl IntoIterator<Item = Handle<T, E>>) -> Handle<Vec<T>, E>
where
    T: Send + 'static,
    E: From<TaskError> + Send + 'static,
{
    let handles: Vec<_> = handles.into_iter().map(Handle::cancel_on_drop).collect();
    let parts = tasks_of(&handles);
    let known = parts.iter().all(Task::is_sure_to_end);
    combine(Label::new("all"), &parts, known, async {
        let mut values = Vec::with_capacity(handles.len());
        for handle in handles {
            values.push(handle.await?);
        }
        Ok(values)
    })
}

/// A handle for the index and value of whichever of `handles` is done first, or for its error.
///
/// The others are dropped, so they run on unless they [cancel on drop](Handle::cancel_on_drop).
/// With no handles at all, it fails with [`TaskError::Abandoned`].
#[track_caller]
pub fn any<T, E>(handles: impl IntoIterator<Item = Handle<T, E>>) -> Handle<(usize, T), E>
where
    T: Send + 'static,
    E: From<TaskError> + Send + 'static,
{
    let (label, mut handles) = (Label::new("any"), Vec::from_iter(handles));
    let parts = tasks_of(&handles);
    let known = parts.iter().any(Task::is_sure_to_end);
    let first = poll_fn(move |cx| {
        if handles.is_empty() {
            return Poll::Ready(Err(TaskError::Abandoned(label).into()));
        }
        let mut polls = handles
            .iter_mut()
            .enumerate()
            .map(|(index, handle)| Pin::new(handle).poll(cx).map_ok(|value| (index, value)));
        polls.find(Poll::is_ready).unwrap_or(Poll::Pending)
    });
    combine(label, &parts, known, first)
}

fn tasks_of<T, E>(handles: &[Handle<T, E>]) -> Vec<Task> {
    handles.iter().map(|handle| handle.task.clone()).collect()
}

/// It starts in the lowest tier, so that it raises its parts only once someone raises it.
fn combine<T: Send + 'static, E: From<TaskError> + Send + 'static>(
    label: Label,
    parts: &[Task],
    has_known_producer: bool,
    future: impl Future<Output = Result<T, E>> + Send + 'static,
) -> Handle<T, E> {
    let tier = Tier::Background;
    let (handle, task) = Handle::new(tier, label, Runner::Waker, has_known_producer, future);
    parts.iter().for_each(|part| _ = task.await_task(part));
    task.schedule();
    handle
}
