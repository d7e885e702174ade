use std::time::Instant;

use tactus_jobs::{TaskError, Tier, all, any, block_on, join};

use crate::support::*;

#[test]
fn a_queued_job_moves_to_the_threads_of_its_new_tier() {
    let jobs = pool(1, 1);
    let moves = [
        (Tier::Background, Tier::Normal, "urgent-0"),
        (Tier::Critical, Tier::Background, "background-0"),
    ];
    for (from, to, thread) in moves {
        let _busy = occupy(&jobs, from);
        let job = jobs.run(from, "move", thread_name);
        job.set_tier(to);
        assert_eq!((job.tier(), block_on(job).unwrap().as_str()), (to, thread));
    }
}

#[test]
fn raising_passes_through_tasks_and_combinations_and_lowering_does_not() {
    let jobs = pool(1, 1);
    let [(first, a), (second, b)] = ["first", "second"].map(number);
    let chained = all([a, b]).then(&jobs, Tier::Background, "then", |_| ());
    let top = jobs.spawn(Tier::Background, "top", any([chained]));
    settle(&jobs, Tier::Background);
    assert_eq!([first.tier(), second.tier()], [Tier::Background; 2]);
    top.set_tier(Tier::Critical);
    top.set_tier(Tier::Background);
    assert_eq!(
        [top.tier(), first.tier(), second.tier()],
        [Tier::Background, Tier::Critical, Tier::Critical]
    );
}

#[test]
fn then_raises_its_work_before_any_thread_is_free() {
    let (jobs, (promise, handle)) = (pool(1, 1), number("read"));
    let _busy = occupy(&jobs, Tier::Normal);
    let _chained = handle.then(&jobs, Tier::Critical, "use", |_| ());
    assert_eq!(promise.tier(), Tier::Critical);
}

#[test]
fn a_wait_raises_work_to_the_callers_tier() {
    let (jobs, (promise, mut handle)) = (pool(1, 1), number("read"));
    assert!(!handle.wait_until(Instant::now()));
    assert_eq!(promise.tier(), Tier::Normal);
    assert!(!jobs.frame(|| handle.wait_until(Instant::now())));
    assert_eq!(promise.tier(), Tier::Critical);
}

#[test]
fn a_raised_job_passes_its_tier_to_what_its_helpers_wait_for() {
    let (jobs, helping, raised) = (pool(1, 2), Gate::default(), Gate::default());
    let (gates, (promise, mut handle)) = ((helping.clone(), raised.clone()), number("read"));
    let job = jobs.run(Tier::Background, "load", move || {
        let help = || (gates.0.open(), gates.1.wait(), handle.wait_until(Instant::now()));
        join(|| gates.1.wait(), help);
    });
    helping.wait();
    job.set_tier(Tier::Critical);
    raised.open();
    block_on(job).unwrap();
    assert_eq!(promise.tier(), Tier::Critical);
}

#[test]
fn due_work_is_raised_for_the_last_quarter_of_its_time_and_no_frame_waits() {
    let (jobs, (promise, handle)) = (pool(1, 1), number("due"));
    jobs.set_due(&handle, 20);
    for frame in 1..=21 {
        let expected = match frame {
            ..15 => Tier::Background,
            15..20 => Tier::Normal,
            _ => Tier::Critical,
        };
        assert_eq!(jobs.frame(|| (jobs.frame_number(), promise.tier())), (frame, expected));
    }
}

#[test]
fn overdue_work_leaves_a_busy_background_thread_at_once() {
    let jobs = pool(1, 1);
    let _busy = occupy(&jobs, Tier::Background);
    let job = jobs.spawn(Tier::Background, "late", async { Ok::<_, TaskError>(thread_name()) });
    jobs.set_due(&job, jobs.frame_number());
    assert_eq!((job.tier(), block_on(job).unwrap().as_str()), (Tier::Critical, "urgent-0"));
}
