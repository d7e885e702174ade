use tactus_jobs::{
    TaskError, Tier, block_on, checkpoint, for_each, is_cancelled, join, pause, report_progress,
    scope,
};

use crate::support::*;

#[test]
fn a_frame_that_needs_a_held_thread_is_not_deadlocked() {
    let jobs = pool(0, 1);
    let [started, frame_open, finished] = [(); 3].map(|()| Gate::default());
    let gates = (started.clone(), frame_open.clone(), finished.clone());
    let job = jobs.run(Tier::Background, "lock holder", move || {
        gates.0.open();
        gates.1.wait();
        (0..10_000).for_each(|_| checkpoint());
        gates.2.open();
    });
    started.wait();
    jobs.frame(|| (frame_open.open(), finished.wait()));
    assert!(job.wait().is_ok());
}

#[test]
fn waiting_for_the_fiftieth_queued_job_runs_that_one_next() {
    let (jobs, log) = (pool(1, 1), Log::new());
    let _busy = occupy(&jobs, Tier::Background);
    let mut handles: Vec<_> = (0..100)
        .map(|number| {
            let log = log.clone();
            jobs.run(Tier::Background, "log", move || log.push(number))
        })
        .collect();
    handles.remove(49).wait().unwrap();
    assert_eq!(log.events(), [49]);
}

#[test]
fn a_wait_raises_and_runs_a_whole_chain() {
    let jobs = pool(0, 1);
    let _busy = occupy(&jobs, Tier::Background);
    let first = jobs.run(Tier::Background, "first", || 0);
    let last = (0..50_000).fold(first, |before, _| {
        jobs.spawn(Tier::Background, "link", async { Ok(before.await? + 1) })
    });
    assert_eq!(last.wait().unwrap(), 50_000);
}

#[test]
fn a_chain_of_blocking_waits_longer_than_the_thread_count_completes() {
    let jobs = pool(1, 2);
    let first = jobs.run(Tier::Background, "first", || 0);
    let last = (0..200)
        .fold(first, |before, _| jobs.run(Tier::Background, "link", || before.wait().unwrap() + 1));
    assert_eq!(block_on(last).unwrap(), 200);
}

#[test]
fn a_task_that_someone_waits_for_leaves_its_background_thread() {
    let (jobs, started) = (pool(1, 1), Gate::default());
    let announce = started.clone();
    let task = jobs.spawn(Tier::Background, "decode", async move {
        announce.open();
        while thread_name().starts_with("background-") {
            pause().await;
        }
        Ok::<_, TaskError>(thread_name())
    });
    started.wait();
    assert!([thread_name(), "worker-1".into()].contains(&task.wait().unwrap()));
}

#[test]
fn a_loop_inside_background_work_stays_on_background_threads() {
    let (jobs, names) = (pool(2, 3), Log::new());
    let (log, gate) = (names.clone(), Gate::default());
    let item = move |_| (gate.meet(3), log.push(thread_name())).1;
    block_on(jobs.run(Tier::Background, "loop", move || for_each(0..3, item))).unwrap();
    let mut names = names.events();
    names.sort();
    assert_eq!(names, ["background-0", "background-1", "background-2"]);
}

#[test]
fn progress_is_what_the_work_last_reported() {
    let (jobs, reported, seen) = (pool(0, 1), Gate::default(), Gate::default());
    let gates = (reported.clone(), seen.clone());
    let busy = occupy(&jobs, Tier::Background);
    let mut job = jobs.run(Tier::Background, "bake", move || {
        for (step, fraction) in (1..).zip([0.25, f32::NAN, 7.0, 0.5]) {
            report_progress(fraction);
            gates.0.open();
            gates.1.wait_for(step);
        }
    });
    assert_eq!(job.progress(), 0.0);
    drop(busy);
    for (step, fraction) in (1..).zip([0.25, 0.0, 1.0, 0.5]) {
        reported.wait_for(step);
        assert_eq!(job.progress(), fraction);
        seen.open();
    }
    block_on(&mut job).unwrap();
    assert_eq!(job.progress(), 1.0);
}

#[test]
fn a_jobs_helpers_see_its_cancellation_and_report_its_progress() {
    let (jobs, helping, cancelled) = (pool(0, 2), Gate::default(), Gate::default());
    let gates = (helping.clone(), cancelled.clone());
    let job = jobs.run(Tier::Background, "bake", move || {
        let mut seen = false;
        let help = || {
            report_progress(0.5);
            gates.0.open();
            gates.1.wait();
            seen = is_cancelled();
        };
        join(|| gates.1.wait(), || scope(|scope| scope.spawn_named("part", help)));
        seen
    });
    helping.wait();
    assert_eq!(job.progress(), 0.5);
    job.cancel();
    cancelled.open();
    assert!(block_on(job).unwrap());
}

#[test]
fn a_task_stops_at_its_next_pause_when_it_or_the_scheduler_is_cancelled() {
    for stop_scheduler in [false, true] {
        let (jobs, started) = (pool(1, 1), Gate::default());
        let announce = started.clone();
        let task = jobs.run_async(Tier::Background, "endless", async move {
            announce.open();
            loop {
                pause().await;
            }
        });
        started.wait();
        if stop_scheduler {
            drop(jobs)
        } else {
            task.cancel()
        }
        assert_eq!(failure::<()>(block_on(task)), ("cancelled", "endless"));
    }
}

#[test]
fn tasks_that_never_end_do_not_keep_later_ones_from_running() {
    let jobs = tactus_jobs::Jobs::new().unwrap();
    let endless = |_| {
        let search = async {
            loop {
                tactus_jobs::pause().await;
            }
        };
        jobs.run_async(Tier::Background, "search", search).cancel_on_drop()
    };
    let _searches: Vec<tactus_jobs::Handle<()>> =
        (0..jobs.threads().count()).map(endless).collect();
    // Unlike `wait`, this neither raises the job nor runs it.
    assert_eq!(tactus_jobs::block_on(jobs.run(Tier::Background, "load", || 7)).unwrap(), 7);
}
