//! A task as a [`Waker`]. Its data is the task's address, and an owned waker holds one reference.

use std::mem::ManuallyDrop;
use std::ptr;
use std::task::{RawWaker, RawWakerVTable, Waker};

use super::Task;

impl Task {
    /// A waker that borrows this reference.
    ///
    /// # Safety
    ///
    /// The waker is not used once this reference is gone, and is never dropped.
    #[inline]
    pub(super) unsafe fn waker(&self) -> ManuallyDrop<Waker> {
        // SAFETY: the data is what the table expects, and lives long enough by the caller's promise.
        ManuallyDrop::new(unsafe { Waker::new(ptr::without_provenance(self.address()), &WAKER) })
    }
}

static WAKER: RawWakerVTable = RawWakerVTable::new(
    |data| {
        // SAFETY: the waker that is being cloned holds or borrows a reference.
        std::mem::forget(Task::clone(&*unsafe { waker_task(data) }));
        RawWaker::new(data, &WAKER)
    },
    // SAFETY: this waker is used up, so its reference is ours.
    |data| ManuallyDrop::into_inner(unsafe { waker_task(data) }).wake(),
    // SAFETY: the waker holds or borrows a reference for the length of the call.
    |data| unsafe { waker_task(data) }.wake(),
    // SAFETY: this waker is used up, so its reference is ours.
    |data| drop(ManuallyDrop::into_inner(unsafe { waker_task(data) })),
);

/// # Safety
///
/// `data` is that of a live waker with the table above.
unsafe fn waker_task(data: *const ()) -> ManuallyDrop<Task> {
    // SAFETY: the waker holds or borrows a reference, which only the callers above give up.
    ManuallyDrop::new(unsafe { Task::from_address(data.addr()) })
}
