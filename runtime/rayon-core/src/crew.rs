//! The threads that rayon's work may use.

use std::cell::Cell;

thread_local! {
    static CURRENT: Cell<Option<Crew>> = const { Cell::new(None) };
}

/// Asks for one more run of a scope's job. It returns without running it.
pub type Offer<'a> = &'a (dyn Fn() + Sync);

/// Runs borrowed work, on other threads where it can. Panics reach the caller.
pub trait Scheduler: Sync {
    /// Calls `first` on this thread and `second` on any, once each.
    fn join(&self, first: &mut dyn FnMut(), second: &mut (dyn FnMut() + Send));

    /// Calls `body` once on this thread, and `job` on any thread once for each offer made.
    ///
    /// This thread runs `job` only after `body` has returned: a job may wait for `body`.
    fn scope(&self, body: &mut dyn FnMut(Offer), job: &(dyn Fn(Offer) + Sync));
}

/// A scheduler, and how many of its threads to divide work among.
#[derive(Clone, Copy)]
pub struct Crew {
    /// Where work is offered.
    pub scheduler: &'static dyn Scheduler,
    /// It affects only speed if fewer turn up. With one, nothing is offered.
    pub threads: usize,
}

impl Crew {
    /// Calls `body`, whose rayon calls use this crew on whichever thread they end up.
    pub fn enter<R>(self, body: impl FnOnce() -> R) -> R {
        let _restore = Restore(CURRENT.replace((self.threads > 1).then_some(self)));
        body()
    }

    /// `None` if the calling thread works alone.
    #[inline]
    pub(crate) fn current() -> Option<Self> {
        CURRENT.get()
    }
}

/// Puts back the outer crew, on return or on a panic.
struct Restore(Option<Crew>);

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        CURRENT.set(self.0);
    }
}

/// How many threads to divide work among.
#[inline]
pub fn current_num_threads() -> usize {
    Crew::current().map_or(1, |crew| crew.threads)
}

/// A number that no other living thread has.
#[inline]
pub(crate) fn thread_mark() -> usize {
    CURRENT.with(|slot| std::ptr::from_ref(slot).addr())
}
