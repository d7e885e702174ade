//! Loops that write to a slice.

use std::marker::PhantomData;
use std::ops::Range;

use super::run::for_blocks;

/// Parallel loops over a mutable slice. They behave as [`for_each`](crate::for_each) does.
pub trait ParallelSlice<T: Send> {
    /// Calls `body` with each item.
    fn par_for_each(&mut self, body: impl Fn(&mut T) + Sync);

    /// Calls `body` with the index and the items of each chunk of `size`. The last may be shorter.
    ///
    /// # Panics
    ///
    /// If `size` is zero.
    fn par_chunks(&mut self, size: usize, body: impl Fn(usize, &mut [T]) + Sync);
}

impl<T: Send> ParallelSlice<T> for [T] {
    #[track_caller]
    #[inline]
    fn par_for_each(&mut self, body: impl Fn(&mut T) + Sync) {
        let (len, items) = (self.len(), Disjoint::new(self));
        for_blocks(len, move |block| {
            // SAFETY: blocks are disjoint and inside `0..len`.
            unsafe { items.part(block) }.iter_mut().for_each(&body);
        });
    }

    #[track_caller]
    #[inline]
    fn par_chunks(&mut self, size: usize, body: impl Fn(usize, &mut [T]) + Sync) {
        assert!(size > 0, "the chunk size must not be zero");
        let (len, items) = (self.len(), Disjoint::new(self));
        for_blocks(len.div_ceil(size), move |block| {
            let edge = |chunk: usize| chunk.saturating_mul(size).min(len);
            // SAFETY: disjoint blocks of chunks are disjoint runs of items, inside `0..len`.
            let part = unsafe { items.part(edge(block.start)..edge(block.end)) };
            block.zip(part.chunks_mut(size)).for_each(|(index, chunk)| body(index, chunk));
        });
    }
}

/// A mutable slice from which several threads take different parts.
struct Disjoint<'a, T> {
    start: *mut T,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: each item is reached by one thread only, which is sending it.
unsafe impl<T: Send> Sync for Disjoint<'_, T> {}

impl<'a, T> Disjoint<'a, T> {
    fn new(items: &'a mut [T]) -> Self {
        Self { start: items.as_mut_ptr(), borrow: PhantomData }
    }

    /// # Safety
    ///
    /// `range` is inside the slice, and overlaps no other range asked for.
    #[inline]
    unsafe fn part(&self, range: Range<usize>) -> &'a mut [T] {
        // SAFETY: the range is inside the slice.
        let start = unsafe { self.start.add(range.start) };
        // SAFETY: the slice is borrowed exclusively, and nobody else has these items.
        unsafe { std::slice::from_raw_parts_mut(start, range.len()) }
    }
}
