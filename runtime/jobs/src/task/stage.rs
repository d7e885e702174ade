//! The part of a task's record that depends on its future's type, and the table that hides the type.

use std::cell::UnsafeCell;
use std::pin::Pin;
use std::ptr::NonNull;
use std::task::Context;

use super::record::Header;
use super::{TaskError, contain, discard};

#[repr(C)]
pub(super) struct Record<F: Future> {
    header: Header,
    stage: UnsafeCell<Stage<F>>,
}

enum Stage<F: Future> {
    Future(F),
    Ready(F::Output),
    Failed(Box<TaskError>),
    Taken,
}

/// Each takes a pointer to a `Record<F>`, for the `F` that the table was made for.
pub(super) struct Operations {
    pub(super) poll: unsafe fn(NonNull<Header>, &mut Context) -> bool,
    /// Drops what is in the stage, and leaves the error there.
    pub(super) clear: unsafe fn(NonNull<Header>, Option<TaskError>),
    /// Swaps a finished stage with the `Option<Result<F::Output, TaskError>>` pointed to.
    pub(super) exchange: unsafe fn(NonNull<Header>, *mut ()),
    pub(super) free: unsafe fn(NonNull<Header>),
}

impl<F: Future> Record<F> {
    pub(super) const OPERATIONS: Operations = Operations {
        poll: Self::poll,
        clear: Self::clear,
        exchange: Self::exchange,
        free: Self::free,
    };

    /// Allocates a record, which only the table's `free` frees.
    #[inline]
    pub(super) fn leak(header: Header, future: F) -> NonNull<Header> {
        let record = Box::new(Self { header, stage: UnsafeCell::new(Stage::Future(future)) });
        NonNull::from(Box::leak(record)).cast()
    }

    /// # Safety
    ///
    /// For this and each function below: `header` starts a live `Self`, whose stage the caller has.
    unsafe fn stage<'a>(header: NonNull<Header>) -> &'a mut Stage<F> {
        // SAFETY: the caller's promise.
        unsafe { &mut *header.cast::<Self>().as_ref().stage.get() }
    }

    unsafe fn poll(header: NonNull<Header>, cx: &mut Context) -> bool {
        // SAFETY: the caller's promise.
        let stage = unsafe { Self::stage(header) };
        let Stage::Future(future) = stage else { unreachable!("a finished task is not polled") };
        // SAFETY: the record never moves, and the future leaves it only by being dropped in place.
        let polled = unsafe { Pin::new_unchecked(future) }.poll(cx);
        polled.map(|output| *stage = Stage::Ready(output)).is_ready()
    }

    unsafe fn clear(header: NonNull<Header>, error: Option<TaskError>) {
        // SAFETY: the caller's promise.
        let stage = unsafe { Self::stage(header) };
        // The assignment happens even if the old value's destructor panics.
        contain(|| *stage = error.map(Box::new).map_or(Stage::Taken, Stage::Failed));
    }

    unsafe fn exchange(header: NonNull<Header>, other: *mut ()) {
        // SAFETY: the caller's promise.
        let stage = unsafe { Self::stage(header) };
        // SAFETY: `Task::exchange` passes this type.
        let other = unsafe { &mut *other.cast::<Option<Result<F::Output, TaskError>>>() };
        if matches!(stage, Stage::Future(_)) {
            *stage = Stage::Taken;
        }
        let new = other.take().and_then(Result::ok).map_or(Stage::Taken, Stage::Ready);
        *other = match std::mem::replace(stage, new) {
            Stage::Ready(output) => Some(Ok(output)),
            Stage::Failed(error) => Some(Err(*error)),
            Stage::Future(_) | Stage::Taken => None,
        };
    }

    unsafe fn free(header: NonNull<Header>) {
        // SAFETY: `leak` made this box, and no reference is left.
        discard(unsafe { Box::from_raw(header.cast::<Self>().as_ptr()) });
    }
}
