//! Raises background work as the frame that needs it comes near.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{Handle, Task};
use crate::{Tier, lock};

/// Work becomes Normal for the last quarter of its time, and for at least this many frames.
const SHORTEST_LEAD: u64 = 2;

/// Both numbers are relaxed: the lock orders the list, and a late raise comes a frame later.
pub(crate) struct DueTasks {
    /// How many frames have been opened.
    frame: AtomicU64,
    /// The first key of `raises`, so that most frames take no lock.
    next: AtomicU64,
    raises: Mutex<BTreeMap<u64, Vec<(Task, Tier)>>>,
}

impl Default for DueTasks {
    fn default() -> Self {
        Self { frame: AtomicU64::new(0), next: AtomicU64::new(u64::MAX), raises: Mutex::default() }
    }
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
                let mut raises = lock(&self.raises);
                raises.entry(frame).or_default().push((handle.task.clone(), tier));
                self.next.fetch_min(frame, Relaxed);
            }
        }
    }

    #[inline]
    pub(crate) fn open_frame(&self) {
        let frame = self.frame.fetch_add(1, Relaxed) + 1;
        if self.next.load(Relaxed) <= frame {
            self.take_until(frame)
                .into_values()
                .flatten()
                .for_each(|(task, tier)| task.raise(tier));
        }
    }

    /// Lets go of every task, each of which keeps the pool alive.
    pub(crate) fn clear(&self) {
        self.take_until(u64::MAX);
    }

    #[cold]
    fn take_until(&self, frame: u64) -> BTreeMap<u64, Vec<(Task, Tier)>> {
        let mut raises = lock(&self.raises);
        let later = frame.checked_add(1).map(|next| raises.split_off(&next)).unwrap_or_default();
        self.next.store(later.keys().next().copied().unwrap_or(u64::MAX), Relaxed);
        std::mem::replace(&mut raises, later)
    }
}
