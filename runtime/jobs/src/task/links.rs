//! Which tasks a task awaits, and the inheritance of tiers along those links.

use std::sync::atomic::AtomicU32;
use std::sync::{Arc, Mutex, Weak};
use std::task::{Wake, Waker};

use super::wait::Blocked;
use super::{Runner, Task, queue};
use crate::protocol::task_state::{Note, Snapshot};
use crate::{Tier, lock};

/// What only some tasks need. A [`Note`] in the task's state says that a list is in use.
#[derive(Default)]
pub(crate) struct Links {
    /// The tasks that were pending in its last poll.
    awaited: Mutex<Vec<Task>>,
    /// Blocked threads that need this task, and may be able to run it or what it awaits.
    watchers: Mutex<Vec<Weak<Blocked>>>,
    /// Whoever will fulfil this promise, if they follow its tier.
    pub(super) producer: Mutex<Option<Waker>>,
    /// The bits of a fraction. It orders nothing.
    pub(super) progress: AtomicU32,
}

impl Task {
    pub(super) fn links(&self) -> &Links {
        self.links.get_or_init(Box::default)
    }

    /// Notes that this task needs `other`, which inherits its tier.
    pub(super) fn await_task(&self, other: &Self) {
        let mut awaited = lock(&self.links().awaited);
        // Finished tasks are let go whenever the list would grow, which keeps this amortised.
        let is_full = awaited.len() == awaited.capacity();
        let finished: Vec<_> = if is_full {
            awaited.extract_if(.., |task| task.is_done()).collect()
        } else {
            Vec::new()
        };
        let kept = awaited.len();
        awaited.reserve(if is_full { kept } else { 0 });
        awaited.push(other.clone());
        // Dropping a task may run its result's destructor, so not under the lock.
        drop(awaited);
        drop(finished);
        other.raise(self.state.note(Note::Awaits).tier());
    }

    pub(super) fn stop_awaiting(&self, other: &Self) {
        let _last = lock(&self.links().awaited).pop_if(|last| last.address() == other.address());
    }

    pub(super) fn forget_awaited(&self) {
        // Bound to a name, so that the tasks are dropped after the lock is released.
        let _awaited = std::mem::take(&mut *lock(&self.links().awaited));
    }

    /// Adds the unfinished tasks that this one awaits to `list`, the first one last.
    pub(super) fn list_awaited(&self, list: &mut impl Extend<Self>) {
        if let Some(links) = self.links.get() {
            let awaited = lock(&links.awaited);
            list.extend(awaited.iter().rev().filter(|task| !task.is_done()).cloned());
        }
    }

    /// Has `watcher` woken when the task is next queued or suspended. Returns its state now.
    pub(super) fn watch(&self, watcher: &Arc<Blocked>) -> Snapshot {
        let mut watchers = lock(&self.links().watchers);
        // Waits that have ended would otherwise pile up on a task that outlives them.
        watchers.retain(|known| known.strong_count() > 0 && known.as_ptr() != Arc::as_ptr(watcher));
        watchers.push(Arc::downgrade(watcher));
        drop(watchers);
        if matches!(self.runner, Runner::Promise) && !self.state.get().has(Note::Blocks) {
            self.tell_producer(self.state.note(Note::Blocks));
        }
        self.state.note(Note::Watched)
    }

    #[inline]
    pub(super) fn tell_watchers(&self, state: Snapshot) {
        if state.has(Note::Watched) {
            let watchers = std::mem::take(&mut *lock(&self.links().watchers));
            watchers.iter().filter_map(Weak::upgrade).for_each(Wake::wake);
        }
    }

    /// Lifts this task, and all that it awaits, to at least `tier`.
    pub(super) fn raise(&self, tier: Tier) {
        let mut rest = Vec::new();
        self.move_to(tier, |current| current < tier, &mut rest);
        while let Some(task) = rest.pop() {
            task.move_to(tier, |current| current < tier, &mut rest);
        }
    }

    /// Lowers only this task: what it awaits may be needed by others.
    pub(super) fn lower(&self, tier: Tier) {
        self.move_to(tier, |current| current > tier, &mut Vec::new());
    }

    fn move_to(&self, tier: Tier, movable: impl Fn(Tier) -> bool, awaited: &mut Vec<Self>) {
        let Some(before) = self.state.move_to(tier, movable) else { return };
        if before.has(Note::Awaits) {
            self.list_awaited(awaited);
        }
        match self.pool() {
            Some(_) if before.is_queued() => queue::push(self.clone(), tier),
            Some(pool) if before.is_running() && before.tier() == Tier::Background => {
                pool.gate.release()
            }
            Some(_) => {}
            None => self.tell_producer(before),
        }
    }
}
