//! A stack that anyone pushes to and anyone empties, all at once.
//!
//! A push is one exchange, so a producer that is preempted blocks nobody. Nodes only ever leave
//! together, so there is no ABA problem.

use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::sync::AtomicPtr;

/// A value with the link that chains it in an [`Inbox`].
#[repr(C)]
pub(crate) struct Linked<T> {
    pub(crate) next: *mut Linked<T>,
    pub(crate) value: T,
}

/// It does not own its nodes: whoever takes them does.
pub(crate) struct Inbox<T>(AtomicPtr<Linked<T>>);

impl<T> Default for Inbox<T> {
    fn default() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }
}

impl<T> Inbox<T> {
    /// A hint.
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.load(Relaxed).is_null()
    }

    /// # Safety
    ///
    /// The caller gives up its exclusive access to `node`, which stays valid until it is taken.
    pub(crate) unsafe fn push(&self, node: NonNull<Linked<T>>) {
        // Release pairs with the swap in `take_chain`.
        let _ = self.0.fetch_update(Release, Relaxed, |head| {
            // SAFETY: the node is the caller's alone until the exchange succeeds.
            unsafe { (*node.as_ptr()).next = head };
            Some(node.as_ptr())
        });
    }

    /// Takes every node, as a chain from the newest.
    #[inline]
    pub(crate) fn take_chain(&self) -> *mut Linked<T> {
        // Acquire pairs with the exchange in `push`.
        if self.is_empty() { ptr::null_mut() } else { self.0.swap(ptr::null_mut(), Acquire) }
    }

    /// Takes every node, and yields them in the order of their pushes.
    pub(crate) fn take_all(&self) -> impl Iterator<Item = NonNull<Linked<T>>> {
        let (mut newest, mut oldest) = (self.take_chain(), ptr::null_mut());
        // SAFETY: pushed nodes are valid, and the swap made them this thread's alone.
        while let Some(node) = unsafe { newest.as_mut() } {
            let older = std::mem::replace(&mut node.next, oldest);
            (oldest, newest) = (newest, older);
        }
        std::iter::from_fn(move || {
            let node = NonNull::new(oldest)?;
            // SAFETY: as above. The link is read before the node is handed out.
            oldest = unsafe { node.as_ref() }.next;
            Some(node)
        })
    }
}
