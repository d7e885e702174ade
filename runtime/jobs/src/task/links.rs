//! Which tasks a task awaits, and the inheritance of tiers along those links.

use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Weak};
use std::task::{Wake, Waker};

use super::wait::Blocked;
use super::{Runner, Task, queue};
use crate::Tier;
use crate::protocol::list::List;
use crate::protocol::task_state::{Need, Note, Snapshot};

/// What only some tasks need. A [`Note`] in the task's state says that a list is in use.
#[derive(Default)]
pub(crate) struct Links {
    /// The tasks that were pending in its last poll.
    awaited: List<Task>,
    /// Blocked threads that need this task, and may be able to run it or what it awaits.
    watchers: List<Weak<Blocked>>,
    /// Whoever will fulfil this promise, if they follow its tier. Only the newest counts.
    pub(super) producer: List<Waker>,
    /// The bits of a fraction. It orders nothing.
    pub(super) progress: AtomicU32,
}

impl Task {
    pub(super) fn links(&self) -> &Links {
        self.links.get_or_init(Box::default)
    }

    /// Notes that this task needs `other`, which inherits its tier. Returns its own state.
    pub(super) fn await_task(&self, other: &Self) -> Snapshot {
        self.links().awaited.push_pruning(other.clone(), |task| !task.is_done());
        let state = self.state.note(Note::Awaits);
        other.raise(state.need());
        state
    }

    pub(super) fn stop_awaiting(&self, other: &Self) {
        self.links().awaited.retain(|task| task.address() != other.address() && !task.is_done());
    }

    pub(super) fn forget_awaited(&self) {
        self.links().awaited.clear(|_| ());
    }

    /// Adds the unfinished tasks that this one awaits to `list`, the first one last.
    pub(super) fn list_awaited(&self, list: &mut impl Extend<Self>) {
        if let Some(links) = self.links.get() {
            links.awaited.read(|awaited| list.extend(awaited.filter(|it| !it.is_done()).cloned()));
        }
    }

    /// Has `watcher` woken when the task is next queued, suspended or blocked. Returns its state now.
    pub(super) fn watch(&self, watcher: &Arc<Blocked>) -> Snapshot {
        let watchers = &self.links().watchers;
        // Waits that have ended would otherwise pile up on a task that outlives them.
        let is_other = |known: &Weak<_>| known.as_ptr() != Arc::as_ptr(watcher);
        watchers.retain(|known| known.strong_count() > 0 && is_other(known));
        watchers.push(Arc::downgrade(watcher));
        if matches!(self.runner, Runner::Promise) && !self.state.get().has(Note::Blocks) {
            self.tell_producer(self.state.note(Note::Blocks));
        }
        self.state.note(Note::Watched)
    }

    #[inline]
    pub(super) fn tell_watchers(&self, state: Snapshot) {
        if state.has(Note::Watched) {
            self.links().watchers.clear(|known| known.upgrade().into_iter().for_each(Wake::wake));
        }
    }

    /// Lifts this task, and all that it awaits, to at least `need`.
    pub(super) fn raise(&self, need: impl Into<Need>) {
        let (need, mut rest) = (need.into(), Vec::new());
        self.raise_one(need, &mut rest);
        while let Some(task) = rest.pop() {
            task.raise_one(need, &mut rest);
        }
    }

    fn raise_one(&self, need: Need, awaited: &mut Vec<Self>) {
        let Some(before) = self.state.raise(need) else { return };
        if before.has(Note::Awaits) {
            self.list_awaited(awaited);
        }
        self.follow_move(before, before.raised(need));
    }

    /// Lowers only this task: what it awaits may be needed by others.
    pub(super) fn lower(&self, tier: Tier) {
        if let Some(before) = self.state.lower(tier) {
            self.follow_move(before, before.in_tier(tier));
        }
    }

    fn follow_move(&self, before: Snapshot, after: Snapshot) {
        match self.pool() {
            Some(pool) if before.is_queued() => {
                if !pool.queue_for(before).is(pool.queue_for(after)) {
                    queue::push(self.clone(), after);
                }
            }
            // It may be held at a checkpoint that it can now pass.
            Some(pool) if before.is_running() && !before.is_frame_work() => pool.release_held(),
            Some(_) => {}
            None => self.tell_producer(before),
        }
    }
}
