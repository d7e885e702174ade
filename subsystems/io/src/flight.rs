//! Counts the bytes that reads have claimed and not yet given up.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use tactus_frame::Doorbell;
use tactus_jobs::Demand;

/// How many bytes reads may have in flight: 128 MiB. Pressing reads have that much again to
/// themselves, so that they never wait for Background work. A larger read runs alone.
pub const BYTES_IN_FLIGHT: u64 = 128 << 20;

/// The bytes of ordinary reads, and of pressing ones.
///
/// Relaxed: they guard no data. Only the file thread adds to them, and the doorbell orders a
/// subtraction before that thread's next look.
#[derive(Clone, Default)]
pub(crate) struct Flight(Arc<[AtomicU64; 2]>);

/// Keeps the bytes of a [`Batch`](crate::Batch) counted as in flight until it is dropped.
pub struct Lease {
    bytes: u64,
    account: usize,
    flight: Flight,
    doorbell: Doorbell,
}

impl Flight {
    pub(crate) fn bytes(&self) -> u64 {
        self.0.iter().map(|bytes| bytes.load(Relaxed)).sum()
    }

    /// Claims `bytes` if there is room for them.
    pub(crate) fn lease(&self, bytes: u64, demand: &Demand, doorbell: &Doorbell) -> Option<Lease> {
        let in_use = self.0[usize::from(demand.is_pressing())].load(Relaxed);
        let has_room = in_use == 0 || in_use + bytes <= BYTES_IN_FLIGHT;
        has_room.then(|| self.force(bytes, demand, doorbell))
    }

    /// Claims `bytes` even if there is none.
    pub(crate) fn force(&self, bytes: u64, demand: &Demand, doorbell: &Doorbell) -> Lease {
        let account = usize::from(demand.is_pressing());
        self.0[account].fetch_add(bytes, Relaxed);
        Lease { bytes, account, flight: self.clone(), doorbell: doorbell.clone() }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.flight.0[self.account].fetch_sub(self.bytes, Relaxed);
        self.doorbell.ring();
    }
}
