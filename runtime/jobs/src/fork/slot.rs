//! Recycled storage for the closures of spawned jobs.
//!
//! A slot belongs to one seat. It is filled by that seat's occupant, and emptied by whoever runs
//! the job, who sends it home before calling the closure. Slots come in a few sizes, each cut from
//! aligned blocks that start with the address of their home.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use crate::pool::Context;
use crate::protocol::inbox::{Inbox, Linked};

/// In bytes, with the slot's own two words. A closure that fits none is boxed.
const SIZES: [usize; 4] = [32, 64, 128, 256];
const BLOCK: usize = 16 << 10;
/// Blocks are allocated this many at a time at most, since aligning an allocation wastes one.
const MOST_BLOCKS_AT_ONCE: usize = 32;

/// Frees a slot, and calls the closure that follows its header.
#[derive(Clone, Copy)]
pub(crate) struct Call(unsafe fn(Slot, &Context));

pub(crate) type Slot = NonNull<Linked<Call>>;
pub(crate) type SlotInbox = Inbox<Call>;
/// A seat's slots that other threads have emptied, by size.
pub(crate) type ReturnedSlots = [SlotInbox; SIZES.len()];

#[repr(C)]
struct Filled<F> {
    header: Linked<Call>,
    closure: F,
}

impl<F> Filled<F> {
    /// Which of [`SIZES`] holds it, or their number if none does. A slot is aligned to its size.
    const CLASS: usize = {
        let mut class = 0;
        while class < SIZES.len() && SIZES[class] < size_of::<Self>() {
            class += 1;
        }
        class
    };
}

/// A seat's empty slots.
#[derive(Default)]
pub(crate) struct SlotCache {
    free: [Cell<Option<Slot>>; SIZES.len()],
    allocations: RefCell<Vec<(NonNull<u8>, Layout)>>,
}

// SAFETY: the cache owns its allocations, and empty slots hold no values.
unsafe impl Send for SlotCache {}

impl SlotCache {
    #[inline]
    fn take(&self, class: usize, returned: &ReturnedSlots) -> Slot {
        let slot = self.free[class].get().unwrap_or_else(|| self.refill(class, &returned[class]));
        // SAFETY: a free slot is this thread's alone, and its link is set.
        self.free[class].set(NonNull::new(unsafe { (*slot.as_ptr()).next }));
        slot
    }

    /// # Safety
    ///
    /// `slot` is of this class and from this cache, empty, and the caller's to give.
    #[inline]
    unsafe fn put(&self, class: usize, slot: Slot) {
        let next = self.free[class].replace(Some(slot)).map_or(ptr::null_mut(), NonNull::as_ptr);
        // SAFETY: the caller's promise.
        unsafe { (*slot.as_ptr()).next = next };
    }

    /// Returns the head of a new chain of free slots.
    #[cold]
    fn refill(&self, class: usize, home: &SlotInbox) -> Slot {
        if let Some(returned) = NonNull::new(home.take_chain()) {
            return returned;
        }
        let mut allocations = self.allocations.borrow_mut();
        let bytes = BLOCK * (allocations.len() + 1).min(MOST_BLOCKS_AT_ONCE);
        let layout =
            Layout::from_size_align(bytes, BLOCK).expect("the block size is a power of two");
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc(layout) });
        let start = start.unwrap_or_else(|| alloc::handle_alloc_error(layout));
        allocations.push((start, layout));
        for offset in (0..bytes).step_by(SIZES[class]).rev() {
            // SAFETY: the offset is inside the allocation.
            let place = unsafe { start.add(offset) };
            if offset.is_multiple_of(BLOCK) {
                // SAFETY: the memory is new, and aligned for a pointer.
                unsafe { place.cast::<*const SlotInbox>().write(home) };
            } else {
                // SAFETY: the memory is new, and is cut for this class.
                unsafe { self.put(class, place.cast()) };
            }
        }
        self.free[class].get().expect("a block has slots")
    }
}

impl Drop for SlotCache {
    fn drop(&mut self) {
        for (start, layout) in self.allocations.get_mut().drain(..) {
            // SAFETY: `refill` allocated it with this layout, and no scope outlives its pool.
            unsafe { alloc::dealloc(start.as_ptr(), layout) };
        }
    }
}

/// Moves `closure` into a slot of `cx`'s seat, or into a box if there is no `cx` or it fits none.
#[inline]
pub(super) fn fill<F: FnOnce() + Send>(cx: Option<&Context>, closure: F) -> Slot {
    let (place, call) = match cx.filter(|_| Filled::<F>::CLASS < SIZES.len()) {
        Some(cx) => {
            let slot = cx.private.slots.take(Filled::<F>::CLASS, &cx.seat.returned_slots);
            (slot.cast(), Call(call_recycled::<F>))
        }
        None => {
            (NonNull::from(Box::leak(Box::<Filled<F>>::new_uninit())).cast(), Call(call_boxed::<F>))
        }
    };
    // SAFETY: nobody else has the place. It is large enough, and so aligned enough: a type's
    // alignment divides its size, and a slot's size is a power of two.
    unsafe {
        place.write(Filled { header: Linked { next: ptr::null_mut(), value: call }, closure })
    };
    place.cast()
}

/// Frees the slot and calls its closure.
///
/// # Safety
///
/// [`fill`] made `slot`, in `cx`'s pool if in any; what its closure borrows is alive; and this is
/// its only run.
#[inline]
pub(super) unsafe fn run(slot: Slot, cx: &Context) {
    // SAFETY: the slot is filled, and the caller's alone.
    let Call(call) = unsafe { (*slot.as_ptr()).value };
    // SAFETY: `call` was made for this slot.
    unsafe { call(slot, cx) }
}

/// # Safety
///
/// As for [`run`], and `slot` is a seat's, holding a `Filled<F>`.
unsafe fn call_recycled<F: FnOnce()>(slot: Slot, cx: &Context) {
    let class = Filled::<F>::CLASS.min(SIZES.len() - 1);
    // SAFETY: the closure is read once, and the slot counts as empty from here.
    let closure = unsafe { slot.cast::<Filled<F>>().read() }.closure;
    let block = slot.as_ptr().map_addr(|address| address & !(BLOCK - 1));
    // SAFETY: `refill` wrote this, and the seat lives as long as its pool, which is `cx`'s.
    let home = unsafe { &*block.cast::<*const SlotInbox>().read() };
    if ptr::eq(home, &cx.seat.returned_slots[class]) {
        // SAFETY: the slot is empty, and came from this seat's cache.
        unsafe { cx.private.slots.put(class, slot) };
    } else {
        // SAFETY: the slot is empty, and its block lives as long as the inbox.
        unsafe { home.push(slot) };
    }
    closure();
}

/// # Safety
///
/// As for [`run`], and `slot` is a leaked box of a `Filled<F>`.
unsafe fn call_boxed<F: FnOnce()>(slot: Slot, _: &Context) {
    // SAFETY: the caller's promise.
    let filled = unsafe { Box::from_raw(slot.cast::<MaybeUninit<Filled<F>>>().as_ptr()) };
    // SAFETY: `fill` wrote it.
    (unsafe { filled.assume_init() }.closure)();
}
