//! An event and a wait group: two common ways to use a [`Counter`] by hand.

use super::{Counter, Handle};

/// A flag that tasks await and outside threads wait on. Clones share it.
#[derive(Clone)]
pub struct Event(Counter);

impl Event {
    /// An event that is not set, called `name` in errors and in the watchdog's reports.
    #[track_caller]
    pub fn new(name: &'static str) -> Self {
        let event = Self(Counter::new(name));
        event.reset();
        event
    }

    /// Releases all who wait, now and until a [`reset`](Self::reset).
    pub fn set(&self) {
        self.0.take_away(1);
    }

    /// Makes later waits wait again. Those that a `set` has released stay released.
    pub fn reset(&self) {
        self.0.hold_open();
    }

    /// Whether it is set now.
    pub fn is_set(&self) -> bool {
        self.0.count() == 0
    }

    /// A handle that is done once the event is set, and fails if every clone is dropped first.
    pub fn handle(&self) -> Handle<()> {
        self.0.fence()
    }
}

/// Waits for any number of [`Member`]s to be dropped. Clones share it.
#[derive(Clone)]
pub struct WaitGroup(Counter);

/// Keeps a [`WaitGroup`] waiting until it is dropped.
#[must_use = "a member leaves its group when it is dropped"]
pub struct Member(Counter);

impl WaitGroup {
    /// An empty group, called `name` in errors and in the watchdog's reports.
    #[track_caller]
    pub fn new(name: &'static str) -> Self {
        Self(Counter::new(name))
    }

    /// Adds a member.
    pub fn join(&self) -> Member {
        self.0.raise(1);
        Member(self.0.clone())
    }

    /// A handle that is done when the group is next empty, which may be now.
    pub fn handle(&self) -> Handle<()> {
        self.0.fence()
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        self.0.lower(1);
    }
}
