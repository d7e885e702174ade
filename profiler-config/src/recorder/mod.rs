//! The flight recorder: a ring for each thread, in memory or in a mapped file.

mod black_box;
mod block;
mod lane;
mod load;
mod names;
#[cfg_attr(any(target_os = "linux", target_os = "android"), path = "os/linux.rs")]
#[cfg_attr(not(any(target_os = "linux", target_os = "android")), path = "os/portable.rs")]
mod os;
mod rings;
mod settings;
mod stalls;

use std::io;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

pub(crate) use lane::{Begun, LaneWriter};
use once_cell::race::OnceBox;
pub(crate) use os::process_cpu_time_of;
use rings::Rings;
pub use settings::RecorderSettings;

use crate::local::{self, Seat};
use crate::switch::{Listener, is_on};
use crate::trace::{Role, Trace};

/// The time that records hold.
#[inline]
pub(crate) fn nanos(time: Instant) -> u64 {
    /// Threads race to set it, so none waits for another.
    static ORIGIN: OnceBox<Instant> = OnceBox::new();
    let since = time.saturating_duration_since(*ORIGIN.get_or_init(|| Instant::now().into()));
    since.as_secs() * 1_000_000_000 + u64::from(since.subsec_nanos())
}

/// A handle on a recorder, for any thread. Clones are cheap.
///
/// Each thread writes 32-byte records to a ring of its own. When that is full its oldest records
/// go. Spins, lock holds and shared calls that take under 1.5 µs are not kept.
///
/// ```
/// use tactus_profiler::{Recorder, RecorderSettings, Recording, trace::Trace, zone};
///
/// let _recording = Recording::start(RecorderSettings::default())?;
/// drop(zone("load level"));
/// let file = Recorder::current().expect("this thread is covered").snapshot().to_bytes();
/// assert_eq!(Trace::from_bytes(&file)?.lanes.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Recorder(Arc<Shared>);

struct Shared {
    /// Counts the process's recordings, from 1.
    number: u64,
    settings: RecorderSettings,
    /// Zero until a frame is late. Relaxed: it guards no data.
    last_late_frame: AtomicU64,
    rings: Rings,
}

impl Recorder {
    /// The recorder that covers the calling thread. In a game, every engine thread has one.
    pub fn current() -> Option<Self> {
        is_on().then(local::recorder).flatten()
    }

    /// Covers the calling thread from now on. Threads that the engine starts do so themselves.
    pub fn adopt_thread(self) {
        Seat::of(self).take_up();
    }

    /// Sets how long after it was due a frame may end. `Spawner::set_period` sets it to the period.
    ///
    /// In a loop that states no period, a [`Cadence`](crate::lateness::Cadence) says when frames
    /// were due.
    pub fn set_budget(&self, budget: Option<Duration>) {
        let nanos = |budget: Duration| budget.as_nanos().try_into().unwrap_or(u64::MAX);
        self.0.rings.set_budget(budget.map_or(0, nanos));
    }

    /// The number of the last frame that was late. It costs one load.
    pub fn last_late_frame(&self) -> Option<u64> {
        Some(self.0.last_late_frame.load(Relaxed)).filter(|&frame| frame > 0)
    }

    /// Copies all that the rings hold, and stops no thread. It is work for a background job.
    pub fn snapshot(&self) -> Trace {
        self.snapshot_of_last(Duration::MAX)
    }

    /// As [`snapshot`](Self::snapshot), for the last `stretch` of time only, and as much cheaper.
    pub fn snapshot_of_last(&self, stretch: Duration) -> Trace {
        self.0.rings.read(Instant::now().checked_sub(stretch).map_or(0, nanos))
    }

    pub(crate) fn number(&self) -> u64 {
        self.0.number
    }

    pub(crate) fn add_lane(&self, name: &str, role: Role) -> Option<LaneWriter> {
        let block = self.0.rings.add(self.0.settings.layout(role), name, role)?;
        Some(LaneWriter::new(self.clone(), block, role))
    }
}

/// Keeps a recorder running. It dereferences to its [`Recorder`].
///
/// It covers the thread that starts it, and the threads that the engine starts from there. The threads
/// of a scheduler that is running already join it at that scheduler's next frame.
///
/// Dropping it [finishes](Self::finish) it and ignores any error. After a panic, its file reads as
/// having ended abruptly.
///
/// On Linux and Android it handles `SIGCONT`, unless the program does, to learn when the process
/// was stopped.
pub struct Recording {
    recorder: Recorder,
    /// The thread's seat before this, until it is given back.
    outer: Option<Seat>,
    _listener: Listener,
    _stays_on_its_thread: PhantomData<*const ()>,
}

impl Recording {
    /// Starts recording. It fails only for a file, or for rings that are too large.
    pub fn start(settings: RecorderSettings) -> io::Result<Self> {
        static RECORDINGS: AtomicU64 = AtomicU64::new(0);
        settings.check()?;
        nanos(Instant::now());
        if crate::switch::IS_COMPILED_IN {
            os::watch_for_stops();
        }
        let (rings, last_late_frame) = (Rings::new(&settings)?, AtomicU64::new(0));
        // Relaxed: the numbers need only rise.
        let number = RECORDINGS.fetch_add(1, Relaxed) + 1;
        let recorder = Recorder(Arc::new(Shared { number, settings, last_late_frame, rings }));
        let outer = Some(Seat::of(recorder.clone()).take_up());
        Ok(Self { recorder, outer, _listener: Listener::new(), _stays_on_its_thread: PhantomData })
    }

    /// Stops, and cuts the file down to what was recorded, if there is a file.
    pub fn finish(mut self) -> io::Result<()> {
        self.stop();
        self.recorder.0.rings.finish()
    }

    fn stop(&mut self) {
        if let Some(outer) = self.outer.take() {
            outer.take_up();
        }
    }
}

impl Deref for Recording {
    type Target = Recorder;

    fn deref(&self) -> &Recorder {
        &self.recorder
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.stop();
        if !std::thread::panicking() {
            _ = self.recorder.0.rings.finish();
        }
    }
}
