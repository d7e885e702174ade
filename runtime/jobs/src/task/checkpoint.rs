//! The points at which background work gives way to the frame.

use std::future::poll_fn;
use std::task::Poll;

use super::Task;
use crate::Tier;
use crate::pool::Context;

/// Gives way to the frame: on a background thread, blocks while a frame is open.
///
/// Call it every 50 µs or so of long work; it costs a few nanoseconds. It returns at once on any
/// other thread, and in work that someone more urgent is waiting for.
#[inline]
pub fn checkpoint() {
    Context::with(|cx| {
        let Some(cx) = cx.filter(|cx| cx.is_background_thread()) else { return };
        // Read first: whoever raises the task or stops the pool then changes this state.
        let frame = cx.pool.gate.state();
        if frame.is_open() && !is_raised() && !is_cancelled() && !cx.pool.is_stopping() {
            cx.pool.gate.hold(frame);
        }
    });
}

/// A [`checkpoint`] for async tasks, at which the task can also be cancelled or change threads.
///
/// A thread cannot leave idle priority. So once someone waits for a background task, it moves to
/// a frame thread at its next `pause`.
pub async fn pause() {
    checkpoint();
    let on_background = Context::with(|cx| cx.is_some_and(Context::is_background_thread));
    let mut leave = is_cancelled() || (on_background && is_raised());
    poll_fn(|cx| {
        if !std::mem::take(&mut leave) {
            return Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

/// Whether the job or task that is running has been cancelled, or its scheduler is stopping.
pub fn is_cancelled() -> bool {
    Task::with_running(|running| {
        running.is_some_and(|task| {
            task.state.get().is_cancelled() || task.pool.as_ref().is_some_and(|p| p.is_stopping())
        })
    })
}

fn is_raised() -> bool {
    Task::with_running(|running| {
        running.is_some_and(|task| task.state.get().tier() > Tier::Background)
    })
}
