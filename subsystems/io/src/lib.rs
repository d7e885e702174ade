//! The file thread. Every call returns a task handle at once.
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
//! - Calls are served by the tier of their handles, and then by age. Waiting on a handle raises
//!   it, and cancelling it stops the call.
//! - Files move in pieces, so a large one holds up a more urgent call for one piece at most.
//! - After [`Io::give_way_to`], Background calls move only on cores that frames leave.
//! - A second thread writes, so a read never waits for the flush of another file.
//! - The calls on one path keep their order, whatever their tiers: a read sees every earlier write
//!   and no later one.
//! - Reads wait their turn while [`BYTES_IN_FLIGHT`] are in use.
//! - A file is written under a temporary name and renamed when whole, so a failure or a kill
//!   leaves the old file or the new one. Writes are finished when the thread stops.
//! - Every error names the file and the cause.
#![forbid(unsafe_code)]

mod calls;
mod disk;
mod error;
mod flight;
mod order;
mod read;
mod staged;
mod steps;
mod write;
mod writer;

use std::io;

pub use calls::Io;
use disk::Disk;
pub use error::IoError;
use flight::Flight;
pub use flight::{BYTES_IN_FLIGHT, Lease};
pub use read::{Batch, LARGEST_FILE};
pub use staged::StagedFile;
use tactus_frame::DeviceThread;
use tactus_platform::{Thread, ThreadSpec};
use writer::Writer;

/// Owns the file thread. Dropping it finishes the writes made so far, and fails the reads.
pub struct IoThread {
    device: DeviceThread<Disk>,
    writer: Thread,
    flight: Flight,
}

impl IoThread {
    /// Starts the thread, and one with the same name and placement that writes for it.
    pub fn start(spec: ThreadSpec) -> io::Result<Self> {
        let flight = Flight::default();
        let shared = flight.clone();
        let writer = Writer::start(spec.clone())?;
        let record = writer.thread().clone();
        let device = DeviceThread::start(spec, |doorbell| Disk::new(doorbell, shared, writer))?;
        Ok(Self { device, writer: record, flight })
    }

    /// A way to call it.
    pub fn io(&self) -> Io {
        Io { port: self.device.port(), flight: self.flight.clone() }
    }

    /// The thread's record.
    pub fn thread(&self) -> &Thread {
        self.device.thread()
    }

    /// The record of the thread that writes.
    pub fn writer(&self) -> &Thread {
        &self.writer
    }
}
