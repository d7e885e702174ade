//! Tells a device that is gone from one that only grumbles.
//!
//! ALSA's PulseAudio plugin reports errors by the thousand while it works. When its server dies it
//! reports the same kind, for ever, in a loop that takes a whole core. The difference is whether it
//! still takes samples.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rodio::cpal::ErrorKind;

/// Longer than an idle sound server takes to start a stream.
const PATIENCE: Duration = Duration::from_secs(3);

/// Both flags are relaxed: neither publishes anything else, and the doorbell that follows a loss
/// orders that store before the audio thread's load.
#[derive(Default)]
pub(super) struct Health {
    progressed: AtomicBool,
    lost: AtomicBool,
}

impl Health {
    /// The device has taken samples.
    pub fn note_progress(&self) {
        self.progressed.store(true, Relaxed);
    }

    pub fn is_lost(&self) -> bool {
        self.lost.load(Relaxed)
    }
}

/// Judges a device's errors as they come.
pub(super) struct ErrorWatch {
    health: Arc<Health>,
    /// The first error since the device last took samples.
    failing_since: Option<Instant>,
}

impl ErrorWatch {
    pub fn new(health: Arc<Health>) -> Self {
        Self { health, failing_since: None }
    }

    /// Returns true if the device is lost.
    pub fn note(&mut self, error: ErrorKind, now: Instant) -> bool {
        if self.health.progressed.swap(false, Relaxed) {
            self.failing_since = None;
        }
        let lost = matches!(error, ErrorKind::DeviceNotAvailable | ErrorKind::StreamInvalidated)
            || now - *self.failing_since.get_or_insert(now) >= PATIENCE;
        self.health.lost.fetch_or(lost, Relaxed);
        lost
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_mean_a_loss_only_when_no_samples_are_taken_between_them() {
        let health = Arc::new(Health::default());
        let mut watch = ErrorWatch::new(health.clone());
        let start = Instant::now();
        for turn in 0..5 {
            health.note_progress();
            assert!(!watch.note(ErrorKind::BackendError, start + PATIENCE * turn));
        }
        assert!(!health.is_lost());
        assert!(watch.note(ErrorKind::BackendError, start + PATIENCE * 5) && health.is_lost());
    }

    #[test]
    fn an_unplugged_device_is_lost_at_once() {
        assert!(
            ErrorWatch::new(Arc::default()).note(ErrorKind::DeviceNotAvailable, Instant::now())
        );
    }
}
