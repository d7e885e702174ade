//! Windows.

mod block;
mod link;
mod pipe;
mod poller;
mod process;
mod usage;

use std::io;
use std::os::windows::io::{FromRawHandle, OwnedHandle};

pub(crate) use block::{CAN_SEAL, File, View, check_block, create_block, map_block, seal_block};
pub(crate) use link::Link;
pub(crate) use poller::Poller;
pub(super) use process::become_helper;
pub(crate) use process::{Process, cap_memory, is_over_memory_cap, was_killed};
pub(crate) use usage::{cpu_time, wants_a_core};
use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::core::BOOL;

fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
///
/// A call has just returned `handle`, and nothing else will close it.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
