//! Any number of jobs that borrow from their caller.

use std::marker::PhantomData;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use tactus_profiler::Label;
use tactus_profiler::span::Kind;

use super::{Fork, Group, Work, slot};
use crate::current;
use crate::pool::{Context, Pool};

/// Units that a spawner adds to the latch at once, so that most spawns touch nothing shared.
const UNITS_PAID_AHEAD: usize = 1024;

/// Spawns jobs that may borrow anything which outlives the call to [`scope`].
pub struct Scope<'scope, 'env: 'scope> {
    group: NonNull<Group>,
    pool: *const Pool,
    /// Both lifetimes are invariant, so that neither can shrink to admit a shorter borrow.
    lifetimes: PhantomData<(&'scope mut &'scope (), &'env mut &'env ())>,
}

// SAFETY: `pool` is only compared, and `Group` is `Sync`.
unsafe impl Sync for Scope<'_, '_> {}

/// Calls `body` with a [`Scope`], and returns when every job spawned on it has finished.
///
/// ```
/// let mut squares = [0; 8];
/// tactus_jobs::Jobs::new()?.enter(|| {
///     tactus_jobs::scope(|scope| {
///         for (n, square) in squares.iter_mut().enumerate() {
///             scope.spawn(move || *square = n * n);
///         }
///     })
/// });
/// assert_eq!(squares[7], 49);
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Panics
///
/// If `body` or a job does, after all the other jobs have run.
#[track_caller]
pub fn scope<'env, R>(body: impl for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> R) -> R {
    let work = Spawned(Label::new("scope"));
    Context::with_any(|cx| {
        let fork = Fork::new(cx, &work);
        let (group, pool) = (NonNull::from(fork.group), Arc::as_ptr(cx.pool));
        let scope = Scope { group, pool, lifetimes: PhantomData };
        fork.run(0, || body(&scope))
    })
}

impl<'scope> Scope<'scope, '_> {
    /// Runs `job` on some thread before the scope ends. Jobs may spawn more jobs.
    #[inline]
    pub fn spawn(&'scope self, job: impl FnOnce() + Send + 'scope) {
        // SAFETY: the record belongs to the pool in which `scope` is still running.
        let group = unsafe { self.group.as_ref() };
        Context::with(|cx| {
            let cx = cx.filter(|cx| Arc::as_ptr(cx.pool) == self.pool);
            let slot = slot::fill(cx, job);
            match cx.filter(|cx| cx.is_directly_in(group)) {
                Some(cx) => {
                    // One unit stays back: it may be the claim of the job that is spawning.
                    if cx.credit.get() <= 1 {
                        group.latch.add(UNITS_PAID_AHEAD);
                        cx.earn(UNITS_PAID_AHEAD);
                    }
                    cx.credit.set(cx.credit.get() - 1);
                    cx.offer(group, slot.as_ptr().expose_provenance());
                    cx.call_for_help(group);
                }
                None => {
                    // Only the scope's body and jobs can reach this, and whoever runs the one
                    // that did collects the strays when it ends.
                    group.latch.add(1);
                    // SAFETY: the slot is new, and stays valid until its job runs.
                    unsafe { group.strays.push(slot) };
                }
            }
        });
    }

    /// As [`spawn`](Self::spawn), with a zone called `name` in the profiler.
    #[track_caller]
    #[inline]
    pub fn spawn_named(&'scope self, name: &'static str, job: impl FnOnce() + Send + 'scope) {
        let label = Label::new(name);
        self.spawn(move || current::as_job(&label, job));
    }
}

impl Context<'_> {
    /// Whether what this thread pushes now lands above `group`'s mark, and no other group's.
    #[inline]
    fn is_directly_in(&self, group: &Group) -> bool {
        self.group.get().is_some_and(|current| ptr::eq(current, group))
            && self.tier() == group.tier()
    }
}

/// A group whose items are the addresses of slots.
struct Spawned(Label);

impl Work for Spawned {
    fn label(&self) -> &Label {
        &self.0
    }

    fn profile(&self) -> (Kind, u32) {
        (Kind::Scope, 0)
    }

    fn may_be_tiny(&self) -> bool {
        true
    }

    #[inline]
    unsafe fn run(&self, cx: &Context, item: usize) {
        cx.earn(1);
        let slot = NonNull::new(ptr::with_exposed_provenance_mut(item)).expect("a slot's address");
        // SAFETY: `spawn` filled the slot, the scope is still waiting, and an item runs once.
        unsafe { slot::run(slot, cx) };
    }
}
