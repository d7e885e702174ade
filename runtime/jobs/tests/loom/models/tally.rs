//! Zero is reached once, shows all the work, and releases exactly those who came before it.

use std::rc::Rc;

use crate::explore::{Payload, explore, join, join_all, spawn};
use crate::tally::Tally;

struct Counter {
    /// Each waiter is the number of jobs, from the first, that it waits for.
    tally: Tally<Vec<usize>>,
    results: [Payload; 2],
}

impl Counter {
    fn of(units: usize) -> Rc<Self> {
        let tally = Tally::new(Vec::new());
        tally.locked(|count, _| count.raise(units));
        Rc::new(Self { tally, results: Default::default() })
    }

    /// Returns how many waiters it released.
    fn work(&self, job: usize) -> usize {
        self.results[job].bump();
        let released = self.tally.lower(std::mem::take).unwrap_or_default();
        released.iter().for_each(|&jobs| self.assert_done(jobs));
        released.len()
    }

    /// Returns 1 if the waiter was released at once.
    fn wait_for(&self, jobs: usize) -> usize {
        let at_zero = self.tally.locked(|count, waiters| {
            let at_zero = count.is_zero();
            waiters.extend((!at_zero).then_some(jobs));
            at_zero
        });
        at_zero.then(|| self.assert_done(jobs)).into_iter().count()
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
        let released = counter.wait_for(2) + jobs.map(join).iter().sum::<usize>();
        assert_eq!(released, 1);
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
fn a_zero_from_before_a_rise_releases_nobody_who_came_after_it() {
    explore(|| {
        let counter = Counter::of(1);
        let first = spawn(&counter, |counter| counter.work(0));
        counter.tally.locked(|count, _| count.raise(1));
        let released = counter.wait_for(2) + counter.work(1) + join(first);
        assert_eq!(released, 1);
    });
}
