//! Keeps Critical work from waiting on a slow core while a fast one could do it.
//!
//! A loop's blocks are a few microseconds long, so every core shares those. A whole job cannot be
//! taken back once it has started. So a thread on a slow core lets one stand for two wakes' time,
//! in which any idle thread on a fast core, spinning or parked, gets to it first. It waits for no
//! particular thread, and not at all when there are more jobs than the fast cores could start.

use std::hint;
use std::time::{Duration, Instant};

use tactus_platform::{ThreadPlan, current_cpu};

use super::{Context, Lane};
use crate::fork::Group;
use crate::protocol::deque::{Deque, Entry};

/// A shorter job gains too little on a fast core to pay for a hand-over that nobody answers.
const WORTH_HANDING_ON: Duration = Duration::from_micros(500);

/// Empty where the cores are alike, which leaves one branch on each steal.
#[derive(Default)]
pub(crate) struct SlowCores {
    cpus: Box<[usize]>,
    fast_threads: usize,
}

impl SlowCores {
    pub(crate) fn of(plan: &ThreadPlan) -> Self {
        Self { cpus: plan.slow_cpus.as_slice().into(), fast_threads: plan.fast_threads }
    }

    #[inline]
    fn matter_in(&self, lane: Lane) -> bool {
        !self.cpus.is_empty() && lane == Lane::Urgent
    }

    /// It asks each time, since an unpinned thread moves.
    fn have_this_thread(&self) -> bool {
        current_cpu().is_some_and(|cpu| self.cpus.contains(&cpu))
    }
}

impl Context<'_> {
    /// On a slow core, gives others a head start at the oldest entry of `deque`, if it is `wanted`.
    /// Returns true if one of them has taken it.
    #[inline]
    pub(crate) fn leaves_to_faster(
        &self,
        deque: &Deque,
        lane: Lane,
        wanted: impl Fn(Entry) -> bool,
    ) -> bool {
        let slow = &self.crew.slow;
        slow.matter_in(lane)
            && deque.offers(wanted)
            && slow.have_this_thread()
            && self.stand_back(deque)
    }

    /// On a slow core, offers `item` of the current group, which this thread was about to run and
    /// expects to take `nanos`. Returns true if another thread has taken it.
    #[inline]
    pub(crate) fn hands_to_faster(&self, group: &Group, item: usize, nanos: u64) -> bool {
        self.crew.slow.matter_in(self.crew.lane(self.tier()))
            && Duration::from_nanos(nanos) >= WORTH_HANDING_ON
            && self.hand_on(group, item)
    }

    #[cold]
    fn hand_on(&self, group: &Group, item: usize) -> bool {
        let deque = self.deque();
        // Entries that are still here show that no fast core is idle.
        if deque.len() > 0 || !self.crew.slow.have_this_thread() {
            return false;
        }
        let mark = deque.mark();
        self.offer(group, item);
        self.call_for_help(group);
        self.stand_back(deque);
        deque.pop_above(mark).is_none()
    }

    /// Spins through the head start. Returns true if the oldest entry of `deque` went in that time.
    #[cold]
    fn stand_back(&self, deque: &Deque) -> bool {
        let (oldest, began) = (deque.taken(), Instant::now());
        let head_start = self.crew.wake.get().saturating_mul(2);
        while deque.len() <= self.crew.slow.fast_threads && began.elapsed() < head_start {
            if deque.len() == 0 || deque.taken() != oldest {
                return true;
            }
            hint::spin_loop();
        }
        false
    }
}
