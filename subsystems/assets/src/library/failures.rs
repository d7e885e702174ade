//! The errors that have yet to be reported.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use tactus_jobs::lock::Mutex;

use crate::AssetError;

/// Keeps memory flat if nobody takes them.
const MOST_KEPT: usize = 100;

pub(crate) struct Failures {
    errors: Mutex<Vec<AssetError>>,
    /// Changed only under the lock, which orders the list. A stale read is put right by the next.
    any: AtomicBool,
}

impl Default for Failures {
    fn default() -> Self {
        Self { errors: Mutex::new("asset failures", Vec::new()), any: AtomicBool::new(false) }
    }
}

impl Failures {
    pub(super) fn add(&self, error: AssetError) {
        let mut errors = self.errors.lock();
        if errors.len() < MOST_KEPT {
            errors.push(error);
        }
        self.any.store(true, Relaxed);
    }

    pub(crate) fn take(&self) -> Vec<AssetError> {
        if !self.any.load(Relaxed) {
            return Vec::new();
        }
        let mut errors = self.errors.lock();
        self.any.store(false, Relaxed);
        std::mem::take(&mut errors)
    }
}
