use std::time::{Duration, Instant};

use tactus_jobs::{Handle, TaskError, Tier, block_on, promise};

use crate::support::*;

#[test]
fn every_tier_runs_without_a_waiter_at_every_width() {
    for workers in [0, 1, 9] {
        let jobs = pool(workers, 2);
        for tier in [Tier::Critical, Tier::Normal, Tier::Background] {
            let thread = block_on(jobs.run(tier, "name", thread_name)).unwrap();
            let on_worker = workers > 0 && tier != Tier::Background;
            assert!(
                thread.starts_with(if on_worker { "worker-" } else { "background-" }),
                "{thread}"
            );
        }
    }
}

#[test]
fn a_job_submitted_as_the_worker_parks_still_runs() {
    let jobs = pool(1, 1);
    for round in 0..3000 {
        busy(round % 60 * 1000);
        assert_eq!(block_on(jobs.run(Tier::Normal, "echo", move || round)).unwrap(), round);
    }
}

#[test]
fn critical_jobs_go_before_normal_ones_and_each_tier_keeps_its_order() {
    let (jobs, log) = (pool(1, 1), Log::new());
    let busy = occupy(&jobs, Tier::Normal);
    let handles = [Tier::Normal, Tier::Critical, Tier::Normal, Tier::Critical].into_iter().zip(0..);
    let handles: Vec<_> = handles
        .map(|(tier, number)| {
            let log = log.clone();
            jobs.run(tier, "log", move || log.push(number))
        })
        .collect();
    drop(busy);
    handles.into_iter().for_each(|handle| block_on(handle).unwrap());
    assert_eq!(log.events(), [1, 3, 0, 2]);
}

#[test]
fn a_task_that_awaits_frees_its_thread() {
    let jobs = pool(1, 1);
    let (answer, question) = promise::<u32, TaskError>("answer");
    let doubled =
        jobs.spawn(Tier::Normal, "double", async { Ok::<_, TaskError>(question.await? * 2) });
    block_on(jobs.run(Tier::Normal, "answer", || answer.fulfil(Ok(21)))).unwrap();
    assert_eq!(block_on(doubled).unwrap(), 42);
}

#[test]
fn a_pending_handle_can_be_polled_and_waited_on_with_a_deadline() {
    let (answer, mut handle) = promise::<u32, TaskError>("answer");
    assert!(!handle.wait_until(Instant::now() + Duration::from_millis(1)));
    let handle = handle.try_take().unwrap_err();
    answer.fulfil(Ok(7));
    assert_eq!(handle.try_take().unwrap().unwrap(), 7);
}

#[test]
fn a_panic_becomes_an_error_that_names_the_job() {
    let jobs = pool(1, 1);
    let message =
        block_on(jobs.run(Tier::Normal, "fragile", || fail("snap"))).unwrap_err().to_string();
    assert!(
        message.contains("`fragile`") && message.contains(file!()) && message.ends_with("snap")
    );
    assert_eq!(block_on(jobs.run(Tier::Normal, "next", || 1)).unwrap(), 1);
}

#[test]
fn a_dropped_promise_is_an_error_for_all_that_await_it() {
    let jobs = pool(1, 1);
    let (answer, question) = promise::<(), TaskError>("answer");
    let chained = jobs.spawn(Tier::Background, "chained", question);
    drop(answer);
    assert!(matches!(chained.wait(), Err(TaskError::Abandoned(label)) if label.name == "answer"));
}

#[test]
fn cancelled_work_never_starts_or_stops_at_its_await() {
    let jobs = pool(1, 1);
    let (_answer, question) = promise::<(), TaskError>("answer");
    let suspended = jobs.spawn(Tier::Normal, "suspended", question);
    let _busy = occupy(&jobs, Tier::Normal);
    let queued = jobs.run(Tier::Normal, "queued", || fail("it ran"));
    queued.cancel();
    suspended.cancel();
    assert!(matches!(queued.wait(), Err(TaskError::Cancelled(_))));
    assert!(matches!(suspended.wait(), Err(TaskError::Cancelled(_))));
}

#[test]
fn stopping_the_scheduler_fails_a_long_chain_and_all_later_work() {
    let jobs = pool(1, 1);
    let (answer, first) = promise::<(), TaskError>("answer");
    let last = (0..100_000).fold(first, |before, _| jobs.spawn(Tier::Normal, "link", before));
    block_on(jobs.run(Tier::Normal, "after the links", || ())).unwrap();
    let spawner = jobs.spawner();
    drop(jobs);
    answer.fulfil(Ok(()));
    let late: Handle<()> = spawner.run(Tier::Normal, "late", || ());
    assert!(matches!(last.wait(), Err(TaskError::Cancelled(_))));
    assert!(matches!(late.wait(), Err(TaskError::Cancelled(_))));
}
