//! The file that holds a recorder's rings, so that they outlive the process.
//!
//! A store to a mapped page that the disk has no room for kills the process. So each part of the
//! file is written out before it is mapped, where a full disk is only an error. So does a store past
//! the file's end, and so an old file is replaced and never truncated: another game may have it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};

use super::block::{Block, Words};
use super::os::overwrite_in_place;
use crate::trace::section::Layout;
use crate::trace::{Header, State};

static ZEROS: [u8; 1 << 16] = [0; _];

pub(super) struct BlackBox {
    path: PathBuf,
    file: File,
    header: Arc<MappedHeader>,
    /// The file's length in words.
    end: u64,
}

/// The file's header. Each word stands alone, so any thread may set it.
pub(super) struct MappedHeader(Words);

impl MappedHeader {
    pub(super) fn set_budget(&self, nanos: u64) {
        self.0.get()[Header::BUDGET].store(nanos, Relaxed);
    }

    pub(super) fn count_missing_lane(&self) {
        self.0.get()[Header::MISSING_LANES].fetch_add(1, Relaxed);
    }

    pub(super) fn set_finished(&self) {
        self.0.get()[Header::STATE].store(State::MappedAndFinished as u64, Relaxed);
    }
}

impl BlackBox {
    pub(super) fn create(path: &Path, cores: u32) -> io::Result<Self> {
        if path.metadata().is_ok_and(|old| !old.is_file()) {
            return Err(io::Error::new(ErrorKind::InvalidInput, "a trace must be a regular file"));
        }
        // Through a link, replace the file that it points to.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let end = Header::WORDS as u64;
        let header =
            Header { words: end, state: State::Mapped, cores, budget: None, missing_lanes: 0 };
        let file = put(&path, header.to_words().map(u64::to_le_bytes).as_flattened())?;
        let header = Arc::new(MappedHeader(Words::of_file(&file, 0, Header::WORDS)?));
        Ok(Self { path, file, header, end })
    }

    pub(super) fn header(&self) -> Arc<MappedHeader> {
        self.header.clone()
    }

    /// Adds a section, which readers see once `prepare` has formatted it.
    pub(super) fn extend(&mut self, layout: Layout, prepare: impl Fn(&Block)) -> io::Result<Block> {
        let end = self.end;
        let (mut file, bytes) = (&self.file, layout.words() * 8);
        file.seek(SeekFrom::Start(end * 8))?;
        let mut pieces = (0..bytes).step_by(ZEROS.len()).map(|at| (bytes - at).min(ZEROS.len()));
        let written = pieces.try_for_each(|length| file.write_all(&ZEROS[..length]));
        // What was written is of no use, and a smaller ring may fit in its place.
        written.inspect_err(|_| _ = file.set_len(end * 8))?;
        let block = Block::new(Words::of_file(file, end, layout.words())?, layout);
        prepare(&block);
        self.end += layout.words() as u64;
        // Release: a new length comes after the section that it covers, whenever the process dies.
        self.header.0.get()[Header::LENGTH].store(self.end, Release);
        Ok(block)
    }

    pub(super) fn replace(self, bytes: &[u8]) -> io::Result<()> {
        let Self { path, file, header, .. } = self;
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
