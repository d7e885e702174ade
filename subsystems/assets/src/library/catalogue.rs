//! Which assets are in memory, and which of them to drop for the budget's sake.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};

use super::Hold;
use super::record::{Key, Record};
use crate::{AssetStats, Status};

/// Charged for each asset on top of its own bytes, so that empty ones are evicted too.
const BOOKKEEPING: usize = 512;

/// Each method returns the records that it takes out, for the caller to drop after unlocking.
pub(super) struct Catalogue {
    entries: HashMap<Key, Entry>,
    /// The entries that nobody holds, by when they were released.
    unused: BTreeMap<u64, Arc<Record>>,
    releases: u64,
    pub(super) stats: AssetStats,
}

struct Entry {
    record: Arc<Record>,
    hold: Weak<Hold>,
    /// Its place in `unused`.
    released: Option<u64>,
    bytes: usize,
}

impl Catalogue {
    pub(super) fn new(budget: usize) -> Self {
        let stats = AssetStats { budget, ..AssetStats::default() };
        Self { entries: HashMap::new(), unused: BTreeMap::new(), releases: 0, stats }
    }

    pub(super) fn hold(
        &mut self,
        key: &Key,
        new_hold: impl FnOnce(Arc<Record>) -> Hold,
    ) -> Option<Arc<Hold>> {
        let entry = self.entries.get_mut(key)?;
        entry.released.take().map(|released| self.unused.remove(&released));
        let hold = entry.hold.upgrade().unwrap_or_else(|| Arc::new(new_hold(entry.record.clone())));
        entry.hold = Arc::downgrade(&hold);
        Some(hold)
    }

    pub(super) fn hold_or_add(
        &mut self,
        record: &Arc<Record>,
        new_hold: impl FnOnce(Arc<Record>) -> Hold,
    ) -> Arc<Hold> {
        let entry = Entry { record: record.clone(), hold: Weak::new(), released: None, bytes: 0 };
        self.entries.entry(record.key.clone()).or_insert(entry);
        self.hold(&record.key, new_hold).expect("it has just been added")
    }

    /// Notes that a hold on `record` is gone. Only a value that is up to date is worth keeping.
    pub(super) fn release(&mut self, record: &Arc<Record>) -> Vec<Arc<Record>> {
        self.releases += 1;
        let released = self.releases;
        // It may have been asked for again, since the last handle was dropped.
        let is_unheld = |entry: &&mut Entry| entry.hold.strong_count() == 0;
        let Some(entry) = self.entry(record).filter(is_unheld) else { return Vec::new() };
        let is_running = record.is_running();
        if is_running || !matches!(record.content().status, Status::Ready) {
            self.stats.cancelled += u64::from(is_running);
            return Vec::from_iter(self.remove(&record.key));
        }
        if entry.released.is_none() {
            entry.released = Some(released);
            self.unused.insert(released, record.clone());
        }
        self.evict()
    }

    /// Whether anyone holds `record`. If not, it is taken out.
    pub(super) fn keep_if_held(&mut self, record: &Arc<Record>) -> bool {
        let Some(entry) = self.entry(record) else { return false };
        // The caller's reference keeps it from being dropped here.
        entry.hold.strong_count() > 0 || self.remove(&record.key).is_none()
    }

    /// Counts a load that has ended, with a value of `bytes` or with an error.
    pub(super) fn count(&mut self, record: &Arc<Record>, bytes: Option<usize>) -> Vec<Arc<Record>> {
        self.stats.failed += u64::from(bytes.is_none());
        let Some((entry, bytes)) = self.entry(record).zip(bytes) else { return Vec::new() };
        let before = std::mem::replace(&mut entry.bytes, bytes + BOOKKEEPING);
        self.stats.bytes = self.stats.bytes + bytes + BOOKKEEPING - before;
        self.stats.loaded += 1;
        self.evict()
    }

    fn evict(&mut self) -> Vec<Arc<Record>> {
        let mut evicted = Vec::new();
        while self.stats.bytes > self.stats.budget
            && let Some((_, oldest)) = self.unused.pop_first()
        {
            evicted.extend(self.remove(&oldest.key));
        }
        self.stats.evicted += evicted.len() as u64;
        self.stats.peak_bytes = self.stats.peak_bytes.max(self.stats.bytes);
        evicted
    }

    /// A later record may have taken the key of one that was taken out.
    fn entry(&mut self, record: &Arc<Record>) -> Option<&mut Entry> {
        self.entries.get_mut(&record.key).filter(|entry| Arc::ptr_eq(&entry.record, record))
    }

    fn remove(&mut self, key: &Key) -> Option<Arc<Record>> {
        let entry = self.entries.remove(key)?;
        entry.released.map(|released| self.unused.remove(&released));
        self.stats.bytes -= entry.bytes;
        Some(entry.record)
    }
}
