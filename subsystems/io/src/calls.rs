//! What a game can ask of the file thread.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Instant;

use tactus_frame::Port;
use tactus_jobs::{Demand, Handle, outside_promise};
use tactus_profiler::Label;

use crate::disk::Disk;
use crate::read::{PIECE, Reading};
use crate::steps::{Steps, steps};
use crate::write::Writing;
use crate::{Batch, Flight, IoError, Lease};

const WHOLE: Range<u64> = 0..u64::MAX;

/// Calls the file thread, from any thread.
///
/// ```
/// # use tactus_platform::{Role, ThreadSpec};
/// # let thread = tactus_io::IoThread::start(ThreadSpec::new("io", Role::Io))?;
/// # let (io, folder) = (thread.io(), tempfile::tempdir()?);
/// let path = folder.path().join("greeting");
/// let written = io.write(&path, b"good morning".to_vec());
/// assert_eq!(io.read_range(&path, 5..100).wait()?, b"morning"); // it follows the write
/// written.wait()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Io {
    pub(crate) port: Port<Disk>,
    pub(crate) flight: Flight,
}

impl Io {
    /// Reads a whole regular file of at most [`LARGEST_FILE`](crate::LARGEST_FILE) bytes.
    #[track_caller]
    pub fn read(&self, path: impl Into<PathBuf>) -> Handle<Vec<u8>, IoError> {
        self.read_range(path, WHOLE)
    }

    /// Reads part of a file of any size. The answer is short if the file ends first.
    ///
    /// A range of 256 KiB or less never waits for room, so that streams keep flowing.
    #[track_caller]
    pub fn read_range(
        &self,
        path: impl Into<PathBuf>,
        range: Range<u64>,
    ) -> Handle<Vec<u8>, IoError> {
        let (path, is_small) = (path.into(), range.end.saturating_sub(range.start) <= PIECE);
        let mut reading = Reading::new(Batch::of(&path), range);
        let only = |mut contents: Vec<_>| contents.swap_remove(0);
        if is_small {
            self.call("read file", path, add_read, move |_| Ok(reading.advance()?.map(only)))
        } else {
            self.queue(reading, move |contents, _| only(contents))
        }
    }

    /// Reads files whole, for a later stage to work on. All are checked before any is read.
    ///
    /// Their bytes stay in flight until the lease is dropped, so a slow stage holds the reads
    /// back and memory stays bounded. Drop it before waiting for another read.
    #[track_caller]
    pub fn read_batch(&self, batch: Batch) -> Handle<(Vec<Vec<u8>>, Lease), IoError> {
        self.queue(Reading::new(batch, WHOLE), |contents, lease| (contents, lease))
    }

    /// Replaces the file at `path` with `bytes`, making its folder if need be.
    #[track_caller]
    pub fn write(&self, path: impl Into<PathBuf>, bytes: Vec<u8>) -> Handle<(), IoError> {
        let mut writing = Writing::new(bytes);
        self.call("write file", path.into(), add_write(Instant::now()), move |path| {
            writing.advance(path).map_err(|cause| IoError::Write { path: path.into(), cause })
        })
    }

    /// From now on, each piece of a Background call waits while a frame thread of `jobs` needs its
    /// core. A game's file threads do so already.
    pub fn give_way_to(&self, jobs: &tactus_jobs::Spawner) {
        let gate = Some(jobs.gate().clone());
        self.port.post("join the gate", |disk| disk.gate = gate);
    }

