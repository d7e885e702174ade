//! Zero is reached once, shows all the work, and releases every waiter.

use std::rc::Rc;

use crate::explore::{Payload, explore, join, join_all, spawn};
use crate::tally::Tally;

struct Counter {
    tally: Tally<()>,
    results: [Payload; 2],
}

impl Counter {
    fn of(units: usize) -> Rc<Self> {
        Rc::new(Self { tally: Tally::new(units), results: Default::default() })
    }

    /// Returns how many waiters it released.
    fn work(&self, job: usize) -> usize {
        self.results[job].bump();
        if self.tally.lower(1) { self.release() } else { 0 }
    }

    /// Returns how many waiters it released.
    fn wait(&self) -> usize {
        if self.tally.enlist((), |()| true) { self.release() } else { 0 }
    }

    fn release(&self) -> usize {
        let mut released = 0;
        self.assert_done(2);
        self.tally.waiters.clear(|()| released += 1);
        released
    }

    fn assert_done(&self, jobs: usize) {
        assert!(self.results[..jobs].iter().all(|result| result.get() == 1));
    }
}

#[test]
fn a_waiter_is_released_once_and_after_all_the_work() {
    explore(|| {
        let counter = Counter::of(2);
        let jobs = [0, 1].map(|job| spawn(&counter, move |counter| counter.work(job)));
        assert_eq!(counter.wait() + jobs.map(join).iter().sum::<usize>(), 1);
    });
}

#[test]
fn whoever_reads_zero_sees_all_the_work() {
    explore(|| {
        let counter = Counter::of(2);
        let jobs = [0, 1].map(|job| spawn(&counter, move |counter| counter.work(job)));
        if counter.tally.count() == 0 {
            counter.assert_done(2);
        }
        join_all(jobs);
        assert_eq!(counter.tally.count(), 0);
    });
}

#[test]
fn a_rise_keeps_the_tally_open_or_else_sees_all_its_work() {
    explore(|| {
        let counter = Counter::of(1);
        let first =
            spawn(&counter, |counter| (counter.results[0].bump(), counter.tally.lower(1)).1);
        let rose = counter.tally.try_raise(1);
        if !rose {
            counter.assert_done(1);
        }
        assert_eq!((join(first), counter.tally.count()), (!rose, usize::from(rose)));
    });
}
