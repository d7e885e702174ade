//! Why a load failed.

use std::path::PathBuf;

use tactus_io::IoError;
use tactus_jobs::TaskError;

/// A failed load. It displays as one line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AssetError {
    /// The file could not be read.
    #[error(transparent)]
    Read(#[from] IoError),
    /// The file was read, but cannot be used.
    #[error("cannot load {}: {fault}", path.display())]
    Decode {
        /// The file that was asked for.
        path: PathBuf,
        /// What is wrong with it.
        fault: Fault,
    },
    /// The load was cancelled, or its task panicked.
    #[error(transparent)]
    Task(#[from] TaskError),
}

/// What is wrong with a file that was read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// It has no bytes.
    #[error("the file is empty")]
    Empty,
    /// It is in no format that is known here.
    #[error("it is not a glTF model or a WAV, FLAC, Ogg or MP3 sound")]
    UnknownFormat,
    /// It was loaded as a model.
    #[error("it is a sound, not a model")]
    SoundAsModel,
    /// It was loaded as a sound.
    #[error("it is a model, not a sound")]
    ModelAsSound,
    /// It ends early. The text says how that shows.
    #[error("it is truncated: {0}")]
    Truncated(String),
    /// It breaks the rules of its format. The text says which.
    #[error("it is malformed: {0}")]
    Malformed(String),
    /// It needs the named codec, version or extension.
    #[error("{0} is not supported")]
    Unsupported(String),
    /// It is past a size limit.
    #[error("it is too large: the limit is {limit} {unit}")]
    TooLarge {
        /// The most that is allowed.
        limit: u64,
        /// What the limit counts.
        unit: &'static str,
    },
    /// A model refers to this URI, which is absolute, a URL, or climbs out of its folder.
    #[error("it refers to {0:?}, which is not a file inside the model's folder")]
    OutsideFolder(String),
    /// A buffer or image that a model refers to could not be read.
    #[error("{0}")]
    Companion(IoError),
}

impl Fault {
    /// A part of the file declares more bytes than the file holds.
    pub(crate) fn short(part: &str, present: usize, declared: u64) -> Self {
        Self::Truncated(format!("{part} has {present} of its {declared} bytes"))
    }
}

/// Builds a [`Fault::Malformed`] from format arguments.
macro_rules! malformed {
    ($($text:tt)*) => { $crate::error::Fault::Malformed(format!($($text)*)) };
}
pub(crate) use malformed;
