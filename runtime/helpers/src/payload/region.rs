//! A block of shared memory: first written by its maker alone, then read-only for all.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{io, ptr, slice};

use crate::os;

/// A region keeps its file, so that it can be sent on without a copy, only while no more than this
/// many are open. A game may hold thousands of results, and often has 256 or 1,024 descriptors.
const MOST_KEPT_FILES: usize = 64;

/// How many [`Sealed`] there are. It orders nothing.
static OPEN_FILES: AtomicUsize = AtomicUsize::new(0);

/// Who made a block.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sender {
    Game,
    Helper,
}

/// Zeroed memory that nobody else can reach yet.
pub(crate) struct Draft {
    file: os::File,
    view: os::View,
}

impl Draft {
    pub fn new(len: usize) -> io::Result<Self> {
        let (file, view) = os::create_block(len)?;
        Ok(Self { file, view })
    }

    pub fn copy_of(bytes: &[u8]) -> io::Result<Self> {
        let mut draft = Self::new(bytes.len())?;
        super::copy_with_checkpoints(bytes, draft.bytes_mut());
        Ok(draft)
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the view is mapped while `self` lives, and only `bytes_mut` writes to it.
        unsafe { slice::from_raw_parts(self.view.start(), self.view.len()) }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: the view is writable, and the only one of a file that has not been shared.
        unsafe { slice::from_raw_parts_mut(self.view.start(), self.view.len()) }
    }

    pub fn seal(self) -> io::Result<Sealed> {
        let len = self.view.len();
        drop(self.view);
        os::seal_block(&self.file)?;
        Ok(Sealed::new(self.file, len))
    }
}

/// A finished block, which can be sent.
pub(crate) struct Sealed {
    file: os::File,
    len: usize,
}

impl Sealed {
    fn new(file: os::File, len: usize) -> Self {
        OPEN_FILES.fetch_add(1, Relaxed);
        Self { file, len }
    }

    pub fn file(&self) -> &os::File {
        &self.file
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn map(self) -> io::Result<Region> {
        let view = os::map_block(&self.file, self.len)?;
        let sealed = (OPEN_FILES.load(Relaxed) <= MOST_KEPT_FILES).then(|| Arc::new(self));
        Ok(Region { view, sealed })
    }
}

impl Drop for Sealed {
    fn drop(&mut self) {
        OPEN_FILES.fetch_sub(1, Relaxed);
    }
}

/// A finished block, mapped for reading. It starts on a page boundary.
pub(crate) struct Region {
    view: os::View,
    pub sealed: Option<Arc<Sealed>>,
}

impl Region {
    /// Maps a block that has arrived, if it is as long as its sender says and cannot change.
    pub fn accept(file: os::File, len: usize, sender: Sender) -> io::Result<Self> {
        os::check_block(&file, len)?;
        if os::CAN_SEAL || sender == Sender::Game {
            return Sealed::new(file, len).map();
        }
        let (theirs, ours) = (os::map_block(&file, len)?, Draft::new(len)?);
        // SAFETY: they are separate views of `len` bytes. The helper may still be writing to its
        // block, so no reference to that is made, and any bytes will do.
        unsafe { ptr::copy_nonoverlapping(theirs.start(), ours.view.start(), len) };
        ours.seal()?.map()
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the view is mapped while `self` lives. The OS has sealed the block, or else it
        // is from a `Draft` of this program's, whose only writable view has gone.
        unsafe { slice::from_raw_parts(self.view.start(), self.view.len()) }
    }
}
