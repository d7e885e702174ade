//! The file thread. Every call returns a task handle at once, and runs in the order made.
//!
//! ```
//! use tactus_io::IoThread;
//! use tactus_platform::{Role, ThreadSpec};
//!
//! let thread = IoThread::start(ThreadSpec::new("io", Role::Io))?;
//! let manifest = thread.io().read("Cargo.toml").wait()?;
//! assert!(manifest.starts_with(b"[package]"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A file is written under a temporary name and renamed when whole, so a failure leaves the old
//! file as it was. Every error names the file and the cause.
#![forbid(unsafe_code)]

mod error;
mod read;
mod staged;

use std::io::{self, Write};
use std::path::PathBuf;

pub use error::IoError;
pub use read::LARGEST_FILE;
pub use staged::StagedFile;
use tactus_frame::{Device, DeviceThread, Port};
use tactus_jobs::Handle;
use tactus_platform::{Thread, ThreadSpec};

struct Disk;

impl Device for Disk {
    type Message = std::convert::Infallible;
}

/// Owns the file thread. Dropping it finishes the calls made so far.
pub struct IoThread(DeviceThread<Disk>);

impl IoThread {
    /// Starts the thread.
    pub fn start(spec: ThreadSpec) -> io::Result<Self> {
        DeviceThread::start(spec, |_| Disk).map(Self)
    }

    /// A way to call it.
    pub fn io(&self) -> Io {
        Io(self.0.port())
    }

    /// The thread's record.
    pub fn thread(&self) -> &Thread {
        self.0.thread()
    }
}

/// Calls the file thread, from any thread.
#[derive(Clone)]
pub struct Io(Port<Disk>);

impl Io {
    /// Reads a whole regular file of at most [`LARGEST_FILE`] bytes.
    #[track_caller]
    pub fn read(&self, path: impl Into<PathBuf>) -> Handle<Vec<u8>, IoError> {
        let path = path.into();
        self.0.call("read file", |_| {
            read::whole(&path).map_err(|cause| IoError::Read { path, cause })
        })
    }

    /// Replaces the file at `path` with `bytes`, making its folder if need be.
    #[track_caller]
    pub fn write(&self, path: impl Into<PathBuf>, bytes: Vec<u8>) -> Handle<(), IoError> {
        let path = path.into();
        self.writing(path.clone(), move || {
            let staged = StagedFile::create(&path)?;
            staged.file().write_all(&bytes)?;
            staged.publish()
        })
    }

    /// Runs `work` on the file thread, and blames `path` if it fails.
    ///
    /// This is for a [`StagedFile`] that is written in many pieces.
    #[track_caller]
    pub fn writing<T: Send + 'static>(
        &self,
        path: PathBuf,
        work: impl FnOnce() -> io::Result<T> + Send + 'static,
    ) -> Handle<T, IoError> {
        self.0.call("write file", |_| work().map_err(|cause| IoError::Write { path, cause }))
    }
}
