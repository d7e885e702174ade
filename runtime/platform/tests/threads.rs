//! Real threads, checked against the kernel's own view.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tactus_platform::{Parker, Role, ThreadSpec, spawn};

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
fn two_threads_hand_a_turn_back_and_forth() {
    let parkers = Arc::new([Parker::default(), Parker::default()]);
    let theirs = parkers.clone();
    let other = spawn(ThreadSpec::new("other", Role::Worker), move |_| {
        (0..1000).filter(|_| (theirs[1].park(None), theirs[0].unpark()).0).count()
    });
    let turns = (0..1000).filter(|_| (parkers[1].unpark(), parkers[0].park(None)).1).count();
    assert_eq!((turns, other.unwrap().join().unwrap()), (1000, 1000));
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::read_to_string;

    use tactus_platform::{Priority, Topology, run_as};

    use super::*;

    fn kernel_field(name: &str) -> String {
        let status = read_to_string("/proc/thread-self/status").unwrap();
        status.lines().find_map(|line| line.strip_prefix(name)).unwrap().trim().to_owned()
    }

    fn last_cpu() -> usize {
        Topology::detect().cores.last().unwrap().cpus[0]
    }

    #[test]
    fn a_background_thread_is_named_pinned_and_idle() {
        let cpu = last_cpu();
        let spec = ThreadSpec { cpus: Some(vec![cpu]), ..ThreadSpec::new("low", Role::Background) };
        let thread = spawn(spec, |thread| {
            let stat = read_to_string("/proc/thread-self/stat").unwrap();
            let policy = stat.split(' ').nth(40).unwrap().to_owned();
            (kernel_field("Name:"), kernel_field("Cpus_allowed_list:"), policy, thread.report())
        });
        let (name, cpus, policy, report) = thread.unwrap().join().unwrap();
        assert_eq!((name.as_str(), cpus, policy.as_str()), ("low", cpu.to_string(), "5"));
        assert_eq!(
            (report.cpus, report.priority, report.refused),
            (vec![cpu], Priority::Idle, None)
        );
        assert!(report.context_switches.is_some());
    }

    #[test]
    fn a_refused_pin_is_reported_and_the_thread_runs() {
        let spec = ThreadSpec { cpus: Some(vec![100_000]), ..ThreadSpec::new("far", Role::Worker) };
        let report = spawn(spec, |thread| thread.report()).unwrap().join().unwrap();
        assert!(report.refused.unwrap().starts_with("pinning"));
        assert!(report.cpus.contains(&last_cpu()));
    }

    #[test]
    fn a_borrowed_thread_gets_its_cpus_back() {
        let (before, cpu) = (kernel_field("Cpus_allowed_list:"), last_cpu());
        let spec = ThreadSpec { cpus: Some(vec![cpu]), ..ThreadSpec::new("me", Role::Coordinator) };
        assert_eq!(run_as(spec, |_| kernel_field("Cpus_allowed_list:")), cpu.to_string());
        assert_eq!(kernel_field("Cpus_allowed_list:"), before);
    }
}
