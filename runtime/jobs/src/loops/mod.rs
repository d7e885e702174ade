//! Parallel loops: a primitive of their own, not a tree of joins.
//!
//! The caller posts one descriptor and starts at once. Each participant drains a home range that
//! is the same from call to call, then steals from the others.

mod cost;
mod gather;
mod items;
mod posting;
mod run;
mod zip;

pub(crate) use cost::Costs;
pub use gather::{map, reduce};
use items::Source;
pub use items::{Chunks, Items, chunks, chunks_mut};
pub(crate) use posting::{Posting, help, help_own, is_offered};

/// Calls `body` once with each of `items`, in any order and on any number of threads.
///
/// There is no grain size to choose. Each call site's cost is measured, and decides whether the
/// loop runs on this thread alone, with the workers that are awake, or wakes more.
///
/// ```
/// let (mut positions, speeds) = (vec![0.0; 1000], vec![2.0; 1000]);
/// tactus_jobs::Jobs::new()?.enter(|| {
///     tactus_jobs::for_each((&mut positions, &speeds), |(position, speed)| *position += speed);
/// });
/// assert_eq!(positions[999], 2.0);
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Panics
///
/// If `body` does, once no call of it is running; other items may be skipped. And if zipped
/// items differ in length.
#[track_caller]
#[inline]
pub fn for_each<I: Items>(items: I, body: impl Fn(I::Item) + Sync) {
    let source = items.source();
    // SAFETY: blocks are disjoint and inside `0..len`.
    run::for_blocks(source.len(), move |block| unsafe { source.part(block) }.for_each(&body));
}

/// The most common loops, as methods of a mutable slice. They behave as [`for_each`] does.
pub trait ParallelSlice<T: Send> {
    /// Calls `body` with each item.
    fn par_for_each(&mut self, body: impl Fn(&mut T) + Sync);

    /// Calls `body` with the index and the items of each of the slice's [`chunks_mut`].
    fn par_chunks(&mut self, size: usize, body: impl Fn(usize, &mut [T]) + Sync);
}

impl<T: Send> ParallelSlice<T> for [T] {
    #[track_caller]
    #[inline]
    fn par_for_each(&mut self, body: impl Fn(&mut T) + Sync) {
        for_each(self, body);
    }

    #[track_caller]
    #[inline]
    fn par_chunks(&mut self, size: usize, body: impl Fn(usize, &mut [T]) + Sync) {
        let chunks = chunks_mut(self, size);
        for_each((0..chunks.len(), chunks), move |(index, chunk)| body(index, chunk));
    }
}
