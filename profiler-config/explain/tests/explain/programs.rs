//! Real programs on the real scheduler. Their work is counted in CPU time, so load changes nothing.

use std::collections::BTreeSet;
use std::sync::mpsc;
use std::time::Duration;

use tactus_explain::Analysis;
use tactus_jobs::{
    Jobs, TaskError, ThreadPlan, Tier, Topology, block_on, for_each, join, outside_promise, scope,
};
use tactus_profiler::trace::{Kind, Urgency};
use tactus_profiler::{RecorderSettings, Recording};

use crate::burn::{burn, burn_in, without_leaps};

const BUDGET: Duration = Duration::from_millis(10);

/// Background threads keep their priority, or a busy machine would starve them.
fn record(workers: usize, program: impl Fn(&Jobs)) -> Analysis {
    without_leaps(|| {
        let recording = Recording::start(RecorderSettings::default()).unwrap();
        let mut plan = ThreadPlan::new(&Topology::detect(), Some(workers));
        plan.background.iter_mut().for_each(|it| it.priority = tactus_platform::Priority::Normal);
        program(&Jobs::start(&plan).unwrap());
        Analysis::new(&recording.snapshot()).with_budget(BUDGET)
    })
}

#[test]
fn one_system_that_is_late_in_three_ways_gets_three_paragraphs() {
    let analysis = record(0, |jobs| {
        let ways: [fn(); 3] = [
            || burn_in("sort", 20.0),
            || burn_in("search", 20.0),
            || std::thread::sleep(10 * BUDGET),
        ];
        for way in [ways, ways].concat() {
            jobs.frame(|| scope(|scope| scope.spawn_named("think", way)));
        }
    });
    let text = analysis.report(None).to_string();
    let counts = ["long-job, `think`", "in the same way", "in `sort`", "in `search`", "asleep"];
    assert_eq!(counts.map(|words| text.matches(words).count()), [3, 3, 1, 1, 1], "{text}");
}

#[test]
fn a_loop_may_sleep_as_it_usually_does_whatever_its_budget() {
    let analysis = record(0, |jobs| {
        for _ in 0..8 {
            jobs.frame(|| ());
            std::thread::sleep(3 * BUDGET);
        }
    });
    // A busy machine can make one sleep far longer than the others.
    assert!(analysis.check_budget().err().is_none_or(|over| over.0.len() < 3));
}

#[test]
fn a_pause_after_which_the_period_is_stated_again_makes_no_frame_late() {
    let (jobs, period) = (Jobs::with_workers(0).unwrap(), Duration::from_millis(400));
    for (states_again, late) in [(true, 0), (false, 1)] {
        jobs.set_period(Some(period));
        jobs.frame(|| ());
        std::thread::sleep(period * 21 / 10);
        if states_again {
            jobs.set_period(Some(period));
        }
        jobs.frame(|| ());
        jobs.frame(|| ());
        assert_eq!(jobs.late_frames(), late);
    }
}

#[test]
fn one_thread_alone_shows_what_more_would_do() {
    let analysis = record(0, |jobs| {
        for _ in 0..5 {
            jobs.frame(|| {
                for_each(0..64, |_| burn(0.125));
                join(|| burn(2.0), || burn(2.0));
                burn(2.0);
            });
        }
    });
    for (cores, expected) in [(1, 14.0), (2, 8.0), (8, 5.0)] {
        let predicted = analysis.predict_ms(cores).unwrap();
        assert!((predicted / expected - 1.0).abs() < 0.15, "{cores} cores: {predicted}");
    }
}

#[test]
fn tiny_and_long_jobs_are_listed() {
    let analysis = record(0, |jobs| {
        block_on(jobs.run(Tier::Background, "long but harmless", || burn(8.0))).unwrap();
        jobs.frame(|| {
            scope(|scope| {
                (0..500).for_each(|_| scope.spawn_named("mote", || ()));
                (0..30).for_each(|_| scope.spawn_named("fine", || burn(0.02)));
                scope.spawn_named("boulder", || burn(6.0));
            })
        });
    });
    let report = analysis.report(None);
    let names =
        |jobs: &[tactus_explain::JobSize]| Vec::from_iter(jobs.iter().map(|it| it.name.clone()));
    assert_eq!([names(&report.tiny_jobs), names(&report.long_jobs)], [["mote"], ["boulder"]]);
}

#[test]
fn a_task_that_is_raised_has_one_whole_span_for_each_poll_in_the_tier_of_that_poll() {
    let recording = Recording::start(RecorderSettings::default()).unwrap();
    let jobs = Jobs::with_workers(1).unwrap();
    let (promise, resumed) = outside_promise::<(), TaskError>("resume");
    let (has_started, started) = mpsc::channel();
    let task = jobs.spawn(Tier::Background, "wanderer", async move {
        has_started.send(()).unwrap();
        resumed.await
    });
    started.recv().unwrap();
    let slices = || {
        let lanes = recording.snapshot().lanes.into_iter();
        let slices = |lane: tactus_profiler::trace::Lane| {
            let own = lane.records.into_iter().filter(|it| it.kind == Kind::Task);
            own.map(|it| (it.start, it.end, it.urgency))
        };
        lanes.flat_map(slices).collect::<BTreeSet<_>>()
    };
    // It must be pending before the promise is kept.
    while slices().is_empty() {
        std::thread::sleep(BUDGET);
    }
    task.set_tier(Tier::Critical);
    promise.fulfil(Ok(()));
    task.wait().unwrap();
    let [first, second] = Vec::from_iter(slices())[..] else { panic!("{:?}", slices()) };
    assert!(first.1 <= second.0 && (first.2, second.2) == (Urgency::Background, Urgency::Critical));
}
