//! Each kind of background work, and what a frame does that needs the same lock.

use std::array;
use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use crossbeam_utils::atomic::AtomicCell;
use serde::{Deserialize, Serialize};
use tactus::jobs::{checkpoint, for_each, lock};
use tactus_bench_common::{compute, time};

use crate::waits::cpu_time;

/// In a job that computes: 50 ms. A slice is as long as an item of a frame.
const LONG_JOB_SLICES: usize = 2_000;

/// In a job that is counted only at its end, and so has to be short: 10 ms.
pub const SHORT_JOB_SLICES: usize = 400;

/// How long the mutex is held, and then left alone: 0.2 ms, or 0.8 ms round a loop.
const HELD_SLICES: usize = 8;
const HELD_LOOP_SLICES: usize = 32;

/// Past the largest size that glibc ever takes from its heap.
const MAPPED_BYTES: usize = 33 << 20;

pub const WRITTEN_BYTES: usize = 10_000_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Background {
    /// Computes, with no checkpoints.
    Compute,
    /// Computes, with checkpoints.
    Checkpoints,
    /// The same, and is due in a few frames.
    Due,
    /// Makes many small allocations. Each frame frees 4 KB that it allocated.
    Allocate,
    /// Allocates, fills and frees 33 MiB. Each frame allocates and frees as much.
    Map,
    /// Loads GLB files with PNG textures.
    Decode,
    DecodeInHelpers,
    /// Computes in helpers, with no checkpoints.
    Helpers,
    /// The same, and is due in a few frames.
    DueHelpers,
    /// The same, and is raised to Normal.
    RaisedHelpers,
    /// Holds a mutex half of the time. Each frame takes it.
    Mutex,
    /// The same, round a parallel loop with checkpoints.
    MutexRoundLoop,
    /// Prints without end. Each frame prints a line.
    Print,
    /// Writes and flushes a 10 MB file each second.
    Write,
    /// Spawns, counts, sets due frames and loads assets. Each frame does so with the same objects.
    EngineCalls,
}

impl Background {
    pub fn uses_helpers(self) -> bool {
        use Background::*;

        matches!(self, DecodeInHelpers | Helpers | DueHelpers | RaisedHelpers)
    }

    pub fn loads_assets(self) -> bool {
        matches!(self, Self::Decode | Self::DecodeInHelpers | Self::EngineCalls)
    }

    /// Whether frames need a lock that it takes, and that is not the engine's.
    pub fn shares_a_lock(self) -> bool {
        use Background::*;

        matches!(self, Allocate | Map | Mutex | MutexRoundLoop | Print)
    }

    /// Whether it could use every core, and counts the CPU time that it gets.
    pub fn counts_cpu_time(self) -> bool {
        use Background::*;

        matches!(
            self,
            Compute | Checkpoints | Due | Allocate | Map | Helpers | DueHelpers | RaisedHelpers
        )
    }

    /// How many jobs are queued or running at once.
    pub fn jobs(self, cores: usize) -> usize {
        match self {
            // Several holders would queue for the mutex ahead of the frame.
            Self::Mutex | Self::MutexRoundLoop | Self::Write => 1,
            _ => 3 * cores,
        }
    }
}

/// What the jobs of a run share with its frames. The counts order nothing, so they are relaxed.
pub struct Work {
    pub kind: Background,
    pub slice_steps: u32,
    is_stopped: AtomicBool,
    slices: AtomicU64,
    cpu_nanos: AtomicU64,
    /// The CPU time spent freeing large buffers, and how many there were.
    free_nanos: AtomicU64,
    frees: AtomicU64,
    /// Tactus's mutex if it is the scheduler, or else the standard one.
    tactus_mutex: Option<lock::Mutex<()>>,
    std_mutex: std::sync::Mutex<()>,
    block_for_frame: AtomicCell<Option<Box<[u8; 4096]>>>,
}

impl Work {
    pub fn new(kind: Background, slice_steps: u32, is_tactus: bool) -> Self {
        const { assert!(AtomicCell::<Option<Box<[u8; 4096]>>>::is_lock_free()) };
        let [slices, cpu_nanos, free_nanos, frees] = Default::default();
        Self {
            kind,
            slice_steps,
            is_stopped: false.into(),
            slices,
            cpu_nanos,
            free_nanos,
            frees,
            tactus_mutex: is_tactus.then(|| lock::Mutex::new("shared with frames", ())),
            std_mutex: Default::default(),
            block_for_frame: Default::default(),
        }
    }

