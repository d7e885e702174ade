//! A list that any thread adds to, reads or cuts down, and that no thread can hold.
//!
//! Nodes never change once they are linked, and only the head is ever exchanged. Removing values
//! replaces the whole chain. A chain that is unlinked is freed by a thread that finds itself the only
//! *visitor*: earlier visitors have left, and later ones see the new head. Otherwise it is retired,
//! for the last visitor to free.

use std::marker::PhantomData;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::inbox::{Inbox, Linked};
use super::sync::{AtomicPtr, AtomicU32};

/// In `visitors`: there may be retired chains.
const DIRTY: u32 = 1;
const VISITOR: u32 = 2;
/// A list this short is not worth pruning.
const SHORT: u32 = 8;

type Chain<T> = *mut Linked<T>;

pub(crate) struct List<T> {
    head: AtomicPtr<Linked<T>>,
    retired: Inbox<Chain<T>>,
    visitors: AtomicU32,
    /// A hint: how many more values make it due for pruning.
    room: AtomicU32,
    values: PhantomData<*mut T>,
}

// SAFETY: it owns its values.
unsafe impl<T: Send> Send for List<T> {}
// SAFETY: threads share its values, and any of them may drop one.
unsafe impl<T: Send + Sync> Sync for List<T> {}

impl<T> Default for List<T> {
    fn default() -> Self {
        let (head, retired, visitors, values) = Default::default();
        Self { head, retired, visitors, room: AtomicU32::new(SHORT), values }
    }
}

impl<T> List<T> {
    pub(crate) fn push(&self, value: T) {
        let node = link(value, ptr::null_mut());
        // Pairs with the loads and the swap of `head`.
        let _ = self.head.fetch_update(Release, Relaxed, |head| {
            // SAFETY: the node is this thread's alone until the exchange succeeds.
            unsafe { (*node).next = head };
            Some(node)
        });
    }

    /// Calls `read` with the values, the newest first.
    pub(crate) fn read<R>(&self, read: impl FnOnce(&mut dyn Iterator<Item = &T>) -> R) -> R {
        let visit = Visit::of(self);
        read(&mut visit.nodes(visit.head()).map(|node| &node.value))
    }

    /// Empties the list, and calls `each` with the values that it had.
    pub(crate) fn clear(&self, each: impl FnMut(&T)) {
        if self.head.load(Relaxed).is_null() {
            return;
        }
        let mut visit = Visit::of(self);
        // Pairs with the exchanges that link nodes.
        visit.unlinked = self.head.swap(ptr::null_mut(), Acquire);
        self.room.store(SHORT, Relaxed);
        visit.nodes(visit.unlinked).map(|node| &node.value).for_each(each);
    }
}

impl<T: Clone> List<T> {
    /// As [`push`](Self::push), and drops the values that are not `live` whenever the list has doubled.
    pub(crate) fn push_pruning(&self, value: T, live: impl Fn(&T) -> bool) {
        if self.room.fetch_sub(1, Relaxed) == 0 {
            self.retain(live);
        }
        self.push(value);
    }

    /// Keeps the values that are `live`, in their order.
    pub(crate) fn retain(&self, live: impl Fn(&T) -> bool) {
        let mut visit = Visit::of(self);
        // `kept` has the values, the oldest first, of the chain `copied`.
        let (mut kept, mut copied) = (Owned(ptr::null_mut()), ptr::null_mut());
        loop {
            let head = visit.head();
            let is_new = |node: &&Linked<T>| !ptr::eq(*node, copied);
            let newer: Vec<_> = visit.nodes(head).take_while(is_new).collect();
            if newer.last().map_or(head, |oldest| oldest.next) != copied {
                // Another thread has replaced the chain.
                kept = Owned(ptr::null_mut());
            }
            for node in newer.into_iter().rev().filter(|node| live(&node.value)) {
                kept.0 = link(node.value.clone(), kept.0);
            }
            copied = head;
            // Pairs with the loads and the swap of `head`.
            if self.head.compare_exchange(head, kept.0, Release, Relaxed).is_ok() {
                break;
            }
        }
        visit.unlinked = copied;
        let len = visit.nodes(std::mem::replace(&mut kept.0, ptr::null_mut())).count();
        self.room.store(u32::try_from(len).unwrap_or(u32::MAX).max(SHORT), Relaxed);
    }
}

impl<T> Drop for List<T> {
    fn drop(&mut self) {
        drop(Owned(self.head.load(Relaxed)));
    }
}

fn link<T>(value: T, next: Chain<T>) -> Chain<T> {
    Box::into_raw(Box::new(Linked { next, value }))
}

/// A chain that no other thread can reach.
struct Owned<T>(Chain<T>);

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        while !self.0.is_null() {
            // SAFETY: `link` made the node, and it is this thread's alone.
            self.0 = unsafe { Box::from_raw(self.0) }.next;
        }
    }
}

/// While it lasts, no chain is freed that was linked at any time during it.
struct Visit<'a, T> {
    list: &'a List<T>,
    /// What this thread has unlinked.
    unlinked: Chain<T>,
}

impl<'a, T> Visit<'a, T> {
    fn of(list: &'a List<T>) -> Self {
        // Pairs with the release in `dispose`: a chain that was freed is no longer at the head.
        list.visitors.fetch_add(VISITOR, Acquire);
        Self { list, unlinked: ptr::null_mut() }
    }

    fn head(&self) -> Chain<T> {
        // Pairs with the exchanges that link nodes.
        self.list.head.load(Acquire)
    }

    /// `chain` was linked at some time during this visit.
    fn nodes(&self, chain: Chain<T>) -> impl Iterator<Item = &Linked<T>> {
        // SAFETY: the visit keeps the chain's nodes alive, and they do not change.
        let node = |chain: Chain<T>| unsafe { chain.as_ref() };
        std::iter::successors(node(chain), move |previous| node(previous.next))
    }

    /// Frees a chain that is unlinked, or retires it.
    fn dispose(&self, chain: Chain<T>) {
        // Acquires the reads of those who have left, and releases the unlinking to those who come.
        if self.list.visitors.fetch_add(0, AcqRel) & !DIRTY == VISITOR {
            return drop(Owned(chain));
        }
        let entry = NonNull::new(link(chain, ptr::null_mut())).expect("a box is not null");
        // SAFETY: the box is leaked, and the last visitor reclaims it.
        unsafe { self.list.retired.push(entry) };
        // The release with which this thread leaves orders the push before the flag is acted on.
        self.list.visitors.fetch_or(DIRTY, Relaxed);
    }
}

impl<T> Drop for Visit<'_, T> {
    fn drop(&mut self) {
        if !self.unlinked.is_null() {
            self.dispose(self.unlinked);
        }
        let leave = |all| Some(if all == VISITOR | DIRTY { VISITOR } else { all - VISITOR });
        // Releases this thread's reads and retired chains. The last visitor acquires them, and stays.
        while self.list.visitors.fetch_update(AcqRel, Relaxed, leave) == Ok(VISITOR | DIRTY) {
            for entry in self.list.retired.take_all() {
                // SAFETY: `dispose` leaked the box, and each is taken once.
                self.dispose(unsafe { Box::from_raw(entry.as_ptr()) }.value);
            }
        }
    }
}
