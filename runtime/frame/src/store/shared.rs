//! A list that is shared with snapshots until it is first written.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use serde::Serialize;

use crate::world::hash_value;

pub(super) struct Shared<T> {
    /// Whether `own` holds the present contents, and not just memory to reuse.
    is_own: bool,
    own: Vec<T>,
    committed: Option<Arc<Vec<T>>>,
    /// Of the present contents, or zero if not known. Relaxed: whoever stores it stores the same.
    hash: AtomicU64,
}

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self { is_own: true, own: Vec::new(), committed: None, hash: AtomicU64::new(0) }
    }
}

impl<T> Shared<T> {
    #[inline]
    pub(super) fn get(&self) -> &[T] {
        match &self.committed {
            Some(committed) if !self.is_own => committed,
            _ => &self.own,
        }
    }

    #[inline]
    pub(super) fn get_mut(&mut self) -> &mut Vec<T>
    where
        T: Clone,
    {
        if !self.is_own {
            self.copy();
        }
        *self.hash.get_mut() = 0;
        &mut self.own
    }

    #[cold]
    fn copy(&mut self)
    where
        T: Clone,
    {
        self.committed.iter().for_each(|committed| self.own.clone_from(committed));
        self.is_own = true;
    }

    pub(super) fn hash(&self) -> postcard::Result<u64>
    where
        T: Serialize,
    {
        match self.hash.load(Relaxed) {
            0 => hash_value(self.get()).inspect(|&hash| self.hash.store(hash, Relaxed)),
            hash => Ok(hash),
        }
    }

    /// A list with the committed contents of this one.
    pub(super) fn share(&self) -> Self {
        Self { is_own: false, committed: self.committed.clone(), ..Self::default() }
    }

    /// Commits this list, and makes `published` share it.
    pub(super) fn publish(&mut self, published: &mut Self) {
        if std::mem::take(&mut self.is_own) {
            published.committed = None;
            // Unless a snapshot still holds the old contents, their memory is the next copy's.
            match self.committed.as_mut().and_then(Arc::get_mut) {
                Some(old) => std::mem::swap(old, &mut self.own),
                None => self.committed = Some(Arc::new(std::mem::take(&mut self.own))),
            }
        }
        if published.committed.as_ref().map(Arc::as_ptr) != self.committed.as_ref().map(Arc::as_ptr)
        {
            published.committed = self.committed.clone();
        }
    }
}
