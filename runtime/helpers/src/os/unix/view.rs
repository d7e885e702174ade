//! A mapping of shared memory.

use std::os::fd::OwnedFd;
use std::{io, ptr};

use rustix::mm::{MapFlags, ProtFlags, mmap, mmap_anonymous, munmap};

pub(crate) type File = OwnedFd;

pub(crate) struct View {
    /// The addresses that it owns, which include those of the file.
    reserved: (*mut u8, usize),
    start: *mut u8,
    len: usize,
}

// SAFETY: it only owns addresses, which any thread may unmap. Its users argue their own access.
unsafe impl Send for View {}
// SAFETY: as above.
unsafe impl Sync for View {}

impl View {
    /// A file can use huge pages only where it is mapped on a boundary of theirs.
    pub(in crate::os) const HUGE_PAGE: usize = 2 << 20;

    pub(in crate::os) fn map(
        file: &File,
        len: usize,
        access: ProtFlags,
        flags: MapFlags,
    ) -> io::Result<Self> {
        let alignment = if len < Self::HUGE_PAGE { 1 } else { Self::HUGE_PAGE };
        let room = len.checked_add(alignment - 1).ok_or(io::ErrorKind::OutOfMemory)?;
        // SAFETY: the OS chooses addresses that are not in use.
        let base = unsafe {
            mmap_anonymous(ptr::null_mut(), room, ProtFlags::empty(), MapFlags::PRIVATE)
        }?;
        let start = base.map_addr(|address| address.next_multiple_of(alignment));
        let view = Self { reserved: (base.cast(), room), start: start.cast(), len };
        // SAFETY: this replaces only addresses that `view` has just reserved.
        unsafe { mmap(start, len, access, flags | MapFlags::FIXED, file, 0) }?;
        Ok(view)
    }

    pub fn start(&self) -> *mut u8 {
        self.start
    }

    pub fn len(&self) -> usize {
        self.len
    }
}

impl Drop for View {
    fn drop(&mut self) {
        // SAFETY: it owns these addresses, and every reference into them borrows from it.
        let _ = unsafe { munmap(self.reserved.0.cast(), self.reserved.1) };
    }
}
