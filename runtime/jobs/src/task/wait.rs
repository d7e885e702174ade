//! Blocks a thread on a task or a future.

use std::collections::BTreeMap;
use std::pin::pin;
use std::ptr;
use std::sync::Arc;
use std::task::{self, Poll, Wake, Waker};
use std::time::{Duration, Instant};

use tactus_platform::{Parker, is_background_thread};
use tactus_profiler::Label;
use tactus_profiler::span::{self, Kind};

use super::record::Runner;
use super::{Task, inline, queue, watch_span};
use crate::pool::{Context, Patience, PoolRef, Spinner};
use crate::protocol::task_state::{Need, Note};
use crate::{Tier, current, lock};

/// A blocked thread that is woken again and again to find its work taken holds back for longer
/// each time, up to this. Tasks that wake one another then stay on one core.
const LONGEST_HOLD_BACK: Duration = Duration::from_micros(64);

/// A background thread leaves frame work to the workers, until they have taken no task for this
/// long. They may all be blocked on something of the game's own that this thread has.
const WORKERS_PATIENCE: Duration = Duration::from_secs(1);

/// A job that waits runs what it waits for on top of its own stack. With less than this left, it
/// goes on in a new segment, so that no chain of waits overflows a thread's stack.
const LEAST_STACK: usize = 512 << 10;
const STACK_SEGMENT: usize = 8 << 20;

/// Each wait has its own, so that a wait nested inside it cannot use up its wake-up.
#[derive(Default)]
pub(super) struct Blocked(Parker);

impl Wake for Blocked {
    fn wake(self: Arc<Self>) {
        span::ready(self.id());
        self.0.unpark();
    }
}

impl Blocked {
    /// Tells it from other waits, in a trace.
    fn id(&self) -> u64 {
        std::ptr::from_ref(self).addr() as u64
    }

    /// Returns false if `deadline` passed before a wake-up came.
    fn until_woken(&self, awaited: Label, deadline: Option<Instant>) -> bool {
        inline::catch_up();
        let _zone = span::open(|| awaited.span(Kind::Wait).detail(self.id()));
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
#[track_caller]
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let blocked = Arc::new(Blocked::default());
    let (waker, mut future) = (Waker::from(blocked.clone()), pin!(future));
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut task::Context::from_waker(&waker)) {
            return output;
        }
        blocked.until_woken(Label::new("a future"), None);
    }
}

/// Returns when `task` is done or `deadline` has passed. Only for its handle's holder.
#[track_caller]
pub(super) fn wait(task: &Task, deadline: Option<Instant>) {
    let label = Label::new("wait for a handle");
    let finish = |tier| {
        let mut waiter = Waiter::new(tier, deadline);
        if !(deadline.is_none() && waiter.run(task) && task.is_done()) {
            block(task, waiter, deadline, label);
        }
    };
    let tier = Context::with(|cx| cx.map(Context::tier));
    current::with_task(|own| match own {
        None => finish(tier.unwrap_or(Tier::Normal)),
        // With a link, whoever waits for this job would take on work that the job may give up on.
        Some(own) if deadline.is_some() => {
            finish(own.state.get().tier().max(tier.unwrap_or(Tier::Background)));
        }
        Some(own) => {
            let state = own.await_task(task);
            // A thread that waits for this job may be the one that has to run `task`.
            own.tell_watchers(state);
            let tier = state.tier().max(tier.unwrap_or(Tier::Background));
            stacker::maybe_grow(LEAST_STACK, STACK_SEGMENT, || finish(tier));
            own.stop_awaiting(task);
        }
    });
}

/// What a blocked thread may run.
struct Waiter {
    need: Need,
    /// Frame work would be stuck at this thread's priority.
    leaves_frame_work: bool,
    /// The pool to whose workers it has left some.
    left_to: Option<PoolRef>,
}

