//! What each kind of machine gets with no configuration.

use tactus_platform::{Cpu, PerformanceLevel, Platform, Priority, Spin, ThreadConfig, Topology};

use crate::machines::*;

fn with_workers(
    topology: &Topology,
    platform: Platform,
    count: usize,
) -> tactus_platform::ThreadPlan {
    plan(topology, platform, ThreadConfig { workers: Some(count), ..Default::default() })
}

#[test]
fn each_physical_core_is_the_home_of_one_frame_thread_and_nothing_is_pinned() {
    let plan = default_plan(&machine(&[(4, 2)]), Platform::Linux);
    assert_eq!(places(frame_threads(&plan)), "0-1 2-3 4-5 6-7");
    assert_eq!(places(&plan.background), "any any any any");
    assert!(plan.keeps_apart && plan.threads().all(|thread| thread.cpus.is_none()));
    assert_eq!(places([&plan.io, &plan.audio, &plan.gpu, &plan.window]), "any any any any");
    assert_eq!((plan.cores, plan.spin, plan.slow_cpus.len()), (4, Spin::Frame, 0));
    assert_eq!(
        (plan.audio.priority, plan.background[0].priority),
        (Priority::Realtime, Priority::Idle)
    );
}

#[test]
fn a_hybrid_keeps_its_best_core_for_the_coordinator_and_its_slow_ones_for_chores() {
    let mut laptop = laptop();
    laptop.cores[2].rank = 1;
    let plan = default_plan(&laptop, Platform::Linux);
    assert_eq!(places(frame_threads(&plan)), "4-5 0-1 2-3 6-7 8 9 10 11");
    assert_eq!((plan.background.len(), plan.urgent.len()), (8, 4));
    assert_eq!(places([&plan.io, &plan.gpu]), "8-11 0-7");
    assert_eq!((plan.slow_cpus, plan.fast_threads), (vec![8, 9, 10, 11], 4));
}

#[test]
fn the_middle_class_joins_whichever_side_is_short() {
    assert_eq!(machine(&[(1, 1), (4, 1), (4, 1)]).performance_class(), 1);
    assert_eq!(machine(&[(6, 2), (8, 1), (2, 1)]).performance_class(), 2);
    assert_eq!(machine(&[(2, 2), (8, 1), (2, 1)]).performance_class(), 2);
}

#[test]
fn a_chosen_worker_count_roams_but_starts_on_fast_cores_if_it_fits() {
    for count in [0, 2, 4] {
        let plan = with_workers(&machine(&[(4, 2)]), Platform::Linux, count);
        assert!(plan.workers.len() == count && plan.threads().all(|thread| home(thread).is_none()));
    }
    let [few, many] = [2, 4].map(|count| with_workers(&laptop(), Platform::Linux, count));
    assert_eq!((places(frame_threads(&few)), few.slow_cpus.len()), ("0-7 0-7 0-7".into(), 4));
    assert_eq!(places(frame_threads(&many)), "0-7 any any any any");
    assert_eq!(many.slow_cpus.len(), 4);
}

#[test]
fn the_first_workers_share_the_coordinators_package() {
    let cpu = |id| Cpu { id, core: id, package: id % 2, cache: id % 2, ..Cpu::default() };
    let plan = default_plan(&Topology::from_cpus((0..6).map(cpu)).unwrap(), Platform::Linux);
    assert_eq!(places(frame_threads(&plan)), "0 2 4 1 3 5");
}

#[test]
fn a_wide_machine_has_few_background_threads() {
    let plan = default_plan(&Topology::flat(128), Platform::Linux);
    assert_eq!((plan.workers.len(), plan.background.len()), (127, 16));
}

#[test]
fn nothing_is_pinned_on_a_phone() {
    let plan = default_plan(&machine(&[(1, 1), (4, 1), (4, 1)]), Platform::Android);
    assert!(!plan.keeps_apart && plan.threads().all(|thread| home(thread).is_none()));
    assert!(frame_threads(&plan).all(|thread| thread.reason.contains("unpinned")));
    assert_eq!((plan.workers.len(), plan.spin, plan.slow_cpus), (8, Spin::Brief, vec![5, 6, 7, 8]));
    // Even a few unpinned threads may find themselves on slow cores.
    assert_eq!(with_workers(&laptop(), Platform::Android, 1).slow_cpus, [8, 9, 10, 11]);
}

#[test]
fn a_mac_is_read_from_its_performance_levels_and_steered_by_priority() {
    let level = |cores, cpus_per_cache| PerformanceLevel { cores, cpus: cores, cpus_per_cache };
    let mac = Topology::from_levels(&[level(8, Some(4)), level(2, None)]).unwrap();
    assert_eq!(classes(&mac), "0-1; 2-9");
    assert_eq!(grouped(&mac, |core| core.cache), "0-1; 2-5; 6-9");
    let plan = default_plan(&mac, Platform::MacOs);
    assert!(plan.workers.len() == 9 && plan.threads().all(|thread| thread.cpus.is_none()));
    assert_eq!(plan.coordinator.priority, Priority::High);

    let intel = PerformanceLevel { cores: 4, cpus: 8, cpus_per_cache: Some(8) };
    assert_eq!(Topology::from_levels(&[intel]), Some(machine(&[(4, 2)])));
}

#[test]
fn every_cpu_of_a_windows_machine_with_several_groups_is_used() {
    // Three groups that are not full, as Windows splits 144 CPUs.
    let cpus = (0..3).flat_map(|group| (0..48).map(move |at| 64 * group + at));
    let server = cpus.map(|id| Cpu { id, core: id / 2, ..Cpu::default() });
    let server = Topology::from_cpus(server).unwrap();
    for workers in [71, 60, 200] {
        let plan = with_workers(&server, Platform::Windows, workers);
        let cpus = |thread: &tactus_platform::ThreadSpec| thread.cpus.clone().unwrap();
        assert!(plan.threads().all(|thread| is_one_group(&cpus(thread))));
        let mut used: Vec<_> = frame_threads(&plan).flat_map(cpus).collect();
        used.sort_unstable();
        used.dedup();
        assert_eq!(used, server.cpus(), "{workers} workers");
    }
}
