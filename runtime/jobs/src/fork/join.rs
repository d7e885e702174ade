//! Runs two closures, side by side if a thread is free.

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::Relaxed;

use tactus_profiler::Label;
use tactus_profiler::span::{self, Kind};

use super::{Fork, Work};
use crate::pool::Context;

/// Runs `first` and `second`, on two threads if one is free, and returns both results.
///
/// While this thread already offers enough work, both are plain calls, so a recursion can join
/// all the way down to its leaves.
///
/// ```
/// fn sum(values: &[u64]) -> u64 {
///     if values.len() < 2 {
///         return values.iter().sum();
///     }
///     let (left, right) = values.split_at(values.len() / 2);
///     let (left, right) = tactus_jobs::join(|| sum(left), || sum(right));
///     left + right
/// }
/// assert_eq!(tactus_jobs::Jobs::new()?.enter(|| sum(&[1, 2, 3, 4])), 10);
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Panics
///
/// If either closure does, once neither is running. The other one may not have run at all.
#[track_caller]
#[inline(always)]
pub fn join<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    let label = Label::new("join");
    if Context::may_want_joins() && has_room() {
        publish(label, first, second)
    } else {
        (first(), second())
    }
}

/// Whether this thread's deque is short. If not, joins stop asking until someone takes from it.
#[cold]
#[inline(never)]
fn has_room() -> bool {
    Context::with_any(|cx| {
        let has_room = cx.deque().len() < cx.join_limit;
        if !has_room {
            cx.seat.may_want_joins.store(false, Relaxed);
        }
        has_room
    })
}

#[cold]
#[inline(never)]
fn publish<A, B: Send>(
    label: Label,
    first: impl FnOnce() -> A,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let half = Half { label, closure: UnsafeCell::new(Some(second)), result: None.into() };
    let first = Context::with_any(|cx| {
        let fork = Fork::new(cx, &half);
        let group = fork.group;
        fork.run(1, || {
            cx.offer(group, 0);
            cx.call_for_help(group);
            first()
        })
    });
    (first, half.result.into_inner().expect("the second half ran without a panic"))
}

/// The second half of a published join: a group of one item.
struct Half<F, R> {
    label: Label,
    closure: UnsafeCell<Option<F>>,
    result: UnsafeCell<Option<R>>,
}

// SAFETY: the cells are touched only by the one thread that claims the item, and by the owner
// after the wait. So their contents are sent, not shared.
unsafe impl<F: Send, R: Send> Sync for Half<F, R> {}

impl<F: FnOnce() -> R + Send, R: Send> Work for Half<F, R> {
    fn label(&self) -> &Label {
        &self.label
    }

    fn profile(&self) -> (Kind, u32) {
        (Kind::Join, 0)
    }

    unsafe fn run(&self, cx: &Context, _: usize) {
        cx.earn(1);
        let _zone = span::open(|| self.label.span(Kind::Half).fleeting(true));
        // SAFETY: the only item is claimed once, so this access is exclusive.
        let closure = unsafe { &mut *self.closure.get() }.take();
        let result = closure.map(|closure| closure());
        // SAFETY: as above.
        unsafe { *self.result.get() = result };
    }
}
