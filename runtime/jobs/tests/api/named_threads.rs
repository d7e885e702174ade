use std::future::poll_fn;
use std::task::Poll;

use tactus_jobs::{Counter, Tier, all, block_on};

use crate::support::*;

#[test]
fn bound_jobs_run_in_order_on_their_thread_whatever_their_tier() {
    let jobs = pool(2, 2);
    for name in ["worker-1", "worker-2", "background-0", "background-1"] {
        let (thread, log) = (jobs.on_thread(name).unwrap(), Log::new());
        let handles = (0..60).map(|number| {
            let log = log.clone();
            thread.run(TIERS[number % 3], "log", move || log.push((number, thread_name())))
        });
        all(handles).wait().unwrap();
        assert_eq!(log.events(), Vec::from_iter((0..60).map(|number| (number, name.into()))));
    }
}

#[test]
fn a_bound_task_comes_back_to_its_thread() {
    let (jobs, (promise, handle)) = (pool(3, 1), number("later"));
    let worker = jobs.on_thread("worker-2").unwrap();
    let task =
        worker.run_async(Tier::Normal, "stay", async { (handle.await.unwrap(), thread_name()) });
    block_on(worker.run(Tier::Normal, "after its first poll", || ())).unwrap();
    promise.fulfil(Ok(1));
    assert_eq!(task.wait().unwrap(), (1, "worker-2".into()));
}

#[test]
fn the_coordinator_runs_its_jobs_as_it_opens_a_frame_and_when_it_waits() {
    let jobs = pool(1, 1);
    let coordinator = jobs.on_thread("coordinator").unwrap();
    let early = coordinator.run(Tier::Normal, "early", thread_name);
    settle(&jobs, Tier::Normal);
    assert!(!early.is_done() && jobs.frame(|| early.is_done()));
    let waited = coordinator.run(Tier::Normal, "waited", thread_name);
    assert_eq!([early.wait().unwrap(), waited.wait().unwrap()], [thread_name(), thread_name()]);
}

#[test]
fn a_job_can_block_only_on_its_own_threads_bound_work() {
    let jobs = pool(1, 1);
    let [worker, coordinator] =
        ["worker-1", "coordinator"].map(|name| jobs.on_thread(name).unwrap());
    let job = jobs.run(Tier::Normal, "job", move || {
        let counter = Counter::new("counter");
        counter.launch(&coordinator, Tier::Normal, "counted", || ());
        let foreign = coordinator.run(Tier::Normal, "foreign", || ());
        let own = worker.run(Tier::Normal, "own", || 1);
        (own.wait().unwrap(), failure(foreign.wait()), failure(counter.wait()))
    });
    assert_eq!(block_on(job).unwrap(), (1, ("would hang", "foreign"), ("would hang", "counter")));
}

#[test]
fn a_bound_task_that_keeps_waking_itself_starves_nothing() {
    let (jobs, polled) = (pool(1, 1), Gate::default());
    let announce = polled.clone();
    let restless = poll_fn(move |cx| {
        announce.open();
        cx.waker().wake_by_ref();
        Poll::<()>::Pending
    });
    let task = jobs.on_thread("worker-1").unwrap().run_async(Tier::Normal, "restless", restless);
    polled.wait();
    drop(occupy(&jobs, Tier::Critical));
    task.cancel();
    assert_eq!(failure(task.wait()), ("cancelled", "restless"));
}

#[test]
fn an_unknown_name_is_answered_with_the_known_ones() {
    assert_eq!(
        pool(1, 1).on_thread("gpu").err().unwrap().to_string(),
        "no thread is called `gpu`; the threads are coordinator, worker-1, background-0"
    );
}
