//! The record of one call that waits for borrowed work.
//!
//! Records belong to a seat, live as long as the pool, and are reused as a stack. So a thread may
//! read any record's atomics at any time, and only a claim makes what it read trustworthy.
//!
//! Who may touch what:
//! 1. The owner writes the header and `work` in [`Fork::run`], before it offers any item.
//! 2. A thread holds a *claim* from taking an item until it hands that unit to the latch. While
//!    any claim is held the owner is still waiting, so `work` and all its ancestors are alive.
//! 3. `work` is read only under a claim.
//! 4. The entries that a thread pushes belong to its current group, and it leaves that group only
//!    when they are gone. So all entries above a group's mark are that group's.

use std::any::Any;
use std::cell::UnsafeCell;
use std::panic::{self, AssertUnwindSafe};
use std::ptr::{self, NonNull};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU8, AtomicU32};

use tactus_profiler::Label;
use tactus_profiler::span::{self, Kind};

use super::SlotInbox;
use crate::loops::Posting;
use crate::pool::Context;
use crate::protocol::latch::Latch;
use crate::{Inbox, Tier, current};

/// What the items of a group mean.
pub(crate) trait Work: Sync {
    /// The line that asked for it.
    fn label(&self) -> &Label;

    /// What kind of fork the profiler shows, and the number that goes with that kind.
    fn profile(&self) -> (Kind, u32);

    /// Whether there may be many items, each too small to be worth stealing.
    fn may_be_tiny(&self) -> bool {
        false
    }

    /// Does one item, first adding the units that it stands for to `cx.credit`.
    ///
    /// # Safety
    ///
    /// `item` was offered for this work, the caller has claimed it, and this is its only run.
    unsafe fn run(&self, cx: &Context, item: usize);
}

/// The header is relaxed: offering an item releases it, and claiming one acquires it.
#[derive(Default)]
#[repr(C, align(128))]
pub(crate) struct Group {
    pub(crate) latch: Latch,
    work: UnsafeCell<Option<NonNull<dyn Work>>>,
    /// The label of the job that the owner is running, or null.
    job: AtomicPtr<Label>,
    parent: AtomicPtr<Group>,
    depth: AtomicU32,
    tier: AtomicU8,
    failed: AtomicBool,
    pub(crate) posting: Posting,
    /// Jobs spawned by threads whose current group was another, and so could not push them.
    pub(super) strays: SlotInbox,
    /// The first panic, if `failed`.
    panic: Inbox<Box<dyn Any + Send>>,
    /// The record for a group that the same thread opens inside this one.
    inner: OnceLock<Box<Group>>,
}

// SAFETY: only `work` is not `Send` and `Sync`. It points to a `Sync` value, under rules 1 to 3.
unsafe impl Send for Group {}
// SAFETY: as above.
unsafe impl Sync for Group {}

impl Group {
    #[inline]
    pub(crate) fn tier(&self) -> Tier {
        Tier::from_bits(self.tier.load(Relaxed))
    }

    /// The owner's [`current::job`].
    #[inline]
    pub(crate) fn job(&self) -> *const Label {
        self.job.load(Relaxed)
    }

    /// Whether an item has panicked. The latch orders this for the owner; for others it is a hint.
    #[inline]
    pub(crate) fn has_failed(&self) -> bool {
        self.failed.load(Relaxed)
    }

    #[inline]
    pub(crate) fn address(&self) -> usize {
        ptr::from_ref(self).expose_provenance()
    }

    /// Tells the record from the pool's others, in a trace.
    pub(super) fn id(&self) -> u64 {
        ((self.address() / align_of::<Self>()) as u32).into()
    }

    /// This group and those that wait for it. Bounded, as stale links may form a ring.
    pub(crate) fn lineage(&self, down_to_depth: u32) -> impl Iterator<Item = &Self> {
        // SAFETY: a parent is null or a record of the same pool, which frees them all together.
        let parents = std::iter::successors(Some(self), |group| unsafe {
            group.parent.load(Acquire).as_ref()
        });
        parents.take(self.depth.load(Relaxed).saturating_sub(down_to_depth) as usize + 1)
    }

    /// Whether `ancestor` cannot finish before this group does.
    #[inline]
    pub(crate) fn is_within(&self, ancestor: &Self) -> bool {
        self.lineage(ancestor.depth.load(Relaxed)).any(|group| ptr::eq(group, ancestor))
    }

