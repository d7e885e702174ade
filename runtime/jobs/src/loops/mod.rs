//! Parallel loops: a primitive of their own, not a tree of joins.
//!
//! The caller posts one descriptor and starts at once. Each participant drains a home range that
//! is the same from call to call, then steals from the others.

mod cost;
mod posting;
mod run;
mod slices;

use std::ops::Range;

pub(crate) use cost::Costs;
pub(crate) use posting::{Posting, help, help_own, is_offered};
pub use slices::ParallelSlice;

/// Calls `body` once for each index in `range`, in any order and on any number of threads.
///
/// There is no grain size to choose. Each call site's cost is measured, and decides whether the
/// loop runs on this thread alone, with the workers that are awake, or wakes more.
///
/// ```
/// use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
///
/// let sum = AtomicUsize::new(0);
/// tactus_jobs::Jobs::new()?.enter(|| tactus_jobs::for_each(0..100, |n| _ = sum.fetch_add(n, Relaxed)));
/// assert_eq!(sum.into_inner(), 4950);
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Panics
///
/// If `body` does, once no call of it is running. Other indices may be skipped.
#[track_caller]
#[inline]
pub fn for_each(range: Range<usize>, body: impl Fn(usize) + Sync) {
    let start = range.start;
    run::for_blocks(range.len(), move |block| block.for_each(|index| body(start + index)));
}
