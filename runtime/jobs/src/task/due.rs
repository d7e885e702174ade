//! Raises background work as the frame that needs it comes near.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, fence};

use tactus_platform::Mutex;

use super::{Handle, Task};
use crate::{Inbox, Tier};

/// Work becomes Normal for the last quarter of its time, and for at least this many frames.
const SHORTEST_LEAD: u64 = 2;

/// Both numbers are relaxed: a raise that is missed comes a frame later.
#[derive(Default)]
pub(crate) struct DueTasks {
    /// How many frames have been opened.
    frame: AtomicU64,
    /// Raises that no frame has filed yet, each with its frame.
    arrived: Inbox<(u64, Task, Tier)>,
    /// No raise in `filed` is for an earlier frame than this.
    next: AtomicU64,
    /// Whoever opens a frame takes this if it is free. Nobody waits for it.
    filed: Mutex<BTreeMap<u64, Vec<(Task, Tier)>>>,
    is_closed: AtomicBool,
}

impl DueTasks {
    pub(crate) fn frame(&self) -> u64 {
        self.frame.load(Relaxed)
    }

    pub(crate) fn add<T, E>(&self, handle: &Handle<T, E>, due: u64) {
        let now = self.frame();
        let lead = (due.saturating_sub(now) / 4).max(SHORTEST_LEAD);
        // Critical first, or overdue work could start as Normal between the two.
        for (frame, tier) in [(due, Tier::Critical), (due.saturating_sub(lead), Tier::Normal)] {
            if frame <= now {
                handle.task.raise(tier);
            } else {
                self.arrived.push((frame, handle.task.clone(), tier));
            }
        }
        self.drop_all_if_closed();
    }

    #[inline]
    pub(crate) fn open_frame(&self) {
        let frame = self.frame.fetch_add(1, Relaxed) + 1;
        if self.next.load(Relaxed) <= frame || !self.arrived.is_empty() {
            self.raise_until(frame);
        }
    }

    #[cold]
    fn raise_until(&self, frame: u64) {
        let Some(mut filed) = self.filed.try_lock() else { return };
        for (due, task, tier) in self.arrived.take_all() {
            filed.entry(due).or_default().push((task, tier));
        }
        while let Some(first) = filed.first_entry().filter(|first| *first.key() <= frame) {
            first.remove().into_iter().for_each(|(task, tier)| task.raise(tier));
        }
        self.next.store(filed.keys().next().copied().unwrap_or(u64::MAX), Relaxed);
        drop(filed);
        self.drop_all_if_closed();
    }

    /// Lets go of every task, now and from now on, since each keeps the pool alive.
    pub(crate) fn close(&self) {
        self.is_closed.store(true, Relaxed);
        self.drop_all_if_closed();
    }

    fn drop_all_if_closed(&self) {
        // Either this sees the flag, or the call that sets it sees the caller's push or unlock.
        fence(SeqCst);
        if self.is_closed.load(Relaxed) {
            drop(self.arrived.take_all());
            let _filed = self.filed.try_lock().map(|mut filed| std::mem::take(&mut *filed));
        }
    }
}