    /// # Safety
    ///
    /// The caller holds a claim, and drops the reference before it gives the claim up.
    #[inline]
    pub(super) unsafe fn work(&self) -> &dyn Work {
        // SAFETY: rule 3: the owner wrote this before the claim, and cannot write again yet.
        let work = unsafe { *self.work.get() };
        // SAFETY: rule 2.
        unsafe { work.expect("a group with items has work").as_ref() }
    }

    /// Runs a claimed item, and keeps its panic for the owner.
    ///
    /// # Safety
    ///
    /// As for [`Work::run`]; and this is `cx`'s current group.
    #[inline]
    pub(crate) unsafe fn execute(&self, cx: &Context, item: usize) {
        // SAFETY: the caller's claim becomes credit, which is not handed over during the call.
        let work = unsafe { self.work() };
        // SAFETY: the caller's promise.
        self.catch(|| unsafe { work.run(cx, item) });
    }

    #[inline]
    fn catch<R>(&self, body: impl FnOnce() -> R) -> Option<R> {
        panic::catch_unwind(AssertUnwindSafe(body)).map_err(|payload| self.fail(payload)).ok()
    }

    #[cold]
    fn fail(&self, payload: Box<dyn Any + Send>) {
        if self.failed.swap(true, Relaxed) {
            crate::task::discard(payload);
        } else {
            self.panic.push(payload);
        }
    }
}

impl Drop for Group {
    /// Frees the inner records in a loop: there is one for each level of the deepest nesting.
    fn drop(&mut self) {
        let mut next = self.inner.take();
        while let Some(mut group) = next {
            next = group.inner.take();
        }
    }
}

/// A group that the calling thread has opened and must wait for.
pub(crate) struct Fork<'a, 'p> {
    cx: &'a Context<'p>,
    pub(crate) group: &'p Group,
    work: &'a dyn Work,
}

impl<'a, 'p> Fork<'a, 'p> {
    /// Picks the record for a group. Nothing happens until [`run`](Self::run), which must come
    /// before the thread opens any other group.
    #[inline]
    pub(crate) fn new(cx: &'a Context<'p>, work: &'a dyn Work) -> Self {
        Self { cx, group: cx.next_group.get().get_or_init(Box::default), work }
    }

    /// Calls `offer` inside the group, helps until `units` and all that were added are finished,
    /// and then resumes the first panic, if there was one.
    #[inline]
    pub(crate) fn run<R>(self, units: usize, offer: impl FnOnce() -> R) -> R {
        let Self { cx, group, work } = self;
        let _zone = span::open(|| {
            let (kind, number) = work.profile();
            work.label().span(kind).detail(group.id() | u64::from(number) << 32).fleeting(true)
        });
        let parent = cx.group.replace(Some(group));
        let outer = (cx.credit.replace(0), cx.next_group.replace(&group.inner));
        group.latch.reset(units);
        let parent_pointer = parent.map_or(ptr::null(), ptr::from_ref).cast_mut();
        // Pairs with the load in `lineage`, which may be made without a claim.
        group.parent.store(parent_pointer, Release);
        group.depth.store(parent.map_or(0, |parent| parent.depth.load(Relaxed) + 1), Relaxed);
        group.job.store(current::job().cast_mut(), Relaxed);
        group.tier.store(cx.tier() as u8, Relaxed);
        // SAFETY: only the lifetime changes, and by rule 2 nobody uses `work` after the wait.
        let work = unsafe { std::mem::transmute::<&dyn Work, NonNull<dyn Work>>(work) };
        // SAFETY: rule 1: the record's previous use has ended, and no item is offered yet.
        unsafe { *group.work.get() = Some(work) };

        let mark = cx.deque().mark();
        let result = group.catch(offer);
        cx.wait(group, mark);

        cx.group.set(parent);
        cx.credit.set(outer.0);
        cx.next_group.set(outer.1);
        if group.has_failed() {
            group.failed.store(false, Relaxed);
            let payload = group.panic.take_all().next();
            panic::resume_unwind(payload.expect("a failed group keeps its panic"));
        }
        result.expect("`offer` returned, since the group did not fail")
    }
}
