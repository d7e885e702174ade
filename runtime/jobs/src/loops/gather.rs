//! Loops that give a result.

use smallvec::SmallVec;

use super::items::Source;
use super::{Items, for_each};

/// A reduction folds at most this many runs of items: enough to balance 64 threads.
const MOST_RUNS: usize = 256;
/// Partial results larger than this are kept on the heap, and not on the stack.
const LARGEST_ON_STACK: usize = 128;

/// The results of `body` for each of `items`, in their order.
///
/// # Panics
///
/// As [`for_each`] does. The results made so far are dropped.
#[track_caller]
pub fn map<I: Items, T: Send>(items: I, body: impl Fn(I::Item) -> T + Sync) -> Vec<T> {
    let source = items.source();
    let len = source.len();
    if std::mem::needs_drop::<T>() {
        let mut results: Vec<_> = std::iter::repeat_with(|| None).take(len).collect();
        for_each((Sourced(source), &mut results), |(item, result)| *result = Some(body(item)));
        return results.into_iter().map(|result| result.expect("every item ran")).collect();
    }
    let mut results = Vec::with_capacity(len);
    let places = &mut results.spare_capacity_mut()[..len];
    for_each((Sourced(source), places), |(item, place)| _ = place.write(body(item)));
    // SAFETY: the loop returned, so it wrote every place.
    unsafe { results.set_len(len) };
    results
}

/// Maps each of `items` to a value, and combines neighbours until one is left. `None` if there
/// are no items.
///
/// How values are grouped depends only on the number of items, and their order is kept. So the
/// result is the same at any worker count, even for floating-point sums. It allocates only for
/// values of more than 128 bytes.
///
/// ```
/// let total = tactus_jobs::reduce(1..101, |n| n as f32, |a, b| a + b);
/// assert_eq!(total, Some(5050.0));
/// ```
#[track_caller]
pub fn reduce<I: Items, T: Send>(
    items: I,
    value: impl Fn(I::Item) -> T + Sync,
    combine: impl Fn(T, T) -> T + Sync,
) -> Option<T> {
    if size_of::<T>() <= LARGEST_ON_STACK {
        reduce_in::<MOST_RUNS, _, _>(items.source(), value, combine)
    } else {
        reduce_in::<0, _, _>(items.source(), value, combine)
    }
}

/// Not inlined, so that only the call which is made has its array on the stack.
#[track_caller]
#[inline(never)]
fn reduce_in<const ON_STACK: usize, S: Source, T: Send>(
    source: S,
    value: impl Fn(S::Item) -> T + Sync,
    combine: impl Fn(T, T) -> T + Sync,
) -> Option<T> {
    let len = source.len();
    let run = len.div_ceil(MOST_RUNS).max(1);
    let mut partials = SmallVec::<[Option<T>; ON_STACK]>::new();
    partials.resize_with(len.div_ceil(run), || None);
    for_each((0..partials.len(), &mut partials[..]), |(index, partial)| {
        let start = index * run;
        // SAFETY: runs are disjoint and inside `0..len`, and each is folded once.
        let items = unsafe { source.part(start..start + run.min(len - start)) };
        *partial = items.map(&value).reduce(&combine);
    });
    partials.iter_mut().filter_map(Option::take).reduce(combine)
}

/// A source, as items again.
struct Sourced<S>(S);

impl<S: Source> Items for Sourced<S> {
    type Item = S::Item;

    fn item_count(&self) -> usize {
        self.0.len()
    }

    fn source(self) -> impl Source<Item = S::Item> {
        self.0
    }
}
