//! A list that is shared with snapshots until it is first written.

use std::sync::Arc;

pub(super) struct Shared<T> {
    /// Whether `own` holds the present contents, and not just memory to reuse.
    is_own: bool,
    own: Vec<T>,
    committed: Option<Arc<Vec<T>>>,
}

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self { is_own: true, own: Vec::new(), committed: None }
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
            self.committed.iter().for_each(|committed| self.own.clone_from(committed));
            self.is_own = true;
        }
        &mut self.own
    }

    /// A list with the committed contents of this one.
    pub(super) fn share(&self) -> Self {
        Self { is_own: false, own: Vec::new(), committed: self.committed.clone() }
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