    /// Runs `work` on the file thread, in its turn as a read of `path`, which it blames for an
    /// error. This is for listing a folder, or for reading from an archive.
    #[track_caller]
    pub fn reading<T: Send + 'static>(
        &self,
        path: impl Into<PathBuf>,
        work: impl FnOnce() -> io::Result<T> + Send + 'static,
    ) -> Handle<T, IoError> {
        let blame = |path, cause| IoError::Read { path, cause };
        self.call("read file", path.into(), add_read, in_one_piece(work, blame))
    }

    /// As [`reading`](Self::reading), as a write and on the thread that writes: for a
    /// [`StagedFile`](crate::StagedFile) that is filled bit by bit.
    #[track_caller]
    pub fn writing<T: Send + 'static>(
        &self,
        path: impl Into<PathBuf>,
        work: impl FnOnce() -> io::Result<T> + Send + 'static,
    ) -> Handle<T, IoError> {
        self.writing_at(path, Instant::now(), work)
    }

    /// As [`writing`](Self::writing), but not before `time` unless it is needed: when its handle is
    /// raised or waited for, for a later call on the same path, or as writes are finished.
    #[track_caller]
    pub fn writing_at<T: Send + 'static>(
        &self,
        path: impl Into<PathBuf>,
        time: Instant,
        work: impl FnOnce() -> io::Result<T> + Send + 'static,
    ) -> Handle<T, IoError> {
        let blame = |path, cause| IoError::Write { path, cause };
        self.call("write file", path.into(), add_write(time), in_one_piece(work, blame))
    }

    /// Runs `work` on the file thread, in its turn and in the profiler zone `name`. This is for a
    /// call that blocks and is about no one file.
    #[track_caller]
    pub fn run<T: Send + 'static>(
        &self,
        name: &'static str,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Handle<T, IoError> {
        let (label, (promise, handle)) = (Label::new(name), outside_promise(name));
        let (demand, mut work) = (promise.demand(), Some(work));
        let advance = move || Ok(work.take().map(|work| work()));
        self.port.post("take a file call", move |disk| {
            disk.read(demand, &[], steps(label, promise, advance))
        });
        handle
    }

    /// Finishes every earlier write, ahead of all other calls. It is for a process about to end.
    #[track_caller]
    pub fn finish_writes(&self) -> Handle<(), IoError> {
        self.port.call("finish writes", |disk| {
            disk.finish_writes();
            Ok(())
        })
    }

    /// The bytes of the reads that have been given room and not yet given it up.
    pub fn bytes_in_flight(&self) -> u64 {
        self.flight.bytes()
    }

    #[track_caller]
    fn call<T: Send + 'static>(
        &self,
        name: &'static str,
        path: PathBuf,
        add: impl FnOnce(&mut Disk, Demand, PathBuf, Steps) + Send + 'static,
        mut advance: impl FnMut(&Path) -> Result<Option<T>, IoError> + Send + 'static,
    ) -> Handle<T, IoError> {
        let (label, (promise, handle)) = (Label::new(name), outside_promise(name));
        self.port.post("take a file call", move |disk| {
            let (demand, own) = (promise.demand(), path.clone());
            add(disk, demand, path, steps(label, promise, move || advance(&own)));
        });
        handle
    }

    #[track_caller]
    fn queue<T: Send + 'static>(
        &self,
        reading: Reading,
        answer: impl Fn(Vec<Vec<u8>>, Lease) -> T + Send + 'static,
    ) -> Handle<T, IoError> {
        let (label, (promise, handle)) = (Label::new("read file"), outside_promise("read file"));
        let demand = promise.demand();
        let admit = move |mut reading: Reading, lease: Result<Lease, IoError>| {
            let mut room = Some(lease);
            steps(label, promise, move || {
                let lease = room.take().expect("no step follows an answer")?;
                let Some(contents) = reading.advance()? else {
                    room = Some(Ok(lease));
                    return Ok(None);
                };
                Ok(Some(answer(contents, lease)))
            })
        };
        self.port.post("take a file call", |disk| disk.queue(demand, reading, Box::new(admit)));
        handle
    }
}

fn add_read(disk: &mut Disk, demand: Demand, path: PathBuf, steps: Steps) {
    disk.read(demand, &[path], steps);
}

fn add_write(not_before: Instant) -> impl FnOnce(&mut Disk, Demand, PathBuf, Steps) {
    move |disk, demand, path, steps| disk.write(demand, path, not_before, steps)
}

fn in_one_piece<T>(
    work: impl FnOnce() -> io::Result<T>,
    blame: fn(PathBuf, io::Error) -> IoError,
) -> impl FnMut(&Path) -> Result<Option<T>, IoError> {
    let mut work = Some(work);
    move |path| work.take().map(|work| work()).transpose().map_err(|why| blame(path.into(), why))
}
