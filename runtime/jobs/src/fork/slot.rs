//! Recycled storage for the closures of spawned jobs.
//!
//! A slot belongs to one seat. It is filled by that seat's occupant, and emptied by whoever runs
//! the job, who sends it home before calling the closure.

use std::cell::{Cell, RefCell};
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use crate::pool::Context;
use crate::protocol::inbox::{Inbox, Linked};

const SLOTS_PER_BLOCK: usize = 128;

/// Room for thirteen captured references. A larger closure is boxed.
type Storage = MaybeUninit<[usize; 13]>;

#[repr(C)]
pub(crate) struct Job {
    call: unsafe fn(Slot, &Context),
    /// Where the slot goes once emptied, or null if it is a box of its own.
    home: *const SlotInbox,
    closure: Storage,
}

pub(crate) type Slot = NonNull<Linked<Job>>;
pub(crate) type SlotInbox = Inbox<Job>;

const _: () = assert!(size_of::<Linked<Job>>() == 16 * size_of::<usize>());

#[repr(C, align(64))]
struct Block(MaybeUninit<[Linked<Job>; SLOTS_PER_BLOCK]>);

/// A seat's empty slots.
pub(crate) struct SlotCache {
    free: Cell<*mut Linked<Job>>,
    blocks: RefCell<Vec<NonNull<Block>>>,
}

// SAFETY: the cache owns its blocks, and empty slots hold no values.
unsafe impl Send for SlotCache {}

impl Default for SlotCache {
    fn default() -> Self {
        Self { free: Cell::new(ptr::null_mut()), blocks: RefCell::default() }
    }
}

impl SlotCache {
    #[inline]
    fn take(&self, returned: &SlotInbox) -> Slot {
        let slot = NonNull::new(self.free.get()).unwrap_or_else(|| self.refill(returned));
        // SAFETY: a free slot is this thread's alone, and its link is set.
        self.free.set(unsafe { (*slot.as_ptr()).next });
        slot
    }

    /// # Safety
    ///
    /// `slot` is from this cache's blocks, empty, and the caller's to give.
    #[inline]
    unsafe fn put(&self, slot: Slot) {
        // SAFETY: the caller's promise.
        unsafe { (*slot.as_ptr()).next = self.free.replace(slot.as_ptr()) };
    }

    /// Returns the head of a new chain of free slots.
    #[cold]
    fn refill(&self, returned: &SlotInbox) -> Slot {
        NonNull::new(returned.take_chain()).unwrap_or_else(|| {
            let block = NonNull::from(Box::leak(Box::new(Block(MaybeUninit::uninit()))));
            self.blocks.borrow_mut().push(block);
            for index in (0..SLOTS_PER_BLOCK).rev() {
                // SAFETY: the index is inside the block.
                let slot = unsafe { block.cast().add(index) };
                // SAFETY: the block is new.
                unsafe { self.put(slot) };
            }
            block.cast()
        })
    }
}

impl Drop for SlotCache {
    fn drop(&mut self) {
        for block in self.blocks.get_mut().drain(..) {
            // SAFETY: `refill` leaked the box, and no scope outlives its pool.
            drop(unsafe { Box::from_raw(block.as_ptr()) });
        }
    }
}

/// Moves `closure` into a slot of `cx`'s seat, or into a box if there is no `cx`.
#[inline]
pub(super) fn fill<F: FnOnce() + Send>(cx: Option<&Context>, closure: F) -> Slot {
    if size_of::<F>() <= size_of::<Storage>() && align_of::<F>() <= align_of::<Storage>() {
        // SAFETY: just checked.
        unsafe { fill_fitting(cx, closure) }
    } else {
        // SAFETY: a box of a sized value is one word.
        unsafe { fill_fitting(cx, Box::new(closure)) }
    }
}

/// # Safety
///
/// `F` fits [`Storage`] in size and alignment.
#[inline]
unsafe fn fill_fitting<F: FnOnce() + Send>(cx: Option<&Context>, closure: F) -> Slot {
    let (slot, home) = match cx {
        Some(cx) => {
            let returned: &SlotInbox = &cx.seat.returned_slots;
            (cx.private.slots.take(returned), ptr::from_ref(returned))
        }
        None => (NonNull::from(Box::leak(Box::<Linked<Job>>::new_uninit())).cast(), ptr::null()),
    };
    // SAFETY: the slot is allocated, and nobody else has it.
    let job = unsafe { &raw mut (*slot.as_ptr()).value };
    // SAFETY: as above.
    unsafe { job.write(Job { call: call::<F>, home, closure: MaybeUninit::uninit() }) };
    // SAFETY: as above, and the closure fits.
    unsafe { (&raw mut (*job).closure).cast::<F>().write(closure) };
    slot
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
    let call = unsafe { (*slot.as_ptr()).value.call };
    // SAFETY: `call` was made for this slot's closure.
    unsafe { call(slot, cx) }
}

/// # Safety
///
/// As for [`run`], and the slot holds an `F`.
unsafe fn call<F: FnOnce()>(slot: Slot, cx: &Context) {
    // SAFETY: the caller's promise.
    let job = unsafe { &raw const (*slot.as_ptr()).value };
    // SAFETY: the closure is read once, and the slot counts as empty from here.
    let (closure, home) = unsafe { ((&raw const (*job).closure).cast::<F>().read(), (*job).home) };
    // SAFETY: a seat lives as long as its pool, which is `cx`'s.
    match unsafe { home.as_ref() } {
        // SAFETY: the slot is empty, and came from this seat's cache.
        Some(home) if ptr::eq(home, &*cx.seat.returned_slots) => unsafe {
            cx.private.slots.put(slot);
        },
        // SAFETY: the slot is empty, and its block lives as long as the inbox.
        Some(home) => unsafe { home.push(slot) },
        // SAFETY: a slot with no home is a leaked box.
        None => drop(unsafe { Box::from_raw(slot.cast::<MaybeUninit<Linked<Job>>>().as_ptr()) }),
    }
    closure();
}
