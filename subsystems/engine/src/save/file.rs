//! Hands a save's latest value to the thread that writes it, with no lock.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;

use arc_swap::ArcSwapOption;
use crossbeam_utils::atomic::AtomicCell;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tactus_io::{Io, IoError, StagedFile};
use tactus_jobs::Handle;

use super::json;
use crate::notice;

/// A value as it was after a number of changes.
pub(super) struct Version<T> {
    pub(super) changes: u64,
    pub(super) value: Arc<T>,
}

pub(super) struct File<T> {
    io: Io,
    path: PathBuf,
    unknown: json::Unknown,
    /// Boxed, so that the cell is one atomic word.
    unwritten: AtomicCell<Option<Box<Version<T>>>>,
    /// Whether a write that will take `unwritten` has yet to start.
    is_queued: AtomicBool,
    /// How many changes the file has. Relaxed: the writes to one path follow one another.
    written: AtomicU64,
    error: ArcSwapOption<String>,
}

impl<T> File<T> {
    pub(super) fn new(io: Io, path: PathBuf, unknown: json::Unknown) -> Arc<Self> {
        let (unwritten, is_queued, written, error) = Default::default();
        Arc::new(Self { io, path, unknown, unwritten, is_queued, written, error })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn error(&self) -> Option<String> {
        self.error.load().as_deref().cloned()
    }

    /// Lets go of a version whose write has not started, so that it can be changed in place.
    pub(super) fn withdraw(&self) {
        self.unwritten.take();
    }
}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> File<T> {
    /// Has `version`, or one that replaces it, written.
    #[track_caller]
    pub(super) fn offer(self: &Arc<Self>, version: Version<T>, not_before: Option<Instant>) {
        self.unwritten.store(Some(Box::new(version)));
        // The two swaps pair: a write that this finds queued will see the version.
        if !self.is_queued.swap(true, AcqRel) {
            let file = self.clone();
            let write = move || {
                file.is_queued.swap(false, AcqRel);
                file.unwritten.take().map_or(Ok(()), |version| file.catch_up(&version))
            };
            drop(self.io.writing_at(&self.path, not_before.unwrap_or_else(Instant::now), write));
        }
    }

    #[track_caller]
    pub(super) fn flush(self: &Arc<Self>, version: Version<T>) -> Handle<(), IoError> {
        let file = self.clone();
        self.io.writing(&self.path, move || file.catch_up(&version))
    }

    /// Writes `version` unless the file has it or a later one, and reports a first failure.
    fn catch_up(&self, version: &Version<T>) -> io::Result<()> {
        if version.changes <= self.written.load(Relaxed) {
            return Ok(());
        }
        let outcome = self.write(&version.value);
        if let Err(cause) = &outcome {
            let cause = io::Error::other(cause.to_string());
            let error = Arc::new(IoError::Write { path: self.path.clone(), cause }.to_string());
            if self.error.swap(Some(error.clone())).is_none() {
                notice(error);
            }
        } else {
            self.written.store(version.changes, Relaxed);
            self.error.store(None);
        }
        outcome
    }

    fn write(&self, value: &T) -> io::Result<()> {
        let text = json::write(value, &self.unknown)
            .map_err(|why| io::Error::other(format!("JSON cannot hold this value: {why}")))?;
        let staged = StagedFile::create(&self.path)?;
        staged.file().write_all(&text)?;
        staged.publish()
    }
}
