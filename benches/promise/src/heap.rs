//! A global allocator that is the system's or mimalloc, as the environment says at start-up.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::process::Command;
use std::sync::LazyLock;

use mimalloc::MiMalloc;
use serde::{Deserialize, Serialize};

const MIMALLOC_VARIABLE: &CStr = c"TACTUS_BENCH_MIMALLOC";

/// Settled by the first allocation. Starting a thread allocates, so there is only one by then.
static IS_MIMALLOC: LazyLock<bool> = LazyLock::new(|| {
    // SAFETY: the name ends with a zero, and this program never changes its environment.
    !unsafe { libc::getenv(MIMALLOC_VARIABLE.as_ptr()) }.is_null()
});

#[global_allocator]
static HEAP: Chosen = Chosen;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Allocator {
    System,
    Mimalloc,
}

impl Allocator {
    /// Has `command`, which starts this program, use it. So do the helpers that it starts.
    pub fn select(self, command: &mut Command) {
        let name = OsStr::from_bytes(MIMALLOC_VARIABLE.to_bytes());
        match self {
            Self::System => command.env_remove(name),
            Self::Mimalloc => command.env(name, "1"),
        };
    }
}

struct Chosen;

fn chosen() -> &'static dyn GlobalAlloc {
    if *IS_MIMALLOC { &MiMalloc } else { &System }
}

// SAFETY: every request goes unchanged to one allocator, and choosing it does not allocate.
unsafe impl GlobalAlloc for Chosen {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller has the same obligations to this method.
        unsafe { chosen().alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller has the same obligations to this method.
        unsafe { chosen().alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: `block` came from the same allocator, and the caller answers for the rest.
        unsafe { chosen().realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: `block` came from the same allocator, and the caller answers for the rest.
        unsafe { chosen().dealloc(block, layout) }
    }
}
