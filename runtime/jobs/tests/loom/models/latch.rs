//! The waiter returns only after all the work, sees all of it, and is never left parked.

use std::rc::Rc;
use std::sync::atomic::Ordering::SeqCst;

use loom::sync::atomic::fence;

use crate::explore::{Payload, Signal, explore, join, join_all, spawn};
use crate::latch::Latch;

#[derive(Default)]
struct Group {
    latch: Latch,
    results: [Payload; 2],
    offered: Signal,
}

impl Group {
    fn of(units: usize) -> Rc<Self> {
        let group = Rc::<Self>::default();
        group.latch.reset(units);
        group
    }

    fn work(&self, item: usize) {
        self.results[item].bump();
        self.latch.finish(1);
    }

    fn wait(&self) {
        while !self.latch.is_down_to(0) {
            self.latch.park(|| false);
        }
    }

    fn results(&self) -> [usize; 2] {
        self.results.each_ref().map(Payload::get)
    }
}

#[test]
fn the_waiter_sees_the_work_of_every_helper() {
    explore(|| {
        let group = Group::of(2);
        let helpers = [0, 1].map(|item| spawn(&group, move |group| group.work(item)));
        group.wait();
        assert_eq!(group.results(), [1, 1]);
        join_all(helpers);
    });
}

#[test]
fn a_unit_added_by_a_helper_holds_back_a_waiter_with_credit() {
    explore(|| {
        let group = Group::of(2);
        let helper = spawn(&group, |group| {
            group.latch.add(1);
            group.work(0);
            group.work(1);
        });
        if !group.latch.is_down_to(1) {
            group.latch.finish(1);
            group.wait();
        }
        assert_eq!(group.results(), [1, 1]);
        join(helper);
    });
}

#[test]
fn a_late_wake_up_does_not_end_the_next_round() {
    explore(|| {
        let group = Rc::<Group>::default();
        let helpers = [0, 1].map(|item| {
            group.latch.reset(1);
            let helper = spawn(&group, move |group| group.work(item));
            group.wait();
            assert_eq!(group.results(), [1, item]);
            helper
        });
        join_all(helpers);
    });
}

/// The fences stand for those in `call_for_help` and `park_in`.
#[test]
fn a_parked_waiter_is_nudged_to_work_that_nobody_else_will_do() {
    explore(|| {
        let group = Group::of(2);
        let helper = spawn(&group, |group| {
            group.offered.bump();
            fence(SeqCst);
            group.latch.nudge();
            group.work(0);
        });
        while group.offered.get() == 0 {
            group.latch.park(|| {
                fence(SeqCst);
                group.offered.get() > 0
            });
        }
        group.work(1);
        group.wait();
        assert_eq!(group.results(), [1, 1]);
        join(helper);
    });
}
