//! The record behind every handle.
//!
//! Who may touch what:
//! 1. `body` and `outcome` belong to the thread that claimed the task, until it suspends or
//!    finishes it. After that `outcome` belongs to the handle. So their locks are never contended.
//! 2. `awaiting` is written by the thread that runs the task, and read by anyone who raises it.

use std::any::Any;
use std::cell::RefCell;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{self, Poll, Wake, Waker};

use atomic_waker::AtomicWaker;
use tactus_profiler::Label;

use super::{TaskError, discard, queue};
use crate::pool::{Context, Pool};
use crate::protocol::task_state::{Snapshot, TaskState};
use crate::{Tier, lock};

/// A handle's `Result<T, E>`.
pub(super) type Value = Box<dyn Any + Send>;
pub(super) type Outcome = Result<Value, TaskError>;
type Body = Pin<Box<dyn Future<Output = Value> + Send>>;

thread_local! {
    static RUNNING: RefCell<Option<Arc<Task>>> = const { RefCell::new(None) };
}

pub(crate) struct Task {
    pub(super) state: TaskState,
    pub(super) label: Label,
    /// Where the task is queued. A promise has neither a pool nor a body.
    pub(super) pool: Option<Arc<Pool>>,
    body: Mutex<Option<Body>>,
    pub(super) outcome: Mutex<Option<Outcome>>,
    /// The handle's holder, woken when the task is done.
    pub(super) holder: AtomicWaker,
    /// A blocked thread that needs this task, woken when it could find something to run.
    pub(super) watcher: AtomicWaker,
    /// The handles that were pending in its last poll.
    pub(super) awaiting: Mutex<Vec<Arc<Task>>>,
}

impl Task {
    pub(super) fn new(tier: Tier, label: Label, runs: Option<(Arc<Pool>, Body)>) -> Arc<Self> {
        let (pool, body) = runs.unzip();
        Arc::new(Self {
            state: TaskState::waiting(tier),
            label,
            pool,
            body: Mutex::new(body),
            outcome: Mutex::new(None),
            holder: AtomicWaker::new(),
            watcher: AtomicWaker::new(),
            awaiting: Mutex::default(),
        })
    }

    /// Calls `body` with the task that this thread is polling, if any.
    pub(super) fn with_running<R>(body: impl FnOnce(Option<&Arc<Self>>) -> R) -> R {
        RUNNING.with_borrow(|running| body(running.as_ref()))
    }

    /// Polls the task once, if this thread can claim it in a tier that is `wanted`.
    pub(super) fn try_run(self: &Arc<Self>, wanted: impl Fn(Tier) -> bool) -> bool {
        let Some(state) = self.state.claim(|state| state.is_queued() && wanted(state.tier()))
        else {
            return false;
        };
        if state.is_cancelled() {
            self.finish_cancelled();
            return true;
        }
        match self.poll(state) {
            Ok(Poll::Ready(value)) => self.finish(Ok(value)),
            Err(panicked) => self.finish(Err(panicked)),
            Ok(Poll::Pending) => {
                if let Some(tier) = self.state.suspend() {
                    queue::push(self.clone(), tier);
                }
                self.watcher.wake();
            }
        }
        true
    }

    fn poll(self: &Arc<Self>, state: Snapshot) -> Result<Poll<Value>, TaskError> {
        let _zone = self.label.zone();
        self.forget_awaited();
        let waker = Waker::from(self.clone());
        let outer = RUNNING.replace(Some(self.clone()));
        let polled = TaskError::catch(&self.label, || {
            let mut body = lock(&self.body);
            let body = body.as_mut().expect("an unfinished task has a body");
            let mut poll = || body.as_mut().poll(&mut task::Context::from_waker(&waker));
            Context::with(|cx| match cx {
                Some(cx) => cx.in_tier(state.tier(), poll),
                None => poll(),
            })
        });
        RUNNING.set(outer);
        polled
    }

    fn forget_awaited(&self) {
        let awaited = std::mem::take(&mut *lock(&self.awaiting));
        discard(awaited);
    }

    /// Ends a task that this thread has claimed.
    pub(super) fn finish(&self, outcome: Outcome) {
        let body = lock(&self.body).take();
        discard(body);
        self.forget_awaited();
        *lock(&self.outcome) = Some(outcome);
        self.state.finish();
        self.holder.wake();
        self.watcher.wake();
    }

    fn finish_cancelled(&self) {
        self.finish(Err(TaskError::Cancelled(self.label)));
    }

    pub(super) fn cancel(&self) {
        if self.state.cancel() {
            self.finish_cancelled();
        }
    }

    /// Lifts this task, and all that it awaits, to at least `tier`.
    pub(super) fn raise(self: &Arc<Self>, tier: Tier) {
        let (mut next, mut rest) = (Some(self.clone()), Vec::new());
        while let Some(task) = next {
            if let Some(before) = task.state.move_to(tier, |current| current < tier) {
                // `await_task` pushes under this lock before it reads the tier, so one of the two
                // raises the new dependency.
                rest.extend(lock(&task.awaiting).iter().cloned());
                if before.is_queued() {
                    queue::push(task, tier);
                } else if let Some(pool) = task.pool.as_ref().filter(|_| before.is_running()) {
                    pool.gate.release();
                }
            }
            next = rest.pop();
        }
    }

    /// Notes that this running task needs `other`, which inherits its tier.
    pub(super) fn await_task(&self, other: &Arc<Self>) {
        lock(&self.awaiting).push(other.clone());
        other.raise(self.state.get().tier());
    }
}

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if let Some(tier) = self.state.wake() {
            queue::push(self.clone(), tier);
            self.watcher.wake();
        }
    }
}
