//! Moves the calling thread to its CPUs and priority, and back.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;

use crate::{Priority, Role, ThreadSpec, os, refusal};

thread_local! {
    /// The CPUs that this thread, or the one that started it, had before it was pinned.
    static UNPINNED: RefCell<Option<Vec<usize>>> = const { RefCell::new(None) };
    static PRIORITY: Cell<Priority> = const { Cell::new(Priority::Normal) };
    static IS_BACKGROUND: Cell<bool> = const { Cell::new(false) };
}

/// Whether the calling thread has the role [`Role::Background`], and so may be kept off its core.
#[inline]
pub fn is_background_thread() -> bool {
    IS_BACKGROUND.get()
}

/// The priority that the engine has given the calling thread.
pub(crate) fn priority() -> Priority {
    PRIORITY.get()
}

/// The CPUs that the calling thread would have if the engine had not pinned it, if it has.
pub(crate) fn unpinned_cpus() -> Option<Vec<usize>> {
    UNPINNED.with_borrow(Clone::clone)
}

/// Tells a new thread the [`unpinned_cpus`] of the thread whose pin it was born with.
pub(crate) fn inherit(unpinned: Option<Vec<usize>>) {
    UNPINNED.set(unpinned);
}

/// What the OS made of a spec.
#[derive(Debug)]
pub(crate) struct Granted {
    pub(crate) id: os::ThreadId,
    pub(crate) peer: os::gate::Peer,
    pub(crate) cpus: Vec<usize>,
    priority: Priority,
    refused: Vec<String>,
}

impl Granted {
    /// The thread's priority, and all that it has been refused.
    pub(crate) fn now(&self) -> (Priority, Option<String>) {
        let lost = self.priority == Priority::Realtime && os::lost_realtime(self.id);
        let loss = lost.then_some("realtime priority: taken back, as the thread never paused");
        let refused: Vec<_> = self.refused.iter().map(String::as_str).chain(loss).collect();
        let priority = if lost { Priority::Normal } else { self.priority };
        (priority, (!refused.is_empty()).then(|| refused.join("; ")))
    }
}

/// Gives a thread its CPUs and priority back when dropped, as far as the OS allows.
#[must_use]
#[derive(Debug)]
pub struct Placement {
    cpus: Option<Vec<usize>>,
    unpinned: Option<Vec<usize>>,
    priority: Option<Priority>,
    was_background: bool,
    kept: bool,
    on_this_thread: PhantomData<*const ()>,
}

impl Placement {
    pub(crate) fn apply(spec: &ThreadSpec) -> (Self, Granted) {
        let (before, unpinned) = (os::affinity().ok(), unpinned_cpus());
        let mut refused = Vec::new();
        let wanted = spec.cpus.as_ref().or(unpinned.as_ref());
        if let Some(cpus) = wanted {
            match os::set_affinity(cpus) {
                Ok(()) => UNPINNED.set(unpinned.clone().or_else(|| before.clone())),
                Err(cause) => refused.push(refusal::of_pin(spec, cpus, &cause)),
            }
        }
        let (cpus, restored_cpus) = (os::affinity().unwrap_or_default(), wanted.and(before));
        // It moves there at once, and an OS leaves a thread where it is until it has a reason.
        if spec.home.as_ref().is_some_and(|home| os::set_affinity(home).is_ok()) {
            // This fails only if all of those CPUs have gone since.
            let _ = os::set_affinity(&cpus);
        }
        let (priority, outcome) = os::set_priority(spec.priority);
        if let Err(cause) = outcome {
            refused.push(refusal::of_priority(spec, priority, &cause));
        }
        let placement = Self {
            cpus: restored_cpus,
            unpinned,
            priority: Some(PRIORITY.replace(priority)).filter(|&earlier| earlier != priority),
            was_background: IS_BACKGROUND.replace(spec.role == Role::Background),
            kept: false,
            on_this_thread: PhantomData,
        };
        let peer = os::gate::Peer { process: std::process::id(), thread: os::gate::own_thread() };
        (placement, Granted { id: os::thread_id(), peer, cpus, priority, refused })
    }

    /// Leaves the thread where it is for good.
    pub fn keep(mut self) {
        self.kept = true;
    }
}

impl Drop for Placement {
    fn drop(&mut self) {
        if self.kept {
            return;
        }
        if let Some(cpus) = &self.cpus {
            // This fails only if all of those CPUs have gone since.
            let _ = os::set_affinity(cpus);
        }
        UNPINNED.set(self.unpinned.take());
        IS_BACKGROUND.set(self.was_background);
        if let Some(priority) = self.priority {
            PRIORITY.set(os::set_priority(priority).0);
        }
    }
}
