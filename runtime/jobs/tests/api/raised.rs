//! Which threads run background work that is due, raised or waited for.

use std::sync::{Arc, Mutex};

use tactus_jobs::{Counter, Handle, Jobs, Tier, block_on, for_each, pause};

use crate::support::*;

fn is_background(thread: &str) -> bool {
    thread.starts_with("background-") || thread.starts_with("urgent-")
}

#[test]
fn due_and_raised_work_starts_beside_long_jobs_and_never_on_a_frame_thread() {
    type Raise = fn(&Jobs, Handle<Vec<String>>) -> Handle<Vec<String>>;
    let ways: [Raise; 5] = [
        |jobs, handle| (jobs.set_due(&handle, jobs.frame_number() + 4), handle).1,
        |_, handle| (handle.set_tier(Tier::Critical), handle).1,
        |jobs, handle| handle.then(jobs, Tier::Normal, "next", |names| names),
        |jobs, handle| jobs.spawn(Tier::Critical, "awaits", handle),
        |_, mut handle| (handle.wait_until(std::time::Instant::now()), handle).1,
    ];
    let jobs = pool(2, 1);
    let _busy = occupy(&jobs, Tier::Background);
    for raise in ways {
        let names = Log::new();
        let work = jobs.run_async(Tier::Background, "work", async move {
            for _ in 0..10 {
                for_each(0..64, |_| (busy(10_000), names.push(thread_name())).1);
                pause().await;
            }
            names.events()
        });
        let work = raise(&jobs, work);
        (0..4).for_each(|_| jobs.frame(|| for_each(0..64, |_| busy(10_000))));
        assert!(block_on(work).unwrap().iter().all(|name| is_background(name)));
    }
}

#[test]
fn raised_work_goes_ahead_of_the_other_background_work() {
    let (jobs, log) = (pool_without_urgent(1, 1), Log::new());
    let busy = occupy(&jobs, Tier::Background);
    let handles = [0, 1, 2].map(|number| {
        let log = log.clone();
        jobs.run(Tier::Background, "log", move || log.push(number))
    });
    handles[2].set_tier(Tier::Normal);
    drop(busy);
    handles.into_iter().for_each(|handle| block_on(handle).unwrap());
    assert_eq!(log.events(), [2, 0, 1]);
}

#[test]
fn the_workers_share_background_work_that_a_frame_is_blocked_on() {
    let (jobs, gate, both) = (pool_without_urgent(1, 1), Gate::default(), Counter::new("both"));
    let _busy = occupy(&jobs, Tier::Background);
    for gate in [gate.clone(), gate] {
        both.launch(&jobs, Tier::Background, "meet", move || gate.meet(2));
    }
    assert!(jobs.frame(|| both.wait()).is_ok());
}

/// A background job that launches Critical jobs, waits for them, and gives their threads' names.
fn waits_for_critical_jobs(
    jobs: &Jobs,
    first: impl FnOnce() + Send + 'static,
) -> Handle<Vec<String>> {
    let spawner = jobs.spawner();
    jobs.run(Tier::Background, "waits", move || {
        first();
        let (counter, names) = (Counter::new("critical"), Log::new());
        for names in std::iter::repeat_n(names.clone(), 100) {
            counter.launch(&spawner, Tier::Critical, "part", move || names.push(thread_name()));
        }
        counter.wait().unwrap();
        names.events()
    })
}

#[test]
fn a_background_job_leaves_critical_jobs_to_the_workers() {
    let jobs = pool(1, 1);
    assert_eq!(block_on(waits_for_critical_jobs(&jobs, || ())).unwrap(), ["worker-1"; 100]);
}

#[test]
fn a_worker_that_waits_for_such_a_job_runs_them_itself() {
    let (jobs, gate) = (pool(1, 1), Gate::default());
    let other = gate.clone();
    let job = waits_for_critical_jobs(&jobs, move || other.meet(2));
    let waiter = jobs.run(Tier::Normal, "waiter", move || (gate.meet(2), job.wait().unwrap()).1);
    assert_eq!(block_on(waiter).unwrap(), ["worker-1"; 100]);
}

#[test]
fn such_a_job_runs_them_after_all_if_the_workers_are_stuck_behind_it() {
    let (jobs, lock) = (pool(1, 1), Arc::new(Mutex::new(())));
    let (held, started) = (lock.lock().unwrap(), Gate::default());
    let (wanted, start) = (lock.clone(), started.clone());
    let stuck = jobs.run(Tier::Normal, "stuck", move || drop((start.open(), wanted.lock())));
    started.wait();
    let job = waits_for_critical_jobs(&jobs, || ());
    // Frames that run tasks of their own meanwhile are no sign that the workers are free.
    while !job.is_done() {
        jobs.frame(|| jobs.run(Tier::Critical, "own", || busy(100_000)).wait()).unwrap();
    }
    assert_eq!(job.wait().unwrap(), ["background-0"; 100]);
    drop(held);
    block_on(stuck).unwrap();
}

#[test]
fn whoever_waits_for_a_job_takes_on_nothing_that_it_only_waited_a_while_for() {
    let (jobs, started) = (pool_without_urgent(1, 1), Gate::default());
    let (busy, spawner, start) = (occupy(&jobs, Tier::Background), jobs.spawner(), started.clone());
    let job = jobs.run(Tier::Normal, "impatient", move || {
        start.open();
        let mut long = spawner.run(Tier::Background, "long", thread_name);
        long.wait_until(std::time::Instant::now() + std::time::Duration::from_millis(50));
        long
    });
    started.wait();
    let long = job.wait().unwrap();
    drop(busy);
    assert_eq!(block_on(long).unwrap(), "background-0");
}
