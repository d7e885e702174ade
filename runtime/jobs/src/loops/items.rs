//! What a loop can run over.

use std::marker::PhantomData;
use std::ops::Range;

/// Something that a parallel loop can run over:
///
/// | items | each call gets |
/// |---|---|
/// | `a..b` | a `usize` |
/// | `&[T]`, `&Vec<T>`, `&[T; N]` | a `&T` |
/// | `&mut [T]`, `&mut Vec<T>`, `&mut [T; N]` | a `&mut T` |
/// | [`chunks`], [`chunks_mut`] | a `&[T]`, a `&mut [T]` |
/// | a tuple of two to four of these, all of one length | a tuple of their items |
pub trait Items {
    /// What one call of the loop's body gets.
    type Item;

    /// How many calls a loop over these makes.
    fn item_count(&self) -> usize;

    #[doc(hidden)]
    fn source(self) -> impl Source<Item = Self::Item>;
}

/// Gives out any part of a sequence, to any thread. It cannot be named outside this crate.
///
/// # Safety
///
/// `len` never changes, and `part` yields exactly one item for each index of its range.
pub unsafe trait Source: Sync {
    type Item;

    fn len(&self) -> usize;

    /// # Safety
    ///
    /// `range` is inside `0..len`, and overlaps no other range asked of this source.
    unsafe fn part(&self, range: Range<usize>) -> impl Iterator<Item = Self::Item>;
}

// SAFETY: a range yields each of its numbers.
unsafe impl Source for Range<usize> {
    type Item = usize;

    fn len(&self) -> usize {
        ExactSizeIterator::len(self)
    }

    #[inline]
    unsafe fn part(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        self.start + range.start..self.start + range.end
    }
}

// SAFETY: a slice yields each of its items.
unsafe impl<'a, T: Sync> Source for &'a [T] {
    type Item = &'a T;

    fn len(&self) -> usize {
        <[T]>::len(self)
    }

    #[inline]
    unsafe fn part(&self, range: Range<usize>) -> impl Iterator<Item = &'a T> {
        self[range].iter()
    }
}

/// A mutable slice from which several threads take different parts.
pub struct Disjoint<'a, T> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: it stands for a `&mut [T]`.
unsafe impl<T: Send> Send for Disjoint<'_, T> {}
// SAFETY: each item is reached by one thread only, which is sending it.
unsafe impl<T: Send> Sync for Disjoint<'_, T> {}

impl<'a, T> Disjoint<'a, T> {
    fn new(items: &'a mut [T]) -> Self {
        Self { start: items.as_mut_ptr(), len: items.len(), borrow: PhantomData }
    }

    /// # Safety
    ///
    /// As for [`Source::part`].
    #[inline]
    unsafe fn slice(&self, range: Range<usize>) -> &'a mut [T] {
        // SAFETY: the range is inside the slice.
        let start = unsafe { self.start.add(range.start) };
        // SAFETY: the slice is borrowed exclusively, and nobody else has these items.
        unsafe { std::slice::from_raw_parts_mut(start, range.end - range.start) }
    }
}

// SAFETY: a slice yields each of its items.
unsafe impl<'a, T: Send> Source for Disjoint<'a, T> {
    type Item = &'a mut T;

    fn len(&self) -> usize {
        self.len
    }

    #[inline]
    unsafe fn part(&self, range: Range<usize>) -> impl Iterator<Item = &'a mut T> {
        // SAFETY: the caller's promise.
        unsafe { self.slice(range) }.iter_mut()
    }
}

/// A slice cut into pieces of one size, from [`chunks`] or [`chunks_mut`].
pub struct Chunks<S> {
    slice: S,
    size: usize,
}

/// The pieces of `size` items in `slice`, as [`Items`]. The last may be shorter.
///
/// # Panics
///
/// If `size` is zero.
#[track_caller]
pub fn chunks<T: Sync>(slice: &[T], size: usize) -> Chunks<&[T]> {
    Chunks::new(slice, size)
}

/// As [`chunks`], with each piece mutable.
#[track_caller]
pub fn chunks_mut<T: Send>(slice: &mut [T], size: usize) -> Chunks<Disjoint<'_, T>> {
    Chunks::new(Disjoint::new(slice), size)
}

impl<S: Source> Chunks<S> {
    #[track_caller]
    fn new(slice: S, size: usize) -> Self {
        assert!(size > 0, "the chunk size must not be zero");
        Self { slice, size }
    }

    fn items_of(&self, chunks: Range<usize>) -> Range<usize> {
        let edge = |chunk: usize| chunk.saturating_mul(self.size).min(self.slice.len());
        edge(chunks.start)..edge(chunks.end)
    }
}

// SAFETY: the items of a range of chunks make that many chunks again.
unsafe impl<'a, T: Sync> Source for Chunks<&'a [T]> {
    type Item = &'a [T];

    fn len(&self) -> usize {
        self.slice.len().div_ceil(self.size)
    }

    #[inline]
    unsafe fn part(&self, range: Range<usize>) -> impl Iterator<Item = &'a [T]> {
        self.slice[self.items_of(range)].chunks(self.size)
    }
}

// SAFETY: as above.
unsafe impl<'a, T: Send> Source for Chunks<Disjoint<'a, T>> {
    type Item = &'a mut [T];

    fn len(&self) -> usize {
        self.slice.len.div_ceil(self.size)
    }

    #[inline]
    unsafe fn part(&self, range: Range<usize>) -> impl Iterator<Item = &'a mut [T]> {
        // SAFETY: disjoint ranges of chunks are disjoint ranges of items, inside the slice.
        unsafe { self.slice.slice(self.items_of(range)) }.chunks_mut(self.size)
    }
}

macro_rules! items {
    ($([$($generics:tt)*] $items:ty => $item:ty, $source:expr, $count:expr;)*) => {$(
        impl<$($generics)*> Items for $items {
            type Item = $item;

            fn item_count(&self) -> usize {
                $count(self)
            }

            #[inline]
            fn source(self) -> impl Source<Item = $item> {
                $source(self)
            }
        }
    )*};
}

items! {
    [] Range<usize> => usize, std::convert::identity, Source::len;
    ['a, T: Sync] &'a [T] => &'a T, std::convert::identity, <[T]>::len;
    ['a, T: Sync] &'a Vec<T> => &'a T, Vec::as_slice, Vec::len;
    ['a, T: Sync, const N: usize] &'a [T; N] => &'a T, <[T; N]>::as_slice, |_| N;
    ['a, T: Send] &'a mut [T] => &'a mut T, Disjoint::new, <[T]>::len;
    ['a, T: Send] &'a mut Vec<T> => &'a mut T, Disjoint::<T>::new, Vec::len;
    ['a, T: Send, const N: usize] &'a mut [T; N] => &'a mut T, Disjoint::<T>::new, |_| N;
    ['a, T: Sync] Chunks<&'a [T]> => &'a [T], std::convert::identity, Source::len;
    ['a, T: Send] Chunks<Disjoint<'a, T>> => &'a mut [T], std::convert::identity, Source::len;
}
