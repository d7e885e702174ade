//! What a thread takes on while it waits, and what it turns to between jobs.

use std::sync::Mutex;

use tactus_jobs::{Tier, block_on, for_each, join, scope};

use crate::support::*;

#[test]
fn a_job_can_hold_a_lock_around_a_loop_while_queued_jobs_want_it() {
    at_every_width(|| {
        let count = Mutex::new(0);
        let job = || {
            let mut count = count.lock().unwrap();
            for_each(0..16, |_| busy(3000));
            join(|| busy(1000), || busy(20_000));
            *count += 1;
        };
        scope(|scope| (0..100).for_each(|_| scope.spawn(job)));
        assert_eq!(count.into_inner().unwrap(), 100);
    });
}

#[test]
fn a_waiting_join_takes_no_unrelated_job() {
    let (jobs, log) = (pool(1, 1), Log::new());
    let (stolen, queued) = (Gate::default(), Gate::default());
    let task = jobs.enter(|| {
        scope(|outer| {
            let first = || {
                stolen.wait();
                outer.spawn(|| log.push("sibling"));
                let log = log.clone();
                let task = jobs.run(Tier::Normal, "unrelated", move || log.push("task"));
                queued.open();
                task
            };
            let second = || (stolen.open(), queued.wait(), busy(20_000_000), log.push("second"));
            join(first, second).0
        })
    });
    block_on(task).unwrap();
    assert_eq!(log.events()[0], "second");
}

#[test]
fn a_parked_waiter_comes_back_to_help_with_what_it_waits_for() {
    let (stolen, both) = (Gate::default(), Gate::default());
    let second = || {
        stolen.open();
        busy(20_000_000);
        for_each(0..2, |_| both.meet(2));
    };
    pool(1, 1).enter(|| join(|| stolen.wait(), second));
    assert_eq!(both.count(), 2);
}

#[test]
fn an_urgent_job_starts_at_the_workers_next_job_boundary() {
    let (jobs, log) = (pool(1, 1), Log::new());
    let [working, submitted, done] = [(); 3].map(|()| Gate::default());
    let job = || (working.open(), submitted.wait(), log.push("job")).2;
    jobs.frame(|| {
        scope(|scope| {
            (0..100).for_each(|_| scope.spawn(job));
            working.wait();
            let (log, urgent_done) = (log.clone(), done.clone());
            let urgent = move || (log.push("urgent"), urgent_done.open());
            drop(jobs.run(Tier::Critical, "urgent", urgent));
            submitted.open();
            done.wait();
        });
    });
    assert_eq!(log.events()[..2], ["job", "urgent"]);
}

#[test]
fn the_others_run_the_queue_of_a_worker_that_is_stuck() {
    let (jobs, ran) = (pool(2, 1), Gate::default());
    let (spawner, theirs) = (jobs.spawner(), ran.clone());
    let stuck = jobs.run(Tier::Normal, "stuck", move || {
        for ran in vec![theirs.clone(); 10] {
            drop(spawner.run(Tier::Normal, "queued", move || ran.open()));
        }
        scope(|scope| {
            (0..10).for_each(|_| scope.spawn(|| theirs.open()));
            theirs.wait_for(20);
        });
    });
    block_on(stuck).unwrap();
    assert_eq!(ran.count(), 20);
}
