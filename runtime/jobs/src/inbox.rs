//! A queue that threads of any priority can share.

use std::marker::PhantomData;
use std::ptr::{self, NonNull};

use crate::protocol::inbox::{self, Linked};

/// A queue that any thread adds to, and any thread empties. It has no lock, so a thread that loses
/// its core in the middle of a call holds up nobody. Each value takes one allocation.
///
/// ```
/// let inbox = tactus_jobs::Inbox::new();
/// inbox.push("first");
/// inbox.push("second");
/// assert_eq!(Vec::from_iter(inbox.take_all()), ["first", "second"]);
/// assert!(inbox.is_empty());
/// ```
pub struct Inbox<T>(inbox::Inbox<T>, PhantomData<*mut T>);

// SAFETY: it owns its values, and moves each to the one thread that takes it.
unsafe impl<T: Send> Send for Inbox<T> {}
// SAFETY: as above. It gives out no reference to a value.
unsafe impl<T: Send> Sync for Inbox<T> {}

impl<T> Default for Inbox<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Inbox<T> {
    /// An empty one.
    pub fn new() -> Self {
        Self(inbox::Inbox::default(), PhantomData)
    }

    /// Adds `value`. Whoever takes it sees what this thread wrote before.
    pub fn push(&self, value: T) {
        let node = Box::new(Linked { next: ptr::null_mut(), value });
        // SAFETY: the box is leaked, and `Taken` reclaims it.
        unsafe { self.0.push(NonNull::from(Box::leak(node))) };
    }

    /// Takes all the values that are there, the oldest first.
    #[inline]
    pub fn take_all(&self) -> impl Iterator<Item = T> {
        // SAFETY: the nodes are the boxes that `push` leaked, and each is taken once.
        Taken(self.0.take_all().map(|node| unsafe { Box::from_raw(node.as_ptr()) }.value))
    }

    /// Whether it is empty now. This orders no other memory.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<T> Drop for Inbox<T> {
    fn drop(&mut self) {
        drop(self.take_all());
    }
}

/// Drops the values that its user leaves.
struct Taken<I: Iterator>(I);

impl<I: Iterator> Iterator for Taken<I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        self.0.next()
    }
}

impl<I: Iterator> Drop for Taken<I> {
    #[inline]
    fn drop(&mut self) {
        self.0.by_ref().for_each(drop);
    }
}
