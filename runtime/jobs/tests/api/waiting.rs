//! Blocking waits inside jobs: their stack, and those that would hang.

use std::pin::Pin;
use std::sync::mpsc;
use std::task::{Context, Poll};

use tactus_jobs::{
    Counter, Event, Handle, Spawner, TaskError, Tier, WaitGroup, all, any, block_on,
    outside_promise, scope,
};

use crate::support::*;

#[test]
fn a_hundred_thousand_jobs_that_each_wait_never_nest() {
    thread_local!(static DEPTH: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });
    for workers in [0, 3] {
        let jobs = pool(workers, 2);
        let handles = (0..100_000).map(|_| {
            let spawner = jobs.spawner();
            jobs.run(Tier::Normal, "waiter", move || {
                let others_on_this_stack = DEPTH.replace(DEPTH.get() + 1);
                spawner.run(Tier::Normal, "child", || ()).wait().unwrap();
                scope(|scope| scope.spawn(|| ()));
                DEPTH.set(others_on_this_stack);
                others_on_this_stack
            })
        });
        assert_eq!(all(handles).wait().unwrap().into_iter().max(), Some(0));
    }
}

#[test]
fn a_hundred_thousand_jobs_that_each_wait_for_the_last_overflow_no_stack() {
    let jobs = pool(0, 1);
    let _busy = occupy(&jobs, Tier::Background);
    let link =
        |before: Handle<u32>, _| jobs.run(Tier::Background, "link", || before.wait().unwrap() + 1);
    let last = (0..100_000).fold(jobs.run(Tier::Background, "first", || 0), link);
    assert_eq!(last.wait().unwrap(), 100_000);
}

#[test]
fn jobs_that_each_wait_for_a_new_one_inside_a_scope_overflow_no_stack() {
    fn descend(jobs: Spawner, levels: u32) -> u32 {
        let Some(rest) = levels.checked_sub(1) else { return 0 };
        let next = jobs.clone();
        scope(|_| jobs.run(Tier::Normal, "level", move || descend(next, rest)).wait().unwrap() + 1)
    }
    let jobs = pool(0, 1);
    let _busy = occupy(&jobs, Tier::Background);
    assert_eq!(jobs.enter(|| descend(jobs.spawner(), 50_000)), 50_000);
}

#[test]
fn a_job_that_blocks_on_something_with_no_known_producer_gets_an_error() {
    let jobs = pool(1, 1);
    let (event, group, counter) =
        (Event::new("event"), WaitGroup::new("group"), Counter::new("counter"));
    let (_member, (_promise, promised)) = (group.join(), number("promise"));
    counter.raise(1);
    let in_job = |name: &str, wait: Box<dyn FnOnce() -> Result<(), TaskError> + Send>| {
        let result = block_on(jobs.run(Tier::Normal, "job", wait)).unwrap();
        assert_eq!(failure(result), ("would hang", name));
    };
    let chained = event.handle().then(&jobs, Tier::Normal, "then", |()| ());
    for (name, handle) in [
        ("event", event.handle()),
        ("group", group.handle()),
        ("counter", counter.fence()),
        ("then", chained),
    ] {
        in_job(name, Box::new(|| handle.wait()));
    }
    let (both, either) = (all([event.handle()]), any([event.handle()]));
    in_job("promise", Box::new(|| promised.wait().map(drop)));
    in_job("all", Box::new(|| both.wait().map(drop)));
    in_job("any", Box::new(|| either.wait().map(drop)));
    assert_eq!(failure(scope(|_| event.handle().wait())), ("would hang", "event"));
}

#[test]
fn a_job_can_block_on_what_is_sure_to_end() {
    let (jobs, waiting) = (pool(1, 1), Gate::default());
    let (device, call) = outside_promise::<u32, TaskError>("call");
    let [(kept, fulfilled), (_never, pending)] = ["fulfilled", "pending"].map(number);
    kept.fulfil(Ok(1));
    let (spawner, announce) = (jobs.spawner(), waiting.clone());
    let job = jobs.run(Tier::Normal, "job", move || {
        let chained = fulfilled.then(&spawner, Tier::Normal, "then", |n| n + 1).wait();
        let either = any([pending, spawner.run(Tier::Normal, "sure", || 3)]).wait();
        announce.open();
        (chained.unwrap(), either.unwrap(), call.wait().unwrap())
    });
    waiting.wait();
    device.fulfil(Ok(4));
    assert_eq!(block_on(job).unwrap(), (2, (1, 3), 4));
}

#[test]
fn tasks_that_have_polled_each_other_do_not_trap_a_waiter() {
    let jobs = pool(1, 1);
    let (returner, returned) = mpsc::channel();
    let [(to_first, first), (to_second, second)] = [(); 2].map(|()| {
        let ((sender, other), returner) = (mpsc::channel::<Handle<()>>(), returner.clone());
        let polls_once = std::future::poll_fn(move |cx: &mut Context| {
            let mut other = other.recv().unwrap();
            assert!(Pin::new(&mut other).poll(cx).is_pending());
            returner.send(other).unwrap();
            Poll::Pending
        });
        (sender, jobs.run_async(Tier::Normal, "polls once", polls_once))
    });
    to_first.send(second).unwrap();
    to_second.send(first).unwrap();
    let ring = [(); 2].map(|()| returned.recv().unwrap().cancel_on_drop());
    let _busy = occupy(&jobs, Tier::Normal);
    let way_out = jobs.run(Tier::Normal, "way out", || ());
    assert_eq!(any(ring.into_iter().chain([way_out])).wait().unwrap().0, 2);
}
