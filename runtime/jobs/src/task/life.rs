//! Runs, wakes, finishes and cancels a task.

use std::cell::Cell;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::record::Runner;
use super::{Task, TaskError, contain, inline, queue};
use crate::pool::{Context, OnExit, Pool};
use crate::protocol::task_state::{Need, Note, Snapshot};
use crate::{Tier, current};

thread_local! {
    static RUNNING: Cell<*const Task> = const { Cell::new(ptr::null()) };
}

impl Task {
    /// Calls `body` with the task that this thread is polling, if any.
    #[inline]
    pub(crate) fn with_running<R>(body: impl FnOnce(Option<&Self>) -> R) -> R {
        // SAFETY: the pointer is set only while `poll` runs further up this thread's stack.
        body(unsafe { RUNNING.get().as_ref() })
    }

    pub(super) fn pool(&self) -> Option<&Pool> {
        match &self.runner {
            Runner::Pool(pool, _) => Some(pool),
            Runner::Waker | Runner::Promise => None,
        }
    }

    #[inline]
    pub(super) fn is_done(&self) -> bool {
        self.state.get().is_done()
    }

    /// Whether a job on any thread can block on it, and be sure to wake.
    pub(super) fn is_sure_to_end(&self) -> bool {
        (self.has_known_producer && !self.runner.is_bound()) || self.is_done()
    }

    /// Whether a job on this thread can.
    #[inline]
    pub(super) fn is_sure_to_end_here(&self) -> bool {
        match &self.runner {
            Runner::Pool(pool, Some(thread)) if pool.is_current(*thread) => self.has_known_producer,
            _ => self.is_sure_to_end(),
        }
    }

    /// Polls the task once, raised to `need`, if it is queued in a state that is `wanted`.
    #[inline]
    pub(super) fn try_run(&self, need: Need, wanted: impl Fn(Snapshot) -> bool) -> bool {
        let claim = self.state.claim(need, |state| state.is_queued() && wanted(state));
        claim.map(|before| self.run_claimed(before, before.tier().max(need.tier))).is_some()
    }

    fn run_claimed(&self, state: Snapshot, tier: Tier) {
        if state.has(Note::Awaits) && !matches!(self.runner, Runner::Waker) {
            self.forget_awaited();
        }
        let polled = if state.is_cancelled() {
            Err(TaskError::Cancelled(self.label))
        } else {
            self.poll(tier)
        };
        match polled {
            Ok(true) => self.finish(),
            // SAFETY: this thread has the claim.
            Err(error) => unsafe { self.fail(error) },
            Ok(false) => {
                let before = self.state.suspend();
                if before.must_run_again() {
                    self.clone().schedule();
                }
                self.tell_watchers(before);
            }
        }
    }

    fn poll(&self, tier: Tier) -> Result<bool, TaskError> {
        let _restore = OnExit(|outer| RUNNING.set(outer), RUNNING.replace(self));
        // SAFETY: only `run_claimed` calls this, and it finishes a task that has stored a result.
        let poll = || TaskError::catch(&self.label, || unsafe { self.poll_future() });
        current::as_task(self, tier, || {
            Context::with(|cx| match cx {
                Some(cx) => cx.in_tier(tier, poll),
                None => poll(),
            })
        })
    }

    /// Has a task that was just marked as queued run.
    #[inline]
    pub(super) fn schedule(self) {
        match self.runner {
            Runner::Pool(..) => {
                tactus_profiler::span::ready(self.id());
                // Whoever moves it after this queues it again.
                let state = self.state.get();
                queue::push(self, state);
            }
            Runner::Waker => inline::defer(inline::Step::Run(self)),
            Runner::Promise => unreachable!("a promise has no waker"),
        }
    }

    pub(super) fn wake(&self) {
        let before = self.state.wake();
        if before.is_waiting() {
            self.clone().schedule();
            self.tell_watchers(before);
        }
    }

    /// Publishes the result that the claimant has stored.
    #[inline]
    pub(super) fn finish(&self) {
        let before = self.state.finish();
        if before.has(Note::Awaits) {
            self.forget_awaited();
        }
        if before.has(Note::Held) {
            contain(|| self.holder.wake());
            self.drop_if_orphaned();
        }
    }

    /// Has the result dropped as soon as there is one. Links, queues and watchdogs can keep the
    /// record for much longer, and must not put off a destructor that others may be waiting for.
    ///
    /// Only for the handle, as its last act.
    pub(super) fn orphan(&self) {
        // Pairs with the swap in `drop_if_orphaned`.
        self.orphaned.store(true, Release);
        // Either this sees the task done, or whoever finishes it sees the note, and so the flag.
        if self.is_done() || self.state.note(Note::Held).is_done() {
            self.drop_if_orphaned();
        }
    }

    /// Only for a task that is done.
    #[inline]
    fn drop_if_orphaned(&self) {
        // The swap pairs with the store in `orphan`.
        if self.orphaned.load(Relaxed) && self.orphaned.swap(false, Acquire) {
            // SAFETY: rule 2: the task is done, and this thread cleared the flag.
            unsafe { self.clear(None) };
        }
    }

    /// # Safety
    ///
    /// The caller has claimed the task.
    pub(super) unsafe fn fail(&self, error: TaskError) {
        // SAFETY: the caller's promise.
        unsafe { self.clear(Some(error)) };
        self.finish();
    }

    pub(super) fn cancel(&self) {
        let before = self.state.cancel();
        if before.is_waiting() || before.is_queued() {
            // SAFETY: cancelling a task in those states claims it.
            unsafe { self.fail(TaskError::Cancelled(self.label)) };
            self.tell_producer(before);
        } else if let Some(pool) = self.pool().filter(|_| before.is_running()) {
            pool.release_held();
        }
    }
}