impl Waiter {
    #[inline]
    fn new(tier: Tier, deadline: Option<Instant>) -> Self {
        let is_background = is_background_thread();
        // A wait that is given up must not leave long work on a frame thread.
        let need = Need { tier, holds_up_frame: !is_background && deadline.is_none() };
        // The workers may be waiting for a lock that it holds.
        Self { need, leaves_frame_work: is_background && !lock::any_held(), left_to: None }
    }

    /// Polls `task` if it is queued and may run on this thread, where its loops get the pool's help.
    #[inline]
    fn run(&mut self, task: &Task) -> bool {
        let state = task.state.get();
        match &task.runner {
            _ if !state.is_queued() => false,
            Runner::Pool(pool, None)
                if self.leaves_frame_work && ptr::eq(pool.queue_for(state).0, &pool.frame) =>
            {
                self.left_to = Some(pool.clone());
                false
            }
            Runner::Pool(pool, thread) => {
                thread.is_none_or(|thread| pool.is_current(thread))
                    && Context::visit(pool.shared(), |cx| {
                        queue::withdraw(cx, task);
                        task.try_run(self.need, |_| true)
                    })
            }
            // It keeps its tier: only `raise` passes one on to all of its parts.
            Runner::Waker | Runner::Promise => task.try_run(Tier::Background.into(), |_| true),
        }
    }
}

fn block(task: &Task, mut waiter: Waiter, deadline: Option<Instant>, label: Label) {
    let _span = watch_span(label, Some(task));
    let awaited = Label { name: task.label.name, ..label };
    task.raise(waiter.need);
    let blocked = Arc::new(Blocked::default());
    task.holder.register(&Waker::from(blocked.clone()));
    task.state.note(Note::Held);
    let is_done = || task.is_done();
    let mut hold_back = Duration::from_nanos(250);
    while !is_done() {
        if deadline.is_none() {
            run_dependencies(task, &mut waiter, &blocked);
        }
        if is_done() {
            break;
        }
        if let Some(pool) = waiter.left_to.take() {
            let taken = pool.frame.tasks_taken();
            let was_woken = blocked.until_woken(awaited, Some(Instant::now() + WORKERS_PATIENCE));
            waiter.leaves_frame_work = was_woken || pool.frame.tasks_taken() != taken;
        } else if !blocked.until_woken(awaited, deadline) {
            break;
        }
        let until = Instant::now() + hold_back;
        while !is_done() && Instant::now() < until {
            std::hint::spin_loop();
        }
        hold_back = (hold_back * 2).min(LONGEST_HOLD_BACK);
    }
}

/// Runs all that is ready of `root` and what it awaits, and leaves `watcher` on the rest.
fn run_dependencies(root: &Task, waiter: &mut Waiter, watcher: &Arc<Blocked>) {
    /// Each task is looked at again after its dependencies, which may have woken it.
    struct Stack(Vec<(Task, bool)>);
    impl Extend<Task> for Stack {
        fn extend<I: IntoIterator<Item = Task>>(&mut self, tasks: I) {
            self.0.extend(tasks.into_iter().map(|task| (task, false)));
        }
    }
    let mut stack = Stack(vec![(root.clone(), false)]);
    // Many fences can lead to one counter, and stale links can form a ring. Holding each task keeps
    // its address from being reused.
    let mut seen = BTreeMap::new();
    while let Some((task, explored)) = stack.0.pop().filter(|_| !root.is_done()) {
        if !waiter.run(&task) {
            if task.is_done() {
                continue;
            }
            // Whatever happens to it after this state, the watcher is woken.
            let state = task.watch(watcher);
            // A job that is running may be blocked on work that it leaves to this thread.
            let is_new = !state.is_queued() && !explored;
            if is_new && seen.insert(task.address(), task.clone()).is_none() {
                stack.0.push((task.clone(), true));
                task.list_awaited(&mut stack);
            }
            if !(state.is_queued() && waiter.run(&task)) {
                continue;
            }
        }
        // It may now await other tasks.
        seen.remove(&task.address());
        stack.0.push((task, false));
    }
}
