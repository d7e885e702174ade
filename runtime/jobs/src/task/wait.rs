//! Blocks a thread on a task or a future.

use std::pin::pin;
use std::sync::Arc;
use std::task::{self, Poll, Wake, Waker};
use std::time::Instant;

use tactus_platform::Parker;

use super::Task;
use crate::pool::{Context, Patience, Spinner};
use crate::{Tier, lock};

/// Each wait has its own, so that a wait nested inside it cannot use up its wake-up.
#[derive(Default)]
struct Blocked(Parker);

impl Wake for Blocked {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

impl Blocked {
    /// Returns false if `deadline` passed before a wake-up came.
    fn until_woken(&self, deadline: Option<Instant>) -> bool {
        let (mut spinner, mut parked) = (Spinner::new(Patience::Brief), None);
        Context::with(|cx| {
            while parked.is_none() && !self.0.is_unparked() {
                spinner.spin_or(cx, || parked = Some(self.0.park(deadline)));
            }
        });
        parked.unwrap_or_else(|| self.0.park(deadline))
    }
}

/// Runs `future` to its end on the calling thread, which parks while it is pending.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let blocked = Arc::new(Blocked::default());
    let (waker, mut future) = (Waker::from(blocked.clone()), pin!(future));
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut task::Context::from_waker(&waker)) {
            return output;
        }
        blocked.until_woken(None);
    }
}

/// Returns when `task` is done or `deadline` has passed.
pub(super) fn wait(task: &Arc<Task>, deadline: Option<Instant>) {
    if task.state.get().is_done() {
        return;
    }
    let _zone = tactus_profiler::zone("wait for a handle");
    let tier = Context::with(|cx| cx.map_or(Tier::Normal, Context::tier));
    let running = Task::with_running(|running| running.cloned());
    if let Some(running) = &running {
        running.await_task(task);
    }
    task.raise(tier);
    let blocked = Arc::new(Blocked::default());
    let waker = Waker::from(blocked.clone());
    task.holder.register(&waker);
    while !task.state.get().is_done() {
        if deadline.is_none() {
            run_dependencies(task, &waker);
        }
        if task.state.get().is_done() || !blocked.until_woken(deadline) {
            break;
        }
    }
    if let Some(running) = running {
        lock(&running.awaiting).pop();
    }
}

/// Runs all that is ready of `root` and what it awaits, and leaves `watcher` on the rest.
fn run_dependencies(root: &Arc<Task>, watcher: &Waker) {
    // Each task is looked at again after its dependencies, which may have woken it.
    let mut stack = vec![(root.clone(), false)];
    while let Some((task, explored)) = stack.pop() {
        // Registered before the look, so a change after the look wakes.
        task.watcher.register(watcher);
        if task.try_run(|_| true) {
            stack.push((task, false));
        } else if !explored && task.state.get().is_waiting() {
            stack.push((task.clone(), true));
            stack.extend(lock(&task.awaiting).iter().rev().map(|other| (other.clone(), false)));
        }
        if root.state.get().is_done() {
            return;
        }
    }
}
