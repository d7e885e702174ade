//! Thread plans for made-up machines.

use tactus_platform::{Core, Priority, ThreadPlan, Topology};

fn smt_machine(cores: usize, quota: Option<usize>) -> Topology {
    Topology { cores: (0..cores).map(|n| Core { cpus: vec![n, n + cores] }).collect(), quota }
}

#[test]
fn each_physical_core_gets_one_pinned_frame_thread() {
    let plan = ThreadPlan::new(&smt_machine(4, None), None);
    assert_eq!(plan.coordinator.cpus, Some(vec![0, 4]));
    let workers: Vec<_> = plan.workers.iter().map(|w| (w.name.as_str(), w.cpus.clone())).collect();
    assert_eq!(
        workers,
        [
            ("worker-1", Some(vec![1, 5])),
            ("worker-2", Some(vec![2, 6])),
            ("worker-3", Some(vec![3, 7]))
        ]
    );
    assert_eq!(plan.cores, 4);
    assert!(plan.background.iter().all(|thread| thread.priority == Priority::Idle));
}

#[test]
fn a_quota_limits_the_threads_and_leaves_them_unpinned() {
    let plan = ThreadPlan::new(&smt_machine(32, Some(2)), None);
    assert_eq!((plan.workers.len(), plan.background.len()), (1, 2));
    assert_eq!((plan.coordinator.cpus, &plan.workers[0].cpus), (None, &None));
}

#[test]
fn a_chosen_worker_count_is_not_pinned() {
    for workers in [0, 2, 4] {
        let plan = ThreadPlan::new(&smt_machine(4, None), Some(workers));
        assert_eq!(plan.workers.len(), workers);
        assert_eq!(plan.coordinator.cpus, None);
    }
}

#[test]
fn background_threads_are_capped_on_a_wide_machine() {
    let plan = ThreadPlan::new(&smt_machine(128, None), None);
    assert_eq!((plan.workers.len(), plan.background.len()), (127, 16));
}
