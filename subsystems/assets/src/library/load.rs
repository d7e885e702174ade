//! The task that loads one asset, and those who wait for it.
//!
//! One thread at a time can use the task's handle, and none waits for it. A thread leaves its
//! request, fences, and serves all requests if the handle is there. A thread that puts the handle
//! back fences, and looks for requests once more. One of the two must see the other's write.

use std::pin::Pin;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;
use std::task::{Context, Waker};

use crossbeam_utils::atomic::AtomicCell;
use tactus_jobs::{Handle, Inbox, Tier};

use super::record::Attempt;

pub(super) struct Load {
    /// `None` while a thread uses it. Boxed, so that the cell is one atomic word.
    current: AtomicCell<Option<Box<Current>>>,
    requests: Inbox<Request>,
    waiters: Inbox<Waker>,
}

#[derive(Default)]
struct Current {
    attempt: Attempt,
    /// Dropping it cancels it.
    task: Option<Handle<()>>,
}

enum Request {
    /// Replaces the task, unless it is that of a later attempt.
    Replace(Current),
    SetTier(Tier),
    WakeWaiters,
}

impl Load {
    pub(super) fn new() -> Self {
        let current = AtomicCell::new(Some(Box::default()));
        Self { current, requests: Inbox::new(), waiters: Inbox::new() }
    }

    /// Keeps `task` as the running attempt, and cancels whichever that outdates.
    pub(super) fn run(&self, attempt: Attempt, task: Handle<()>) {
        self.request(Request::Replace(Current { attempt, task: Some(task.cancel_on_drop()) }));
    }

    /// Cancels the running attempt, and any that follows.
    pub(super) fn cancel(&self) {
        self.request(Request::Replace(Current { attempt: Attempt::LAST, task: None }));
    }

    pub(super) fn set_tier(&self, tier: Tier) {
        self.request(Request::SetTier(tier));
    }

    /// Either `waker` is woken by a later [`wake_waiters`](Self::wake_waiters), or the caller now
    /// sees what was written before that call.
    pub(super) fn add_waiter(&self, waker: &Waker) {
        self.waiters.push(waker.clone());
        // Pairs with the fence in `wake_waiters`.
        fence(SeqCst);
    }

    pub(super) fn wake_waiters(&self) {
        // Pairs with the fence in `add_waiter`.
        fence(SeqCst);
        self.waiters.take_all().for_each(Waker::wake);
    }

    /// Links the calling task, a waiter, to the load's, so that tiers and help pass through.
    pub(super) fn link(&self) {
        let Some(mut current) = self.current.take() else {
            // It tries again once the handle is back.
            return self.request(Request::WakeWaiters);
        };
        let is_spent = |task: &mut Handle<()>| {
            Pin::new(task).poll(&mut Context::from_waker(Waker::noop())).is_ready()
        };
        current.task.take_if(is_spent);
        self.current.store(Some(current));
        self.serve();
    }

    fn request(&self, request: Request) {
        self.requests.push(request);
        self.serve();
    }

    fn serve(&self) {
        loop {
            // Pairs with the same fence on other threads; see the top of this file.
            fence(SeqCst);
            if self.requests.is_empty() {
                return;
            }
            let Some(mut current) = self.current.take() else { return };
            let (mut outdated, mut must_wake) = (Vec::new(), false);
            for request in self.requests.take_all() {
                match request {
                    Request::Replace(mut other) => {
                        if other.attempt > current.attempt {
                            std::mem::swap(&mut *current, &mut other);
                        }
                        outdated.extend(other.task);
                        // They must follow the new task.
                        must_wake = true;
                    }
                    Request::SetTier(tier) => {
                        if let Some(task) = &current.task {
                            task.set_tier(tier);
                        }
                    }
                    Request::WakeWaiters => must_wake = true,
                }
            }
            self.current.store(Some(current));
            // Only now, since cancelling a task runs its destructors.
            drop(outdated);
            if must_wake {
                self.wake_waiters();
            }
        }
    }
}
