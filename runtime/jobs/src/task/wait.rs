//! Blocks a thread on a task or a future.

use std::pin::pin;
use std::sync::Arc;
use std::task::{self, Poll, Wake, Waker};
use std::time::{Duration, Instant};

use tactus_platform::Parker;
use tactus_profiler::Label;

use super::record::Runner;
use super::{Task, queue, watch_span};
use crate::Tier;
use crate::pool::{Context, Patience, Spinner};
use crate::protocol::task_state::Note;

/// A blocked thread that is woken again and again to find its work taken holds back for longer
/// each time, up to this. Tasks that wake one another then stay on one core.
const LONGEST_HOLD_BACK: Duration = Duration::from_micros(64);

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
///
/// Unlike [`Handle::wait`](crate::Handle::wait), this raises no work and runs none.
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

/// Returns when `task` is done or `deadline` has passed. Only for its handle's holder.
#[track_caller]
pub(super) fn wait(task: &Task, deadline: Option<Instant>) {
    let tier = Context::with(|cx| cx.map_or(Tier::Normal, Context::tier));
    let tier = Task::with_running(|running| running.map_or(tier, |own| own.state.get().tier()));
    Task::with_running(|running| running.map(|own| own.await_task(task)));
    if !(deadline.is_none() && run_here(task, tier) && task.state.get().is_done()) {
        block(task, tier, deadline, Label::new("wait for a handle"));
    }
    Task::with_running(|running| running.map(|own| own.stop_awaiting(task)));
}

fn block(task: &Task, tier: Tier, deadline: Option<Instant>, label: Label) {
    let (_zone, _span) = (label.zone(), watch_span(label, Some(task)));
    task.raise(tier);
    let blocked = Arc::new(Blocked::default());
    let waker = Waker::from(blocked.clone());
    task.holder.register(&waker);
    task.state.note(Note::Held);
    let is_done = || task.state.get().is_done();
    let mut hold_back = Duration::from_nanos(250);
    while !is_done() {
        if deadline.is_none() {
            run_dependencies(task, tier, &waker);
        }
        if is_done() || !blocked.until_woken(deadline) {
            break;
        }
        let until = Instant::now() + hold_back;
        while !is_done() && Instant::now() < until {
            std::hint::spin_loop();
        }
        hold_back = (hold_back * 2).min(LONGEST_HOLD_BACK);
    }
}

/// Polls `task` if it is queued and may run on this thread, where its loops get the pool's help.
#[inline]
fn run_here(task: &Task, tier: Tier) -> bool {
    let run = || task.try_run(tier, |_| true);
    match &task.runner {
        _ if !task.state.get().is_queued() => false,
        Runner::Pool(pool, thread) => {
            thread.is_none_or(|thread| pool.is_current(thread))
                && Context::visit(pool.shared(), |cx| {
                    queue::withdraw(cx, task);
                    run()
                })
        }
        Runner::Waker | Runner::Promise => run(),
    }
}

/// Runs all that is ready of `root` and what it awaits, and leaves `watcher` on the rest.
fn run_dependencies(root: &Task, tier: Tier, watcher: &Waker) {
    /// Each task is looked at again after its dependencies, which may have woken it.
    struct Stack(Vec<(Task, bool)>);
    impl Extend<Task> for Stack {
        fn extend<I: IntoIterator<Item = Task>>(&mut self, tasks: I) {
            self.0.extend(tasks.into_iter().map(|task| (task, false)));
        }
    }
    let mut stack = Stack(vec![(root.clone(), false)]);
    while let Some((task, explored)) = stack.0.pop().filter(|_| !root.state.get().is_done()) {
        if run_here(&task, tier) {
            stack.0.push((task, false));
        } else if !task.state.get().is_done() {
            // Whatever happens to it after this state, the watcher is woken.
            let state = task.watch(watcher);
            if state.is_queued() && run_here(&task, tier) {
                stack.0.push((task, false));
            } else if state.is_waiting() && !explored {
                stack.0.push((task.clone(), true));
                task.list_awaited(&mut stack);
            }
        }
    }
}