    /// Has running jobs end soon.
    pub fn stop(&self) {
        self.is_stopped.store(true, Relaxed);
    }

    /// Calls `body` with each number below `count`, unless the work is stopped first.
    pub fn repeat(&self, count: usize, body: impl FnMut(usize)) {
        (0..count).take_while(|_| !self.is_stopped.load(Relaxed)).for_each(body);
    }

    /// One job, of a kind that needs nothing from a scheduler but a thread.
    pub fn run_job(&self) {
        match self.kind {
            Background::Compute => self.repeat(LONG_JOB_SLICES, |_| self.slice()),
            Background::Checkpoints | Background::Due => {
                self.repeat(LONG_JOB_SLICES, |_| self.slice_after_checkpoint());
            }
            Background::Allocate => self.add_cpu_time(cpu_time(|| self.allocate())),
            Background::Map => self.add_cpu_time(cpu_time(|| self.repeat(1, |_| self.map()))),
            Background::Mutex => self.repeat(SHORT_JOB_SLICES / HELD_SLICES, |_| {
                self.locked(|| (0..HELD_SLICES).for_each(|_| self.slice()));
                (0..HELD_SLICES).for_each(|_| self.slice());
            }),
            Background::MutexRoundLoop => self.repeat(SHORT_JOB_SLICES / HELD_LOOP_SLICES, |_| {
                self.locked(|| for_each(0..HELD_LOOP_SLICES, |_| self.slice_after_checkpoint()));
                (0..HELD_LOOP_SLICES).for_each(|_| self.slice_after_checkpoint());
            }),
            Background::Print => self.repeat(10_000, |line| {
                println!("background work has come to line {line}");
                compute(self.slice_steps / 25);
            }),
            _ => unreachable!("the drivers start this kind in their own ways"),
        }
    }

    fn slice(&self) {
        compute(self.slice_steps);
        self.slices.fetch_add(1, Relaxed);
    }

    fn slice_after_checkpoint(&self) {
        checkpoint();
        self.slice();
    }

    fn allocate(&self) {
        self.repeat(SHORT_JOB_SLICES, |_| {
            black_box::<[Vec<u8>; 256]>(array::from_fn(|n| vec![1; 16 << (n % 8)]));
            self.block_for_frame.store(Some(Box::new([1; _])));
        });
    }

    fn map(&self) {
        let buffer = black_box(vec![1_u8; MAPPED_BYTES]);
        self.free_nanos.fetch_add(cpu_time(|| drop(buffer)).as_nanos() as u64, Relaxed);
        self.frees.fetch_add(1, Relaxed);
    }

    fn locked(&self, body: impl FnOnce()) {
        let _held = match &self.tactus_mutex {
            Some(mutex) => (Some(mutex.lock()), None),
            None => (None, Some(self.std_mutex.lock())),
        };
        body();
    }

    /// Does what a frame does with the [shared lock](Background::shares_a_lock), and times it.
    pub fn use_shared_lock(&self) -> Duration {
        time(|| match self.kind {
            Background::Allocate => drop(self.block_for_frame.take()),
            Background::Map => drop(black_box(Vec::<u8>::with_capacity(MAPPED_BYTES))),
            Background::Mutex | Background::MutexRoundLoop => self.locked(|| ()),
            Background::Print => println!("a frame has something to say"),
            _ => unreachable!("it shares no lock"),
        })
    }

    /// The CPU time that a holder needs before it lets go of that lock, where a slice takes `slice`.
    /// It is too short to count for the allocator and for standard output.
    pub fn holder_needs(&self, slice: Duration) -> Duration {
        match self.kind {
            Background::Map => Duration::from_nanos(
                self.free_nanos.load(Relaxed) / self.frees.load(Relaxed).max(1),
            ),
            Background::Mutex => slice * HELD_SLICES as u32,
            Background::MutexRoundLoop => slice * HELD_LOOP_SLICES as u32,
            _ => Duration::ZERO,
        }
    }

    pub fn add_cpu_time(&self, time: Duration) {
        self.cpu_nanos.fetch_add(time.as_nanos() as u64, Relaxed);
    }

    /// What has been done since the last call: slices, and the CPU time of other work.
    pub fn take_progress(&self) -> (u32, Duration) {
        (self.slices.swap(0, Relaxed) as u32, Duration::from_nanos(self.cpu_nanos.swap(0, Relaxed)))
    }
}
