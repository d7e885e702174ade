//! Two closures side by side, on which all of rayon's iterators are built.

use crate::crew::{Crew, thread_mark};

/// What one half of a [`join_context`] knows about where it runs.
#[derive(Debug)]
pub struct FnContext {
    migrated: bool,
}

impl FnContext {
    /// Whether another thread took this half. Iterators divide such a half further.
    #[inline]
    pub fn migrated(&self) -> bool {
        self.migrated
    }
}

/// Runs both closures, on two threads if one is free, and returns their results.
pub fn join<A, B, RA, RB>(first: A, second: B) -> (RA, RB)
where
    A: FnOnce() -> RA + Send,
    B: FnOnce() -> RB + Send,
    RA: Send,
    RB: Send,
{
    join_context(|_| first(), |_| second())
}

/// As [`join`], and tells each closure whether it has moved to another thread.
pub fn join_context<A, B, RA, RB>(first: A, second: B) -> (RA, RB)
where
    A: FnOnce(FnContext) -> RA + Send,
    B: FnOnce(FnContext) -> RB + Send,
    RA: Send,
    RB: Send,
{
    let Some(crew) = Crew::current() else {
        return (first(FnContext { migrated: false }), second(FnContext { migrated: false }));
    };
    let home = thread_mark();
    let (mut first, mut second) = (Some(first), Some(second));
    let (mut left, mut right) = (None, None);
    crew.scheduler.join(
        &mut || left = first.take().map(|first| first(FnContext { migrated: false })),
        &mut || {
            let context = FnContext { migrated: thread_mark() != home };
            right = second.take().map(|second| crew.enter(|| second(context)));
        },
    );
    left.zip(right).expect("a scheduler calls each half of a join once")
}
