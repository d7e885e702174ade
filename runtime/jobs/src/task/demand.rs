//! How much a promise's result is wanted, for a device that queues its calls.

use std::task::Waker;

use super::Task;
use crate::Tier;
use crate::protocol::task_state::{Note, Snapshot};

/// Follows the tier and the cancellation of one [`Promise`](crate::Promise), whatever its type.
#[derive(Clone)]
pub struct Demand(pub(super) Task);

impl Demand {
    /// The tier of whoever needs the result.
    pub fn tier(&self) -> Tier {
        self.0.state.get().tier()
    }

    /// Whether it is raised above Background, or a thread is blocked on it.
    ///
    /// Such a call must not wait for other Background work, which may need that very thread.
    pub fn is_pressing(&self) -> bool {
        let state = self.0.state.get();
        state.tier() > Tier::Background || state.has(Note::Blocks)
    }

    /// Whether any thread is blocked on it.
    pub fn is_waited_for(&self) -> bool {
        let state = self.0.state.get();
        state.has(Note::Blocks) || state.has(Note::HoldsUpFrame)
    }

    /// Whether a thread outside the background is blocked on it. Until then, work that was only
    /// raised must leave the frame its cores.
    pub fn holds_up_frame(&self) -> bool {
        self.0.state.get().has(Note::HoldsUpFrame)
    }

    /// Whether the handle has been cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.0.state.get().is_cancelled()
    }

    /// Has `waker` woken at every later change of these, on the thread that makes it.
    /// It replaces any earlier waker.
    pub fn watch(&self, waker: Waker) {
        let producer = &self.0.links().producer;
        producer.clear(|_| ());
        producer.push(waker);
        // Either the caller's next read sees a change, or its maker sees this note.
        self.0.state.note(Note::Watched);
    }
}

impl Task {
    #[inline]
    pub(super) fn tell_producer(&self, before: Snapshot) {
        if before.has(Note::Watched) {
            self.links().producer.read(|wakers| wakers.take(1).for_each(Waker::wake_by_ref));
        }
    }
}
