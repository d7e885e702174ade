//! What long work calls as it goes: to give way to the frame, and to say how far it has come.

use std::future::poll_fn;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;

use tactus_platform::gate::{self, Seat, Yields};

use super::{Runner, Task, time_slice};
use crate::pool::{Context, Duty};
use crate::protocol::task_state::Snapshot;
use crate::{Tier, current, fork};

/// Gives way: on a background thread or in a helper, blocks while a frame thread needs this core.
/// Work that is not due or raised also gives way to background work that is.
///
/// Call it every 50 µs or so of long work; it costs a few nanoseconds. It returns at once on any
/// other thread, and while the thread holds one of this crate's locks. It does not keep a frame from
/// any other lock either, since it returns once that frame has blocked.
#[inline]
pub fn checkpoint() {
    Context::with(|cx| match cx {
        Some(cx) if cx.is_background_thread() => give_way(cx),
        _ => gate::checkpoint(),
    });
}

#[inline]
fn give_way(cx: &Context) {
    let state = || current::with_task(|running| running.map(|task| task.state.get()));
    let is_urgent = state().is_some_and(|state| state.tier() > Tier::Background);
    cx.note_urgency(is_urgent);
    let yields = match cx.duty {
        Duty::AnyWork if !is_urgent => Yields::ToUrgentWork,
        _ => Yields::ToFrames,
    };
    let must_go_on = || {
        let is_frames = |state: Snapshot| state.is_frame_work() && cx.pool.frame.threads == 0;
        cx.pool.is_stopping() || state().is_some_and(|it| it.is_cancelled() || is_frames(it))
    };
    Seat::with(|seat| seat.checkpoint(yields, must_go_on));
}

/// A [`checkpoint`] for async tasks, at which the task can also be cancelled or change threads.
///
/// A thread cannot leave idle priority. So a background task that a frame is blocked on, or whose
/// thread is starved, moves at its next `pause`. On a worker, the task steps aside here for frame work, and
/// on a background thread for queued tasks once it has had its share.
pub async fn pause() {
    checkpoint();
    let mut leave = is_cancelled() || Context::with(|cx| cx.is_some_and(should_leave));
    poll_fn(|cx| {
        if !std::mem::take(&mut leave) {
            return Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

fn should_leave(cx: &Context) -> bool {
    let movable = Task::with_running(|running| {
        running
            .filter(|task| matches!(task.runner, Runner::Pool(_, None)))
            .map(|task| (task.address(), task.state.get()))
    });
    let Some((address, state)) = movable else { return false };
    match state.tier() {
        Tier::Background if cx.duty == Duty::UrgentWork => true,
        _ if cx.is_background_thread() => {
            state.is_frame_work() || cx.is_starved() || time_slice::is_used_up(cx, address)
        }
        Tier::Critical => false,
        Tier::Background => true,
        Tier::Normal => {
            cx.is_pool_thread()
                && (cx.crew.urgent_task.load(Relaxed) || fork::any_offered(cx, None))
        }
    }
}

/// Whether the job or task that is running has been cancelled, or its scheduler is stopping.
///
/// Inside one of its loops, joins, scopes or graphs, every thread gets the same answer.
pub fn is_cancelled() -> bool {
    current::with_task(|running| {
        running.is_some_and(|task| {
            task.state.get().is_cancelled() || task.pool().is_some_and(|pool| pool.is_stopping())
        })
    })
}

/// Sets the [`progress`](crate::Handle::progress) of the running job or task, from 0 to 1.
pub fn report_progress(fraction: f32) {
    let fraction = if fraction.is_nan() { 0.0 } else { fraction.clamp(0.0, 1.0) };
    current::with_task(|running| {
        running.map(|task| task.links().progress.store(fraction.to_bits(), Relaxed))
    });
}
