use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Wake, Waker};
use std::time::{Duration, Instant};

use tactus_jobs::{Handle, TaskError, Tier, all, block_on, promise};

use crate::support::*;

#[test]
fn every_tier_runs_without_a_waiter_at_every_width() {
    for workers in [0, 1, 9] {
        let jobs = pool(workers, 2);
        for tier in [Tier::Critical, Tier::Normal, Tier::Background] {
            let thread = block_on(jobs.run(tier, "name", thread_name)).unwrap();
            let on_worker = workers > 0 && tier != Tier::Background;
            assert_eq!(thread.starts_with("worker-"), on_worker, "{thread}");
            assert_ne!(thread, thread_name());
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

#[test]
fn only_a_handle_that_asked_for_it_cancels_on_drop() {
    let [(kept, plain), (cancelled, eager)] = ["plain", "eager"].map(number);
    drop((plain, eager.cancel_on_drop()));
    assert_eq!((kept.is_cancelled(), cancelled.is_cancelled()), (false, true));
    cancelled.fulfil_with(|| std::process::abort());
}

#[test]
fn a_promise_passes_on_the_panic_of_its_work() {
    let (answer, handle) = number("answer");
    answer.fulfil_with(|| fail("snap"));
    assert_eq!(failure(handle.wait()), ("panicked", "answer"));
}

#[test]
fn any_future_runs() {
    let jobs = pool(1, 1);
    let mut polls = 0;
    let woken_by_threads = std::future::poll_fn(move |cx| {
        polls += 1;
        if polls == 5 {
            return std::task::Poll::Ready(polls);
        }
        let waker = cx.waker().clone();
        std::thread::spawn(|| waker.wake());
        std::task::Poll::Pending
    });
    assert_eq!(jobs.run_async(Tier::Normal, "foreign", woken_by_threads).wait().unwrap(), 5);
}

#[test]
fn a_result_that_nobody_can_take_is_dropped_while_its_task_is_still_listed() {
    let jobs = pool(1, 1);
    for handle_goes_first in [true, false] {
        let (result, (answer, handle)) = (Arc::new(()), promise::<_, TaskError>("answer"));
        jobs.set_due(&handle, 1000);
        let handle = (!handle_goes_first).then_some(handle);
        answer.fulfil(Ok(result.clone()));
        drop(handle);
        assert_eq!(Arc::strong_count(&result), 1);
    }
}

#[test]
fn a_result_is_dropped_once_when_its_handle_races_its_job() {
    let (jobs, drops) = (pool(2, 1), Gate::default());
    for round in 0..3000 {
        let drops = drops.clone();
        let handle = jobs.run(Tier::Normal, "race", || OnDrop(move || drops.open()));
        busy(round % 50 * 20);
        drop(handle);
    }
    drops.wait_for(3000);
    drop(jobs);
    assert_eq!(drops.count(), 3000);
}

#[test]
fn a_waker_that_panics_does_not_stop_the_worker() {
    struct Fragile;
    impl Wake for Fragile {
        fn wake(self: Arc<Self>) {
            fail("waker");
        }
    }
    let jobs = pool(1, 1);
    let busy = occupy(&jobs, Tier::Normal);
    let mut handle = jobs.run(Tier::Normal, "watched", || 1);
    let waker = Waker::from(Arc::new(Fragile));
    assert!(Pin::new(&mut handle).poll(&mut Context::from_waker(&waker)).is_pending());
    drop(busy);
    drop(occupy(&jobs, Tier::Normal));
    assert_eq!(handle.wait().unwrap(), 1);
}

#[test]
fn destructors_that_panic_do_not_stop_the_worker() {
    let (jobs, fragile) = (pool(1, 1), || OnDrop(|| fail("destructor")));
    let busy = occupy(&jobs, Tier::Normal);
    drop(jobs.run(Tier::Normal, "result", fragile));
    let payload =
        jobs.run(Tier::Normal, "payload", move || std::panic::resume_unwind(Box::new(fragile())));
    let captured = fragile();
    let capture = jobs.run(Tier::Normal, "capture", || drop(captured));
    capture.cancel();
    drop(busy);
    drop(occupy(&jobs, Tier::Normal));
    assert_eq!(failure::<()>(payload.wait()), ("panicked", "payload"));
    assert_eq!(failure(capture.wait()), ("cancelled", "capture"));
}

#[test]
fn a_conversion_that_panics_fails_only_the_handle_that_made_it() {
    struct Fragile(String);
    impl From<TaskError> for Fragile {
        fn from(error: TaskError) -> Self {
            if matches!(error, TaskError::Abandoned(_)) {
                fail("from")
            } else {
                Self(error.to_string())
            }
        }
    }
    let (answer, handle) = promise::<(), Fragile>("answer");
    let combined = all([handle]);
    drop(answer);
    let Err(Fragile(message)) = combined.wait() else { panic!("it should have failed") };
    assert!(message.starts_with("`all`") && message.ends_with("panicked: from"), "{message}");
}
