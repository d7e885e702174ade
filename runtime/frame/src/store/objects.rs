//! Reading objects, from a store or from a snapshot of one.

use std::ops::Deref;
use std::sync::Arc;

use tactus_jobs::for_each;

use super::page::PAGE_SLOTS;
use super::{Id, Page};

/// A loop over fewer pages than this also shares out the objects within each.
pub(super) const FEW_PAGES: usize = 32;

/// Objects behind generational ids. A [`Store`](crate::Store) and a [`Snapshot`] both read as this.
pub struct Objects<T> {
    pub(super) pages: Vec<Page<T>>,
    pub(super) len: usize,
}

impl<T> Default for Objects<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), len: 0 }
    }
}

impl<T> Objects<T> {
    /// How many objects there are.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The object that `id` names, unless it has been removed.
    #[inline]
    pub fn get(&self, id: Id<T>) -> Option<&T> {
        let page = self.pages.get(id.index() / PAGE_SLOTS)?;
        page.values().get(page.find(id)?)
    }

    /// The object with this [index](Id::index), if there is one.
    #[inline]
    pub fn at(&self, index: usize) -> Option<(Id<T>, &T)> {
        self.pages.get(index / PAGE_SLOTS)?.at(index % PAGE_SLOTS)
    }

    /// Each object with its id, in the order of their indices.
    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        self.pages.iter().flat_map(Page::iter)
    }

    /// Each object, in the same order.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.pages.iter().flat_map(Page::values)
    }

    /// Each object with the one of the same [index](Id::index) in `others`, where there are both.
    ///
    /// Stores that insert and remove together keep the same indices, and so act as components.
    pub fn zip<'a, U>(&'a self, others: &'a Objects<U>) -> impl Iterator<Item = (&'a T, &'a U)> {
        self.pages.iter().zip(&others.pages).flat_map(|(own, other)| own.zip(other))
    }

    /// The objects in runs that suit a parallel loop, a reduction or an extraction.
    pub fn pages(&self) -> &[Page<T>] {
        &self.pages
    }

    /// Calls `body` with each object and its id, in parallel.
    #[track_caller]
    pub fn par_visit(&self, body: impl Fn(Id<T>, &T) + Sync)
    where
        T: Send + Sync,
    {
        if self.pages.len() < FEW_PAGES {
            return for_each(&self.pages, |page| page.par_visit(&body));
        }
        for_each(&self.pages, |page| page.iter().for_each(|(id, value)| body(id, value)));
    }
}

/// The objects of a store as they were at one commit. It never changes, and blocks no writer.
///
/// It shares its pages with the store, so a clone costs one pointer for each page.
pub struct Snapshot<T>(pub(super) Objects<T>, pub(super) Option<Arc<()>>);

impl<T> Default for Snapshot<T> {
    fn default() -> Self {
        Self(Objects::default(), None)
    }
}

impl<T> Snapshot<T> {
    /// A copy that a background task can keep for as long as it likes.
    pub fn snapshot(&self) -> Self {
        Self(
            Objects { pages: self.0.pages.iter().map(Page::share).collect(), len: self.0.len },
            None,
        )
    }
}

impl<T> Clone for Snapshot<T> {
    fn clone(&self) -> Self {
        self.snapshot()
    }
}

impl<T> Deref for Snapshot<T> {
    type Target = Objects<T>;

    fn deref(&self) -> &Objects<T> {
        &self.0
    }
}
