//! Real threads, on any OS.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tactus_platform::{
    Parker, Platform, Priority, Role, ThreadPlan, ThreadSpec, Topology, current_cpu, spawn,
    take_wake_latency,
};

#[test]
fn an_early_unpark_is_remembered_once() {
    let parker = Parker::default();
    parker.unpark();
    assert!(parker.park(None));
    let deadline = Instant::now() + Duration::from_millis(2);
    assert!(!parker.park(Some(deadline)));
    assert!(Instant::now() >= deadline);
}

#[test]
fn two_threads_hand_a_turn_back_and_forth_and_time_their_wakes() {
    let (parkers, began) = (Arc::new([Parker::default(), Parker::default()]), Instant::now());
    let theirs = parkers.clone();
    let other = spawn(ThreadSpec::new("other", Role::Worker), move |_| {
        (0..1000).filter(|_| (theirs[1].park(None), theirs[0].unpark()).0).count()
    });
    let turn = |_| (parkers[1].unpark(), assert!(parkers[0].park(None)), take_wake_latency()).2;
    let latencies: Vec<_> = (0..1000).filter_map(turn).collect();
    assert_eq!(other.unwrap().join().unwrap(), 1000);
    assert!(!latencies.is_empty() && latencies.iter().sum::<Duration>() < began.elapsed());
    assert_eq!(take_wake_latency(), None);
}

#[test]
fn every_thread_of_this_machines_plan_gets_its_place() {
    let topology = Topology::detect();
    assert!(topology.cpus().len() >= std::thread::available_parallelism().unwrap().get());
    for spec in ThreadPlan::new(&topology, None).threads() {
        let seen = spawn(spec.clone(), |thread| (thread.report(), current_cpu()));
        let (report, cpu) = seen.unwrap().join().unwrap();
        if Platform::HOST.has_affinity() {
            assert_eq!(report.cpus, spec.cpus.clone().unwrap_or_else(|| topology.cpus()));
            assert!(report.cpus.contains(&cpu.unwrap()), "{report:?}");
        }
        // A process that was started at the lowest priority has no lower one.
        let is_as_asked = report.priority == spec.priority || spec.priority == Priority::Low;
        assert!(is_as_asked || spec.role == Role::Audio, "{report:?}");
    }
}

#[test]
fn a_refused_pin_is_reported_and_the_thread_runs() {
    let spec = ThreadSpec { cpus: Some(vec![8000]), ..ThreadSpec::new("far", Role::Worker) };
    let report = spawn(spec, |thread| thread.report()).unwrap().join().unwrap();
    assert!(report.refused.unwrap().starts_with("pinning to CPUs 8000"));
}

#[test]
fn a_thread_has_the_stack_that_it_asks_for() {
    let spec = ThreadSpec { stack_size: 40 << 20, ..ThreadSpec::new("deep", Role::Io) };
    let deep = spawn(spec, |_| std::hint::black_box(&[std::hint::black_box(1_u8); 12 << 20])[77]);
    assert_eq!(deep.unwrap().join().unwrap(), 1);
}

#[cfg(any(target_os = "linux", windows, target_os = "macos"))]
#[test]
fn a_working_threads_cpu_time_grows() {
    let worker = spawn(ThreadSpec::new("busy", Role::Worker), |thread| {
        let (before, began) = (thread.cpu_time().unwrap(), Instant::now());
        while thread.cpu_time().unwrap() == before {
            assert!(began.elapsed() < Duration::from_secs(60));
        }
    });
    worker.unwrap().join().unwrap();
}

#[cfg(windows)]
#[allow(unsafe_code)]
#[test]
fn windows_reports_each_priority_and_takes_it_back() {
    use windows_sys::Win32::System::Threading::{GetCurrentThread, GetThreadPriority};
    // SAFETY: the pseudo-handle is always valid.
    let level = || unsafe { GetThreadPriority(GetCurrentThread()) };
    for (priority, expected) in [(Priority::Idle, -15), (Priority::Low, -1), (Priority::High, 1)] {
        let spec = ThreadSpec { priority, ..ThreadSpec::new("me", Role::Io) };
        let seen = tactus_platform::run_as(spec, |thread| (thread.report().priority, level()));
        assert_eq!((seen, level()), ((priority, expected), 0));
    }
    let audio = tactus_platform::run_as(ThreadSpec::new("me", Role::Audio), |it| it.report());
    assert_eq!(
        audio.priority,
        if audio.refused.is_some() { Priority::High } else { Priority::Realtime }
    );
}
