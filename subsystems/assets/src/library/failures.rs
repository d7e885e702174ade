//! The errors that have yet to be reported.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use tactus_jobs::Inbox;

use crate::AssetError;

/// Keeps memory flat if nobody takes them.
const MOST_KEPT: usize = 100;

#[derive(Default)]
pub(crate) struct Failures {
    errors: Inbox<AssetError>,
    /// Relaxed: the inbox orders each addition before the subtraction for the same error.
    count: AtomicUsize,
}

impl Failures {
    pub(super) fn add(&self, error: AssetError) {
        let one_more = |count| (count < MOST_KEPT).then_some(count + 1);
        if self.count.fetch_update(Relaxed, Relaxed, one_more).is_ok() {
            self.errors.push(error);
        }
    }

    pub(crate) fn take(&self) -> Vec<AssetError> {
        let errors = Vec::from_iter(self.errors.take_all());
        self.count.fetch_sub(errors.len(), Relaxed);
        errors
    }
}
