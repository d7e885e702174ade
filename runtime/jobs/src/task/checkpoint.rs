//! What long work calls as it goes: to give way to the frame, and to say how far it has come.

use std::future::poll_fn;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::sync::atomic::fence;
use std::task::Poll;

use super::{Runner, Task, time_slice};
use crate::pool::Context;
use crate::{Tier, current, fork, lock};

/// Gives way to the frame: on a background thread, blocks while a frame is open.
///
/// Call it every 50 µs or so of long work; it costs a few nanoseconds. It returns at once on any
/// other thread, in work that someone more urgent is waiting for, and while the thread holds one
/// of this crate's locks.
#[inline]
pub fn checkpoint() {
    Context::with(|cx| {
        let Some(cx) = cx.filter(|cx| cx.is_background_thread()) else { return };
        let frame = cx.pool.gate.state();
        if frame.is_open() {
            // Pairs with `Gate::release`: if this state is from after it, its reason is seen below.
            fence(Acquire);
            if !is_raised() && !is_cancelled() && !cx.pool.is_stopping() && !lock::any_held() {
                cx.pool.gate.hold(frame);
            }
        }
    });
}

/// A [`checkpoint`] for async tasks, at which the task can also be cancelled or change threads.
///
/// A thread cannot leave idle priority. So a background task that is raised, or whose thread is
/// starved, moves at its next `pause`. On a worker, the task steps aside here for frame work, and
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
            .map(|task| (task.address(), task.state.get().tier()))
    });
    let Some((address, tier)) = movable else { return false };
    match tier {
        _ if cx.is_background_thread() => {
            tier > Tier::Background || cx.is_starved() || time_slice::is_used_up(cx, address)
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

fn is_raised() -> bool {
    current::with_task(|running| {
        running.is_some_and(|task| task.state.get().tier() > Tier::Background)
    })
}
