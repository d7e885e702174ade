//! Tuples of items, which a loop takes side by side.

use std::ops::Range;

use super::items::{Items, Source};

/// Two sources of one length, and how to join their items.
struct Zip<A, B, F>(A, B, F);

impl<A: Source, B: Source, F> Zip<A, B, F> {
    #[track_caller]
    fn new<T>(first: A, second: B, join: F) -> Self
    where
        F: Fn(A::Item, B::Item) -> T,
    {
        assert_eq!(first.len(), second.len(), "items that are zipped must be of one length");
        Self(first, second, join)
    }
}

// SAFETY: both sources have this length, and keep the same promise.
unsafe impl<A: Source, B: Source, T, F: Fn(A::Item, B::Item) -> T + Sync> Source for Zip<A, B, F> {
    type Item = T;

    fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    unsafe fn part(&self, range: Range<usize>) -> impl Iterator<Item = T> {
        // SAFETY: the caller's promise holds for each.
        let (first, second) = unsafe { (self.0.part(range.clone()), self.1.part(range)) };
        first.zip(second).map(|(a, b)| self.2(a, b))
    }
}

impl<A: Items, B: Items> Items for (A, B) {
    type Item = (A::Item, B::Item);

    fn item_count(&self) -> usize {
        self.0.item_count()
    }

    #[track_caller]
    fn source(self) -> impl Source<Item = Self::Item> {
        Zip::new(self.0.source(), self.1.source(), |a, b| (a, b))
    }
}

impl<A: Items, B: Items, C: Items> Items for (A, B, C) {
    type Item = (A::Item, B::Item, C::Item);

    fn item_count(&self) -> usize {
        self.0.item_count()
    }

    #[track_caller]
    fn source(self) -> impl Source<Item = Self::Item> {
        Zip::new((self.0, self.1).source(), self.2.source(), |(a, b), c| (a, b, c))
    }
}

impl<A: Items, B: Items, C: Items, D: Items> Items for (A, B, C, D) {
    type Item = (A::Item, B::Item, C::Item, D::Item);

    fn item_count(&self) -> usize {
        self.0.item_count()
    }

    #[track_caller]
    fn source(self) -> impl Source<Item = Self::Item> {
        Zip::new((self.0, self.1, self.2).source(), self.3.source(), |(a, b, c), d| (a, b, c, d))
    }
}
