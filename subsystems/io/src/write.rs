//! Replaces a file, a piece at a time.

use std::io::{self, Write};
use std::path::Path;

use crate::StagedFile;

/// About 0.2 ms of copying, which is all that a write takes from a frame that begins meanwhile.
const PIECE: usize = 256 << 10;
/// So that no single flush keeps the thread for long.
const FLUSH_EVERY: usize = 2 << 20;

pub(crate) struct Writing {
    bytes: Vec<u8>,
    written: usize,
    staged: Option<StagedFile>,
}

impl Writing {
    pub(crate) fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, written: 0, staged: None }
    }

    /// Writes one piece. It is `Some` once the file has its name.
    pub(crate) fn advance(&mut self, path: &Path) -> io::Result<Option<()>> {
        let staged = self.staged.take().map_or_else(|| StagedFile::create(path), Ok)?;
        let end = self.bytes.len().min(self.written + PIECE);
        staged.file().write_all(&self.bytes[self.written..end])?;
        self.written = end;
        if end == self.bytes.len() {
            return staged.publish().map(Some);
        }
        if end.is_multiple_of(FLUSH_EVERY) {
            staged.flush()?;
        }
        self.staged = Some(staged);
        Ok(None)
    }
}
