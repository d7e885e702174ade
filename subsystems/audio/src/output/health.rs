//! Tells a device that is gone from one that only grumbles, and keeps either from taking a core.
//!
//! ALSA's PulseAudio plugin fails until its stream has started, and for ever once its server has
//! died, with the same error. cpal tries again at once, on a thread of high priority. So after a run
//! of errors that thread is held, and gets one more try at each tick of the clock that stands in.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use rodio::cpal::ErrorKind;
use tactus_platform::Parker;

use crate::link::Shared;

/// Longer than an idle sound server takes to start a stream.
pub(super) const PATIENCE: Duration = Duration::from_secs(3);

/// Errors in a row, with no samples taken between them, after which a device is failing.
pub(super) const LONGEST_RUN: u32 = 32;

/// Time for the keeper to tell cpal to stop, which a real-time thread that spun might not leave it.
const CLOSING: Duration = Duration::from_millis(2);

/// The atomics are relaxed: none publishes anything else, and a wake-up follows each that must be
/// acted on.
#[derive(Default)]
pub(super) struct Health {
    progressed: AtomicBool,
    failing: AtomicBool,
    lost: AtomicBool,
    closing: AtomicBool,
    gaps: AtomicU64,
    held: Parker,
}

impl Health {
    /// The device has taken samples.
    pub fn note_progress(&self) {
        self.progressed.store(true, Relaxed);
    }

    /// The device or its ring has run dry.
    pub fn note_gap(&self, shared: &Shared) {
        shared.count_underrun();
        self.gaps.fetch_add(1, Relaxed);
        shared.ring_keeper();
    }

    /// How many gaps there have been since the last call.
    pub fn take_gaps(&self) -> u64 {
        self.gaps.swap(0, Relaxed)
    }

    /// Whether its thread has been held since the last call.
    pub fn take_failing(&self) -> bool {
        self.failing.swap(false, Relaxed)
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Relaxed)
    }

    pub fn nudge(&self) {
        self.held.unpark();
    }

    /// Lets the device's thread go, so that it can be joined.
    pub fn close(&self) {
        self.closing.store(true, Relaxed);
        self.nudge();
    }
}

/// Judges a device's errors as they come, on the device's thread.
pub(super) struct ErrorWatch {
    health: Arc<Health>,
    shared: Arc<Shared>,
    /// The time of the first error since the device last took samples, and the number since.
    run: Option<(Instant, u32)>,
}

impl ErrorWatch {
    pub fn new(health: Arc<Health>, shared: Arc<Shared>) -> Self {
        Self { health, shared, run: None }
    }

    pub fn handle(&mut self, error: ErrorKind) {
        let now = Instant::now();
        if self.judge(error, now) {
            self.health.held.park(self.health.closing.load(Relaxed).then_some(now + CLOSING));
        }
    }

    /// Returns true if the device is failing.
    pub fn judge(&mut self, error: ErrorKind, now: Instant) -> bool {
        let progressed = self.health.progressed.swap(false, Relaxed);
        if progressed {
            self.run = None;
        }
        if error == ErrorKind::Xrun && progressed {
            self.health.note_gap(&self.shared);
        }
        let (since, errors) = self.run.get_or_insert((now, 0));
        *errors = errors.saturating_add(1);
        let is_failing = *errors > LONGEST_RUN;
        if matches!(error, ErrorKind::DeviceNotAvailable | ErrorKind::StreamInvalidated)
            || (is_failing && now - *since >= PATIENCE)
        {
            self.health.lost.store(true, Relaxed);
            self.shared.ring_keeper();
        }
        if *errors == LONGEST_RUN + 1 {
            self.health.failing.store(true, Relaxed);
            self.shared.audio_thread.unpark();
        }
        is_failing
    }
}
