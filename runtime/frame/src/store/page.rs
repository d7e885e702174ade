//! A run of objects that is copied when it is first written, and shared until then.

use std::num::NonZeroU32;
use std::sync::Arc;

use serde::Serialize;

use super::Id;

/// Smaller pages copy less for a scattered write, and cost more to commit and to snapshot.
const PAGE_BYTES: usize = 8 << 10;

#[derive(Clone, Serialize)]
pub(super) enum Slot<T> {
    Live(NonZeroU32, T),
    /// With the generation of its last object.
    Empty(u32),
}

impl<T> Slot<T> {
    #[inline]
    pub(super) fn live(&self, index: u32) -> Option<(Id<T>, &T)> {
        let Self::Live(generation, value) = self else { return None };
        Some((Id::new(index, *generation), value))
    }

    #[inline]
    pub(super) fn live_mut(&mut self, index: u32) -> Option<(Id<T>, &mut T)> {
        let Self::Live(generation, value) = self else { return None };
        Some((Id::new(index, *generation), value))
    }
}

pub(super) type Contents<T> = Arc<Vec<Slot<T>>>;

/// A few thousand bytes of neighbouring objects: the unit in which a store is copied and shared.
pub struct Page<T> {
    /// The index of its first slot.
    pub(super) first: u32,
    /// Whether `own` holds the present contents, and not just memory to reuse.
    is_own: bool,
    /// Whether it was written since the last commit.
    pub(super) is_written: bool,
    own: Vec<Slot<T>>,
    committed: Contents<T>,
}

impl<T> Page<T> {
    /// Slots in a full page: a power of two.
    pub(super) const SLOTS: usize = {
        let fitting = PAGE_BYTES / size_of::<Slot<T>>();
        if fitting < 2 { 1 } else { 1 << fitting.ilog2() }
    };

    pub(super) fn empty(first: u32) -> Self {
        Self { first, is_own: true, is_written: false, own: Vec::new(), committed: Arc::default() }
    }

    /// Each object in it, with its id.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        self.slots().iter().zip(self.first..).filter_map(|(slot, index)| slot.live(index))
    }

    #[inline]
    pub(super) fn slots(&self) -> &[Slot<T>] {
        if self.is_own { &self.own } else { &self.committed }
    }

    /// A page with the committed contents of this one.
    pub(super) fn share(&self) -> Self {
        let committed = self.committed.clone();
        Self { first: self.first, is_own: false, is_written: false, own: Vec::new(), committed }
    }

    /// Commits this page, and makes `published` share it. `nothing` is any empty contents.
    pub(super) fn publish(&mut self, published: &mut Self, nothing: &Contents<T>) {
        if std::mem::take(&mut self.is_own) {
            published.committed = nothing.clone();
            // Unless a snapshot still holds the old contents, their memory is the next copy's.
            match Arc::get_mut(&mut self.committed) {
                Some(old) => std::mem::swap(old, &mut self.own),
                None => self.committed = Arc::new(std::mem::take(&mut self.own)),
            }
        }
        published.committed = self.committed.clone();
    }
}

impl<T: Clone> Page<T> {
    #[inline]
    pub(super) fn slots_mut(&mut self) -> &mut Vec<Slot<T>> {
        if !self.is_own {
            self.own.clone_from(&self.committed);
            self.is_own = true;
        }
        &mut self.own
    }

    #[inline]
    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = (Id<T>, &mut T)> {
        let first = self.first;
        self.slots_mut().iter_mut().zip(first..).filter_map(|(slot, index)| slot.live_mut(index))
    }
}
