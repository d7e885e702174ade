//! Which assets are in memory, and which of them to drop for the budget's sake.

use std::sync::Arc;

use rpds::{HashTrieMapSync, RedBlackTreeMapSync};

use super::record::{Attempt, Key, Record};
use crate::AssetStats;

/// Charged for each asset on top of its own bytes, so that empty ones are evicted too.
const BOOKKEEPING: usize = 512;

/// A change copies one node on each level of the trie, and narrow nodes are cheaper to copy.
const TRIE_DEGREE: u8 = 8;

/// A clone takes constant time, and a change to it logarithmic time. No method has any effect
/// outside the catalogue, so that each can be part of an [`Rcu`](tactus_frame::Rcu) update.
#[derive(Clone)]
pub(super) struct Catalogue {
    entries: HashTrieMapSync<Key, Entry>,
    /// The entries that nobody holds, by when they were released.
    unused: RedBlackTreeMapSync<u64, Key>,
    releases: u64,
    pub(super) stats: AssetStats,
}

#[derive(Clone)]
struct Entry {
    record: Arc<Record>,
    holds: usize,
    /// The latest, which alone may end with an outcome.
    attempt: Attempt,
    stage: Stage,
    /// Its place in `unused`.
    released: Option<u64>,
    bytes: usize,
}

/// How far the latest attempt has come.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Running,
    Loaded,
    Failed,
}

impl Catalogue {
    pub(super) fn new(budget: usize) -> Self {
        Self {
            entries: HashTrieMapSync::new_sync_with_degree(TRIE_DEGREE),
            unused: RedBlackTreeMapSync::new_sync(),
            releases: 0,
            stats: AssetStats { budget, ..AssetStats::default() },
        }
    }

    pub(super) fn contains(&self, key: &Key) -> bool {
        self.entries.contains_key(key)
    }

    /// Counts one more hold on the record of `key`, if there is one.
    pub(super) fn hold(&mut self, key: &Key) -> Option<Arc<Record>> {
        let entry = self.entries.get_mut(key)?;
        entry.holds += 1;
        if let Some(released) = entry.released.take() {
            self.unused.remove_mut(&released);
        }
        Some(entry.record.clone())
    }

    /// Holds the record that has the key of `new`. If none has, that is `new`, on its first attempt.
    pub(super) fn hold_or_add(&mut self, new: &Arc<Record>) -> Arc<Record> {
        self.hold(&new.key).unwrap_or_else(|| {
            let (record, attempt, stage) = (new.clone(), Attempt::FIRST, Stage::Running);
            let entry = Entry { record, holds: 1, attempt, stage, released: None, bytes: 0 };
            self.entries.insert_mut(new.key.clone(), entry);
            new.clone()
        })
    }

    /// Counts one hold less, and tells whether that leaves a load to cancel. Only a value that is
    /// up to date is worth keeping.
    pub(super) fn release(&mut self, key: &Key) -> bool {
        let entry = self.entries.get_mut(key).expect("an entry stays while it is held");
        entry.holds -= 1;
        let stage = entry.stage;
        if entry.holds > 0 {
            return false;
        } else if stage == Stage::Loaded {
            self.releases += 1;
            entry.released = Some(self.releases);
            self.unused.insert_mut(self.releases, key.clone());
            self.evict();
        } else {
            self.stats.cancelled += u64::from(stage == Stage::Running);
            self.remove(key);
        }
        stage == Stage::Running
    }

    /// Outdates any running attempt, and numbers the next. A record that nobody holds is taken
    /// out instead, and loads afresh when it is next asked for.
    pub(super) fn begin_reload(&mut self, record: &Arc<Record>) -> Option<Attempt> {
        let entry = self.entry(record)?;
        if entry.holds == 0 {
            self.remove(&record.key);
            return None;
        }
        (entry.attempt, entry.stage) = (entry.attempt.next(), Stage::Running);
        Some(entry.attempt)
    }

    /// Counts an attempt that has ended, with a value of `bytes` or with an error. Returns false
    /// if it is outdated.
    pub(super) fn end(
        &mut self,
        record: &Arc<Record>,
        attempt: Attempt,
        bytes: Option<usize>,
    ) -> bool {
        let Some(entry) = self.entry(record).filter(|it| it.attempt == attempt) else {
            return false;
        };
        if let Some(bytes) = bytes {
            entry.stage = Stage::Loaded;
            let before = std::mem::replace(&mut entry.bytes, bytes + BOOKKEEPING);
            self.stats.bytes = self.stats.bytes + bytes + BOOKKEEPING - before;
            self.stats.loaded += 1;
            self.evict();
        } else {
            entry.stage = Stage::Failed;
            self.stats.failed += 1;
        }
        true
    }

    fn evict(&mut self) {
        while self.stats.bytes > self.stats.budget
            && let Some((_, oldest)) = self.unused.first()
        {
            self.remove(&oldest.clone());
            self.stats.evicted += 1;
        }
        self.stats.peak_bytes = self.stats.peak_bytes.max(self.stats.bytes);
    }

    /// A later record may have taken the key of one that was taken out.
    fn entry(&mut self, record: &Arc<Record>) -> Option<&mut Entry> {
        self.entries.get_mut(&record.key).filter(|entry| Arc::ptr_eq(&entry.record, record))
    }

    fn remove(&mut self, key: &Key) {
        let entry = &self.entries[key];
        if let Some(released) = &entry.released {
            self.unused.remove_mut(released);
        }
        self.stats.bytes -= entry.bytes;
        self.entries.remove_mut(key);
    }
}
