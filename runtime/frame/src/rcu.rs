//! State that frames and background threads both change, with no lock.

use std::sync::Arc;

use arc_swap::ArcSwap;

/// A value that is changed by read-copy-update: a thread changes a copy, and swaps that in unless
/// another thread was first. A thread that loses its core in the middle holds up nobody.
///
/// Every update clones the value, so keep its collections small or persistent.
///
/// ```
/// let best = tactus_frame::Rcu::new(10);
/// let before = best.update(|best| std::mem::replace(best, 12));
/// assert_eq!((before, best.read(|&best| best)), (10, 12));
/// ```
#[derive(Debug, Default)]
pub struct Rcu<T>(ArcSwap<T>);

impl<T: Clone> Rcu<T> {
    /// Starts as `value`.
    pub fn new(value: T) -> Self {
        Self(ArcSwap::from_pointee(value))
    }

    /// Calls `look` with the value as it is now.
    pub fn read<R>(&self, look: impl FnOnce(&T) -> R) -> R {
        look(&self.0.load())
    }

    /// Makes `change` in one atomic step, and returns its result.
    ///
    /// It is called again whenever another update came first, so it must have no other effect.
    pub fn update<R>(&self, change: impl Fn(&mut T) -> R) -> R {
        let mut current = self.0.load();
        loop {
            let mut next = T::clone(&current);
            let result = change(&mut next);
            let found = self.0.compare_and_swap(&*current, Arc::new(next));
            if Arc::ptr_eq(&found, &current) {
                return result;
            }
            current = found;
        }
    }
}
