//! Shared memory: a section with no name, backed by the paging file.

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::{io, ptr};

use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::System::Memory::{
    CreateFileMappingW, FILE_MAP, FILE_MAP_READ, FILE_MAP_WRITE, MEM_COMMIT,
    MEMORY_BASIC_INFORMATION, MEMORY_MAPPED_VIEW_ADDRESS, MapViewOfFile, PAGE_READWRITE,
    UnmapViewOfFile, VirtualQuery,
};

use super::own;

pub(crate) const CAN_SEAL: bool = false;

pub(crate) type File = OwnedHandle;

pub(crate) struct View {
    address: MEMORY_MAPPED_VIEW_ADDRESS,
    len: usize,
}

// SAFETY: it only owns addresses, which any thread may unmap. Its users argue their own access.
unsafe impl Send for View {}
// SAFETY: as above.
unsafe impl Sync for View {}

impl View {
    fn map(file: &File, len: usize, access: FILE_MAP) -> io::Result<Self> {
        // SAFETY: the OS chooses addresses that are not in use. It refuses a handle that is no
        // section, and a length beyond the section's.
        let address = unsafe { MapViewOfFile(file.as_raw_handle(), access, 0, 0, len) };
        if address.Value.is_null() {
            Err(io::Error::last_os_error())
        } else {
            Ok(Self { address, len })
        }
    }

    pub fn start(&self) -> *mut u8 {
        self.address.Value.cast()
    }

    pub fn len(&self) -> usize {
        self.len
    }
}

impl Drop for View {
    fn drop(&mut self) {
        // SAFETY: it owns the view, and every reference into that borrows from it.
        unsafe { UnmapViewOfFile(self.address) };
    }
}

pub(crate) fn create_block(len: usize) -> io::Result<(File, View)> {
    let (high, low) = ((len as u64 >> 32) as u32, len as u32);
    // SAFETY: the pointers may be null, and the handle is new.
    let file = unsafe {
        own(CreateFileMappingW(
            INVALID_HANDLE_VALUE,
            ptr::null(),
            PAGE_READWRITE,
            high,
            low,
            ptr::null(),
        ))
    }?;
    let view = View::map(&file, len, FILE_MAP_WRITE)?;
    Ok((file, view))
}

pub(crate) fn seal_block(_file: &File) -> io::Result<()> {
    Ok(())
}

/// Reading a block that passes never faults: a section's pages cannot be decommitted.
pub(crate) fn check_block(file: &File, len: usize) -> io::Result<()> {
    let (view, mut pages) = (map_block(file, len)?, MEMORY_BASIC_INFORMATION::default());
    // SAFETY: the call writes at most the size that it is told.
    unsafe { VirtualQuery(view.address.Value, &mut pages, size_of_val(&pages)) };
    let is_sound = pages.State == MEM_COMMIT && pages.RegionSize >= len;
    is_sound.then_some(()).ok_or_else(|| io::Error::other("its memory is not committed"))
}

pub(crate) fn map_block(file: &File, len: usize) -> io::Result<View> {
    View::map(file, len, FILE_MAP_READ)
}
