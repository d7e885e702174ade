//! Remembers what an item costs at each call site of a loop.

use std::cell::Cell;

use crate::pool::FrameState;

/// Sites that share an entry are measured more often, nothing worse.
const SITES: usize = 256;
/// Calls between measurements, so that the clock costs a tiny loop next to nothing. The first
/// call in each frame is always measured.
const TRUSTED_CALLS: u8 = 31;

/// One seat's measurements.
pub(crate) struct Costs {
    sites: Box<[Site; SITES]>,
    /// Nanoseconds of small loops in the given frame, none of which was worth a wake alone.
    small_work: Cell<(FrameState, f32)>,
}

#[derive(Default)]
pub(super) struct Site {
    key: Cell<usize>,
    /// Zero until measured.
    item_nanos: Cell<f32>,
    measured_in: Cell<FrameState>,
    trusted_calls: Cell<u8>,
}

impl Default for Costs {
    fn default() -> Self {
        Self {
            sites: Box::new(std::array::from_fn(|_| Site::default())),
            small_work: Cell::default(),
        }
    }
}

impl Costs {
    #[inline]
    pub(super) fn site(&self, key: usize) -> &Site {
        let hash = (key as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SITES.ilog2());
        let site = &self.sites[hash as usize];
        if site.key.get() != key {
            site.key.set(key);
            site.item_nanos.set(0.0);
            site.trusted_calls.set(0);
        }
        site
    }

    /// Adds up small loops, and tells when they have reached `enough` nanoseconds together.
    pub(super) fn small_loops_add_up(&self, frame: FrameState, nanos: f32, enough: f32) -> bool {
        let (seen_in, earlier) = self.small_work.get();
        let total = nanos + if seen_in == frame { earlier } else { 0.0 };
        self.small_work.set((frame, if total < enough { total } else { 0.0 }));
        total >= enough
    }
}

impl Site {
    #[inline]
    pub(super) fn item_nanos(&self) -> Option<f32> {
        Some(self.item_nanos.get()).filter(|&nanos| nanos > 0.0)
    }

    /// Whether this call may go unmeasured.
    #[inline]
    pub(super) fn use_trust(&self, frame: FrameState) -> bool {
        let calls = self.trusted_calls.get();
        self.trusted_calls.set(calls.saturating_sub(1));
        calls > 0 && self.measured_in.get() == frame
    }

    /// A figure that disagrees with the last may be an interruption, so it is checked again.
    pub(super) fn record(&self, frame: FrameState, item_nanos: f32) {
        let item_nanos = item_nanos.max(f32::MIN_POSITIVE);
        let ratio = self.item_nanos.replace(item_nanos) / item_nanos;
        self.trusted_calls.set(if (0.5..2.0).contains(&ratio) { TRUSTED_CALLS } else { 0 });
        self.measured_in.set(frame);
    }
}
