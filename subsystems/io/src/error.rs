//! Why a file could not be read or written.

use std::io;
use std::path::PathBuf;

use tactus_jobs::TaskError;

/// A failed call to the file thread.
#[derive(Debug, thiserror::Error)]
pub enum IoError {
    /// The file could not be read.
    #[error("cannot read {path}: {cause}")]
    Read {
        /// The file.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// The file could not be written.
    #[error("cannot write {path}: {cause}")]
    Write {
        /// The file.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// The call was cancelled, or the thread has stopped.
    #[error(transparent)]
    Task(#[from] TaskError),
}
