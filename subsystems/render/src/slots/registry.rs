//! The table of slots, which has no lock.
//!
//! It is one for the process, so that an id needs nothing else to be understood. Records are
//! reused and never freed, so its size follows the most slots that were alive at once.

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use arc_swap::ArcSwapOption;

use super::free_list::FreeList;
use super::{Content, ModelId};

static RECORDS: boxcar::Vec<Record> = boxcar::Vec::new();
static FREE: FreeList = FreeList::new();
/// Above the index of every id.
static EXTENT: AtomicU32 = AtomicU32::new(0);
static CHANGES: AtomicU64 = AtomicU64::new(0);

#[derive(Default)]
struct Record {
    /// Even while the record is free or in a slot's hands, and odd while it is being emptied.
    generation: AtomicU32,
    content: ArcSwapOption<Content>,
    placeholder: ArcSwapOption<ModelId>,
    /// Its link in the free list.
    next_free: AtomicU32,
}

/// A number above the index of every id that the caller has.
pub(crate) fn extent() -> usize {
    // Whatever carried an id to this thread also orders the `fetch_max` before it.
    EXTENT.load(Relaxed) as usize
}

/// A number that stays the same for as long as every id draws the same.
pub(crate) fn change_count() -> u64 {
    // Pairs with `note_change`: the changes that are counted are seen.
    CHANGES.load(Acquire)
}

fn note_change() {
    CHANGES.fetch_add(1, AcqRel);
}

/// A record as it was at one time.
pub(crate) struct View {
    pub(crate) generation: u32,
    pub(crate) content: Option<Arc<Content>>,
    pub(crate) placeholder: Option<ModelId>,
}

impl View {
    pub(crate) fn of(index: u32) -> Self {
        let record = &RECORDS[index as usize];
        // Each of these loads acquires, so they happen in order. What lies between two equal
        // generations is that owner's.
        let generation = record.generation.load(Acquire);
        let content = record.content.load_full();
        let placeholder = record.placeholder.load().as_deref().copied();
        if record.generation.load(Acquire) == generation {
            Self { generation, content, placeholder }
        } else {
            Self { generation, content: None, placeholder: None }
        }
    }
}

/// The sole right to change one record. The record is reused once this is dropped.
pub(crate) struct Lease {
    pub(crate) id: ModelId,
    record: &'static Record,
    fills: AtomicU64,
}

impl Lease {
    pub(super) fn new() -> Self {
        let free = FREE.pop(|index| &RECORDS[index as usize].next_free);
        let index = free.unwrap_or_else(|| RECORDS.push(Record::default()) as u32);
        // See `extent`. The free list has ordered the last owner's drop before this.
        EXTENT.fetch_max(index + 1, Relaxed);
        let record = &RECORDS[index as usize];
        let id = ModelId { index, generation: record.generation.load(Relaxed) };
        Self { id, record, fills: AtomicU64::new(0) }
    }

    /// A number above that of every earlier fill.
    pub(super) fn next_fill(&self) -> u64 {
        // Only the order of the additions matters.
        self.fills.fetch_add(1, Relaxed)
    }

    /// The slot's own content.
    pub(crate) fn content(&self) -> Option<Arc<Content>> {
        self.record.content.load_full()
    }

    /// Shows `content`, unless that of a later fill is there.
    pub(crate) fn show(&self, content: Content) {
        let new = Arc::new(content);
        let newest = |old: &Option<Arc<Content>>| {
            Arc::clone(old.as_ref().filter(|old| old.fill > new.fill).unwrap_or(&new))
        };
        self.record.content.rcu(|old| Some(newest(old)));
        note_change();
    }

    /// Goes back to the placeholder, if the content is that of `fill`.
    pub(crate) fn withdraw(&self, fill: u64) {
        self.record.content.rcu(|old| old.clone().filter(|old| old.fill != fill));
        note_change();
    }

    pub(super) fn set_placeholder(&self, other: ModelId) {
        self.record.placeholder.store(Some(other.into()));
        note_change();
    }

    /// Makes the id stale at once, though the GPU thread may hold the lease for a moment more.
    pub(super) fn retire(&self) {
        // Pairs with the loads in `View::of`.
        self.record.generation.store(self.id.generation + 1, Release);
        note_change();
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.record.content.store(None);
        self.record.placeholder.store(None);
        // A record that has run out of generations is never used again.
        if let Some(next) = self.id.generation.checked_add(2) {
            // Pairs with the first load in `View::of`.
            self.record.generation.store(next, Release);
            FREE.push(self.id.index, &self.record.next_free);
        }
    }
}
