//! Reads files, a piece at a time.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Take};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::IoError;

/// The most bytes that one read returns from one file: 1 GiB.
pub const LARGEST_FILE: u64 = 1 << 30;

/// About 100 µs from the page cache, and 2 ms from a hard disk.
pub(crate) const PIECE: u64 = 256 << 10;

/// Files that are read as one request, by [`Io::read_batch`](crate::Io::read_batch).
#[derive(Clone, Debug)]
pub struct Batch {
    /// The files.
    pub paths: Vec<PathBuf>,
    /// If there are any, each file must be inside one of these folders once links are followed.
    pub inside: Vec<PathBuf>,
    /// The most that they may hold together.
    pub most_bytes: u64,
}

impl Batch {
    /// One file, wherever it is.
    pub fn of(path: impl Into<PathBuf>) -> Self {
        Self { paths: vec![path.into()], inside: Vec::new(), most_bytes: LARGEST_FILE }
    }
}

/// The same range of each file of a batch.
pub(crate) struct Reading {
    batch: Batch,
    range: Range<u64>,
    /// The last is still growing while `open` is set.
    contents: Vec<Vec<u8>>,
    open: Option<Take<File>>,
    total: u64,
    measured: Option<u64>,
}

impl Reading {
    pub(crate) fn new(batch: Batch, range: Range<u64>) -> Self {
        Self { batch, range, contents: Vec::new(), open: None, total: 0, measured: None }
    }

    pub(crate) fn paths(&self) -> &[PathBuf] {
        &self.batch.paths
    }

    /// Checks every file without reading any, and returns how many bytes they will give.
    pub(crate) fn measure(&mut self) -> Result<u64, IoError> {
        let add = |total, path: &PathBuf| {
            let sum = self.size(path).and_then(|size| self.check(size, total + size));
            sum.map_err(|cause| IoError::Read { path: path.clone(), cause })
        };
        let bytes = self.measured.map_or_else(|| self.batch.paths.iter().try_fold(0, add), Ok)?;
        Ok(*self.measured.insert(bytes))
    }

    /// Reads one piece, and returns the contents once they are whole.
    pub(crate) fn advance(&mut self) -> Result<Option<Vec<Vec<u8>>>, IoError> {
        let at = self.contents.len() - usize::from(self.open.is_some());
        if at < self.batch.paths.len() {
            let read = self.read_piece(at);
            read.map_err(|cause| IoError::Read { path: self.batch.paths[at].clone(), cause })?;
        }
        let is_whole = self.open.is_none() && self.contents.len() == self.batch.paths.len();
        Ok(is_whole.then(|| std::mem::take(&mut self.contents)))
    }

    fn read_piece(&mut self, at: usize) -> io::Result<()> {
        let mut file = match self.open.take() {
            Some(file) => file,
            None => self.start(at)?,
        };
        let count = file.by_ref().take(PIECE).read_to_end(&mut self.contents[at])? as u64;
        // The file may have grown since it was measured.
        self.total = self.check(self.contents[at].len() as u64, self.total + count)?;
        self.open = (count == PIECE).then_some(file);
        Ok(())
    }

    fn start(&mut self, at: usize) -> io::Result<Take<File>> {
        let path = &self.batch.paths[at];
        let size = self.size(path)?;
        self.check(size, self.total + size)?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size as usize)?;
        let mut file = File::open(path)?;
        // A start that is far past the end would be refused.
        file.seek(SeekFrom::Start(self.range.start.min(file.metadata()?.len())))?;
        self.contents.push(bytes);
        Ok(file.take(self.range.end.saturating_sub(self.range.start)))
    }

    /// Opens nothing: a pipe with no writer would block the thread for good.
    fn size(&self, path: &Path) -> io::Result<u64> {
        if let Some(first) = self.batch.inside.first() {
            let real = fs::canonicalize(path)?;
            if !self.batch.inside.iter().flat_map(fs::canonicalize).any(|it| real.starts_with(it)) {
                let why = format!("it leads outside {}", first.display());
                return Err(io::Error::new(ErrorKind::PermissionDenied, why));
            }
        }
        let metadata = fs::metadata(path)?;
        if metadata.is_dir() {
            return Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder, not a file"));
        } else if !metadata.is_file() {
            return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a regular file"));
        }
        Ok(metadata.len().min(self.range.end).saturating_sub(self.range.start))
    }

    fn check(&self, size: u64, total: u64) -> io::Result<u64> {
        let why = if size > LARGEST_FILE {
            format!("it is larger than the limit of {} GiB", LARGEST_FILE >> 30)
        } else if total > self.batch.most_bytes {
            format!("it takes the load past its limit of {} bytes", self.batch.most_bytes)
        } else {
            return Ok(total);
        };
        Err(io::Error::new(ErrorKind::FileTooLarge, why))
    }
}
