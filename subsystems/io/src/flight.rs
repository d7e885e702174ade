//! Counts the bytes that reads have claimed and not yet given up.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use tactus_frame::Doorbell;
use tactus_jobs::Tier;

/// How many bytes Background reads may have in flight: 128 MiB. Raised reads may have twice that,
/// so that they do not wait for Background work. A larger read runs when no other is in flight.
pub const BYTES_IN_FLIGHT: u64 = 128 << 20;

/// Relaxed: it guards no data. Only the file thread adds to it, and the doorbell orders a
/// subtraction before that thread's next look.
#[derive(Clone, Default)]
pub(crate) struct Flight(Arc<AtomicU64>);

/// Keeps the bytes of a [`Batch`](crate::Batch) counted as in flight until it is dropped.
pub struct Lease {
    bytes: u64,
    flight: Flight,
    doorbell: Doorbell,
}

impl Flight {
    pub(crate) fn bytes(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub(crate) fn lease(&self, bytes: u64, tier: Tier, doorbell: &Doorbell) -> Option<Lease> {
        let limit = BYTES_IN_FLIGHT * if tier == Tier::Background { 1 } else { 2 };
        let in_use = self.bytes();
        (in_use == 0 || in_use + bytes <= limit).then(|| {
            self.0.fetch_add(bytes, Relaxed);
            Lease { bytes, flight: self.clone(), doorbell: doorbell.clone() }
        })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.flight.0.fetch_sub(self.bytes, Relaxed);
        self.doorbell.ring();
    }
}
