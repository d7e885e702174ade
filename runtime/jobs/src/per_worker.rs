//! A value for each thread that needs one.

use std::cell::RefCell;

use crossbeam_utils::CachePadded;
use thread_local::ThreadLocal;

/// Scratch space or partial results that jobs use without a lock, and their caller then gathers.
///
/// ```
/// use tactus_jobs::{Jobs, PerWorker, for_each};
///
/// let mut found = PerWorker::<Vec<usize>>::new();
/// Jobs::new()?.enter(|| for_each(0..1000, |n| found.with(|list| list.extend((n % 7 == 0).then_some(n)))));
/// assert_eq!(found.iter_mut().map(|list| list.len()).sum::<usize>(), 143);
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// Which thread gets which item changes from run to run, and so does the order of the values.
pub struct PerWorker<T: Send>(ThreadLocal<Slot<T>>);

/// One thread's value, and another for each level at which its uses have nested.
#[derive(Default)]
struct Slot<T> {
    value: CachePadded<RefCell<T>>,
    nested: std::cell::OnceCell<Box<Slot<T>>>,
}

impl<T: Send + Default> Default for PerWorker<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Send + Default> PerWorker<T> {
    /// Each thread's value starts as the default, at its first use.
    pub fn new() -> Self {
        Self(ThreadLocal::new())
    }

    /// Calls `body` with this thread's value. A call nested inside it gets a value of its own.
    #[inline]
    pub fn with<R>(&self, body: impl FnOnce(&mut T) -> R) -> R {
        let mut slot = self.0.get_or_default();
        loop {
            match slot.value.try_borrow_mut() {
                Ok(mut value) => return body(&mut value),
                Err(_) => slot = slot.nested.get_or_init(Box::default),
            }
        }
    }

    /// Every value that has been used.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().flat_map(|first| {
            let mut next = Some(first);
            std::iter::from_fn(move || {
                let Slot { value, nested } = next.take()?;
                next = nested.get_mut().map(|slot| &mut **slot);
                Some(value.get_mut())
            })
        })
    }
}
