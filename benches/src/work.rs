//! The work that every scheduler is given, and the check that it was done.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

pub use tactus_bench_common::{compute, leak, scramble};

/// Steps in one unit of work.
pub const UNIT: u32 = 700;

/// A hash of `values` that is the same in every process of this program.
pub fn digest(values: impl IntoIterator<Item = impl Hash>) -> u64 {
    let mut hasher = DefaultHasher::new();
    values.into_iter().for_each(|value| value.hash(&mut hasher));
    hasher.finish()
}

/// Counts how often each item runs. Until the audit, that costs one predictable branch.
#[derive(Default)]
pub struct Ledger {
    runs: OnceLock<Box<[AtomicU32]>>,
}

impl Ledger {
    #[inline]
    pub fn record(&self, item: usize) {
        if let Some(runs) = self.runs.get() {
            runs[item].fetch_add(1, Relaxed);
        }
    }

    /// During the audit, panics unless all of `items` have run.
    #[inline]
    pub fn require<I: IntoIterator<Item = usize>>(&self, items: impl FnOnce() -> I) {
        if let Some(runs) = self.runs.get() {
            for item in items() {
                assert!(runs[item].load(Relaxed) > 0, "item {item} ran after its successor");
            }
        }
    }

    /// Panics unless `iteration` runs each of `len` items exactly `times` times.
    pub fn audit(&self, len: usize, times: u32, iteration: impl FnOnce()) {
        let runs = self.runs.get_or_init(|| (0..len).map(|_| AtomicU32::new(0)).collect());
        iteration();
        for (item, runs) in runs.iter().enumerate() {
            assert_eq!(runs.load(Relaxed), times, "runs of item {item}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "runs of item 1")]
    fn the_audit_finds_a_skipped_item() {
        let ledger = Ledger::default();
        ledger.audit(2, 1, || ledger.record(0));
    }

    #[test]
    #[should_panic(expected = "runs of item 0")]
    fn the_audit_finds_a_repeated_item() {
        let ledger = Ledger::default();
        ledger.audit(1, 1, || (0..2).for_each(|_| ledger.record(0)));
    }

    #[test]
    #[should_panic(expected = "item 0 ran after")]
    fn the_audit_finds_a_broken_order() {
        let ledger = Ledger::default();
        ledger.audit(2, 1, || ledger.require(|| [0]));
    }
}
