//! Reading objects, from a store or from a snapshot of one.

use std::ops::Deref;

use tactus_jobs::for_each;

use super::page::Contents;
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
        self.at(id.index()).filter(|&(found, _)| found == id).map(|(_, value)| value)
    }

    /// The object with this [index](Id::index), if there is one.
    #[inline]
    pub fn at(&self, index: usize) -> Option<(Id<T>, &T)> {
        let page = self.pages.get(index / Page::<T>::SLOTS)?;
        page.slots().get(index % Page::<T>::SLOTS)?.live(index as u32)
    }

    /// Each object with its id, in the order of their indices.
    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        self.pages.iter().flat_map(Page::iter)
    }

    /// Each object, in the same order.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.iter().map(|(_, value)| value)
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
        let visit = |(id, value)| body(id, value);
        for_each(&self.pages, |page| {
            if self.pages.len() >= FEW_PAGES {
                return page.iter().for_each(visit);
            }
            let slots = (0..page.slots().len(), page.slots());
            for_each(slots, |(at, slot)| {
                slot.live(page.first + at as u32).into_iter().for_each(visit)
            });
        });
    }
}

/// The objects of a store as they were at one commit. It never changes, and blocks no writer.
///
/// It shares its pages with the store, so a clone costs one pointer for each page.
pub struct Snapshot<T>(pub(super) Objects<T>, pub(super) Option<Contents<T>>);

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
