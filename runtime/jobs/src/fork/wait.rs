//! A thread's dealings with its current group: it offers items, counts them, and waits.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::fence;

use tactus_profiler::span;

use super::{Group, Reach, any_offered, help};
use crate::pool::{Context, Lane, Patience, Spinner, raise};
use crate::protocol::deque::Mark;

impl<'p> Context<'p> {
    /// Offers an item of the current group, whose unit the latch already counts.
    #[inline]
    pub(crate) fn offer(&self, group: &Group, item: usize) {
        self.deque().push([item, group.address()]);
    }

    /// Calls for a helper with work of `group` that was just offered.
    #[inline]
    pub(crate) fn call_for_help(&self, group: &Group) {
        raise(&self.crew.in_demand);
        self.crew.wake_one(self.crew.lane(group.tier()));
        // Ordered by the fence in `Idle::wake`, which pairs with the one in `park_in`.
        if self.crew.parked_waiters.load(Relaxed) > 0 {
            // All of them: one that comes may take other work, and passes no word on.
            group.lineage(0).for_each(|group| group.latch.nudge());
        }
    }

    #[inline]
    pub(crate) fn earn(&self, units: usize) {
        self.credit.set(self.credit.get() + units);
    }

    /// Hands this thread's finished units to the latch, which may end its claim.
    #[inline]
    pub(crate) fn settle(&self, group: &Group) {
        match self.credit.replace(0) {
            0 => {}
            units => group.latch.finish(units),
        }
    }

    pub(super) fn wait(&self, group: &'p Group, mark: Mark) {
        let mut spinner = Spinner::new(Patience::WhileFrameOpen);
        loop {
            self.drain(group, mark, Reach::Within(group));
            if group.latch.is_down_to(self.credit.get()) {
                return;
            }
            if Lane::ALL.into_iter().any(|lane| help(self, lane, Reach::Within(group))) {
                spinner = Spinner::new(Patience::WhileFrameOpen);
            } else {
                span::spin();
                spinner.spin_or(Some(self), || self.park_in(group));
            }
        }
    }

    #[cold]
    fn park_in(&self, group: &Group) {
        let _zone = span::park("parked until helpers finish");
        self.settle(group);
        self.crew.parked_waiters.fetch_add(1, Relaxed);
        group.latch.park(|| {
            // Pairs with the fence that `call_for_help` makes.
            fence(SeqCst);
            any_offered(self, Some(group))
        });
        self.crew.parked_waiters.fetch_sub(1, Relaxed);
    }
}
