//! Measures peak heap use. At other times an allocation pays one predictable branch.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};

#[global_allocator]
static HEAP: Metered = Metered {
    is_on: AtomicBool::new(false),
    growth: AtomicIsize::new(0),
    peak: AtomicIsize::new(0),
};

/// The most bytes by which all threads' live allocations grow during `body`.
pub fn peak_growth(body: impl FnOnce()) -> usize {
    HEAP.growth.store(0, Relaxed);
    HEAP.peak.store(0, Relaxed);
    HEAP.is_on.store(true, Relaxed);
    body();
    HEAP.is_on.store(false, Relaxed);
    HEAP.peak.load(Relaxed).unsigned_abs()
}

/// Aligned, so that no written variable shares the switch's cache line.
#[repr(align(128))]
struct Metered {
    is_on: AtomicBool,
    growth: AtomicIsize,
    peak: AtomicIsize,
}

impl Metered {
    #[inline]
    fn resize(&self, from: usize, to: usize) {
        if self.is_on.load(Relaxed) {
            let change = to.cast_signed() - from.cast_signed();
            self.peak.fetch_max(self.growth.fetch_add(change, Relaxed) + change, Relaxed);
        }
    }
}

// SAFETY: every request goes to `System` unchanged, and the metering cannot allocate.
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.resize(0, layout.size());
        // SAFETY: the caller has the same obligations to this method.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        self.resize(0, layout.size());
        // SAFETY: the caller has the same obligations to this method.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        self.resize(layout.size(), size);
        // SAFETY: `block` came from `System`, and the caller answers for the rest.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        self.resize(layout.size(), 0);
        // SAFETY: `block` came from `System`, and the caller answers for the rest.
        unsafe { System.dealloc(block, layout) }
    }
}
