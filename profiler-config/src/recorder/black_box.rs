//! The file that holds a recorder's rings, so that they outlive the process.
//!
//! A store to a mapped page that the disk has no room for kills the process. So each part of the
//! file is written out before it is mapped, where a full disk is only an error. So does a store past
//! the file's end, and so an old file is replaced and never truncated: another game may have it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Release;

use super::block::{Block, Words};
use super::os::overwrite_in_place;
use crate::trace::Header;
use crate::trace::section::Layout;

static ZEROS: [u8; 1 << 16] = [0; _];

pub(super) struct BlackBox {
    path: PathBuf,
    file: File,
    header: Words,
}

impl BlackBox {
    pub(super) fn create(path: &Path, header: Header) -> io::Result<Self> {
        if path.metadata().is_ok_and(|old| !old.is_file()) {
            return Err(io::Error::new(ErrorKind::InvalidInput, "a trace must be a regular file"));
        }
        // Through a link, replace the file that it points to.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let file = put(&path, header.to_words().map(u64::to_le_bytes).as_flattened())?;
        Ok(Self { header: Words::of_file(&file, 0, Header::WORDS)?, path, file })
    }

    pub(super) fn publish(&self, header: Header) {
        // Release: a new length comes after the section that it covers, whenever the process dies.
        let store = |(place, word): (&std::sync::atomic::AtomicU64, _)| place.store(word, Release);
        self.header.get().iter().zip(header.to_words()).for_each(store);
    }

    /// Adds a section after the first `end` words.
    pub(super) fn extend(&self, end: u64, layout: Layout) -> io::Result<Block> {
        let (mut file, bytes) = (&self.file, layout.words() * 8);
        file.seek(SeekFrom::Start(end * 8))?;
        let mut pieces = (0..bytes).step_by(ZEROS.len()).map(|at| (bytes - at).min(ZEROS.len()));
        let written = pieces.try_for_each(|length| file.write_all(&ZEROS[..length]));
        // What was written is of no use, and a smaller ring may fit in its place.
        written.inspect_err(|_| _ = file.set_len(end * 8))?;
        Ok(Block::new(Words::of_file(file, end, layout.words())?, layout))
    }

    pub(super) fn replace(self, bytes: &[u8]) -> io::Result<()> {
        let Self { path, file, header } = self;
        drop((header, file));
        put(&path, bytes).map(drop)
    }
}

/// Puts a new file with `bytes` at `path`, or leaves the old one there.
fn put(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let nonce = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), path);
    let staged = path.with_file_name(format!(".tactus-{nonce:016x}"));
    let mut file = File::create_new(&staged)?;
    overwrite_in_place(&file);
    let placed = file.write_all(bytes).and_then(|()| fs::rename(&staged, path));
    placed.inspect_err(|_| _ = fs::remove_file(&staged)).map(|()| file)
}
