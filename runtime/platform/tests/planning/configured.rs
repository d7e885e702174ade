//! Each wish, and those that cannot be met.

use tactus_platform::{
    Cores, Platform, Priority, Reserve, Spin, ThreadConfig, ThreadPlan, Topology,
};

use crate::machines::*;

fn attempt(platform: Platform, wish: impl FnOnce(&mut ThreadConfig)) -> Result<ThreadPlan, String> {
    let mut config = ThreadConfig::default();
    wish(&mut config);
    ThreadPlan::configured(&laptop(), platform, &config).map_err(|why| why.to_string())
}

fn wishing(wish: impl FnOnce(&mut ThreadConfig)) -> ThreadPlan {
    attempt(Platform::Linux, wish).unwrap()
}

fn frame_places(wish: impl FnOnce(&mut ThreadConfig)) -> String {
    places(frame_threads(&wishing(wish)))
}

#[test]
fn the_workers_cores_decide_how_many_there_are() {
    let on = |cores| frame_places(|config| config.worker.cores = Some(cores));
    assert_eq!(on(Cores::Performance), "0-1 2-3 4-5 6-7");
    assert_eq!(on(Cores::Efficiency), "0-1 8 9 10 11");
    assert_eq!(on(Cores::Cpus(vec![0, 1, 2, 9])), "4-5 0-1 2 9");
    assert_eq!(on(Cores::Any), "0-1 any any any any any any any");
}

#[test]
fn workers_leave_the_coordinator_the_core_that_it_asked_for() {
    let places = frame_places(|config| config.coordinator.cores = Some(Cores::Cpus(vec![3])));
    assert_eq!(places, "3 0-1 4-5 6-7 8 9 10 11");
}

#[test]
fn smt_fills_every_core_before_it_doubles_up() {
    assert_eq!(frame_places(|config| config.smt = true), "0 2 4 6 8 9 10 11 1 3 5 7");
}

#[test]
fn a_reserved_core_is_kept_whole_for_the_roles_that_ask() {
    let plan = wishing(|config| {
        config.reserved_cores = Some(Reserve::Cpus(vec![0, 11]));
        config.audio.cores = Some(Cores::Reserved);
    });
    assert_eq!(places(frame_threads(&plan)), "2-3 4-5 6-7 8 9 10");
    assert_eq!(places([&plan.audio, &plan.io, &plan.window]), "0-1,11 8-10 2-10");
    let counted = |count| wishing(|config| config.reserved_cores = Some(Reserve::Count(count)));
    assert_eq!(counted(2).reserved, [10, 11]);
    assert_eq!(places(frame_threads(&counted(99))), "0-1");
}

#[test]
fn an_urgent_helper_gets_unreserved_cpus_and_never_those_of_io() {
    let reserving = wishing(|config| config.reserved_cores = Some(Reserve::Cpus(vec![0])));
    assert_eq!(reserving.urgent_cpus, Some((2..12).collect()));
    let mut config = ThreadConfig::default();
    assert_eq!(plan(&Topology::flat(2), Platform::Linux, config.clone()).urgent_cpus, None);
    config.io.cores = Some(Cores::Cpus(vec![1]));
    assert_eq!(plan(&Topology::flat(2), Platform::Linux, config).urgent_cpus, Some(vec![0, 1]));
}

#[test]
fn pinning_can_be_forced_or_forbidden() {
    let free = wishing(|config| config.pin = Some(false));
    assert!(free.threads().all(|thread| home(thread).is_none()));
    let pinned = wishing(|config| config.pin = Some(true));
    assert_eq!(places(frame_threads(&pinned)), "0-1 2-3 4-5 6-7 8 9 10 11");
    assert!(frame_threads(&pinned).all(|thread| thread.cpus.is_some() && thread.home.is_none()));
    assert!(pinned.background.iter().all(|thread| thread.cpus.is_none()));
    let few = attempt(Platform::Android, |it| (it.pin, it.max_workers) = (Some(true), Some(2)));
    assert_eq!(places(frame_threads(&few.unwrap())), "0-1 2-3 4-5");
}

#[test]
fn named_cores_apply_on_a_phone_and_only_size_the_plan_on_a_mac() {
    let wish = |config: &mut ThreadConfig| config.background.cores = Some(Cores::Cpus(vec![8, 9]));
    assert_eq!(places(&attempt(Platform::Android, wish).unwrap().background), "8-9 8-9");
    assert_eq!(places(&attempt(Platform::MacOs, wish).unwrap().background), "any any");
}

#[test]
fn counts_priorities_stacks_and_spin_are_taken_as_given() {
    let plan = wishing(|config| {
        (config.workers, config.max_workers) = (Some(5), Some(2));
        (config.background_threads, config.background.priority) = (Some(6), Some(Priority::Low));
        (config.io.stack_size, config.spin) = (Some(1 << 20), Some(Spin::Never));
    });
    assert_eq!((plan.workers.len(), plan.background.len(), plan.spin), (5, 6, Spin::Never));
    assert_eq!((plan.background[5].priority, plan.relief), (Priority::Low, None));
    assert_eq!((plan.io.stack_size, plan.gpu.stack_size), (1 << 20, 8 << 20));
}

#[test]
fn on_equal_cores_both_kinds_are_all_of_them() {
    for cores in [Cores::Performance, Cores::Efficiency, Cores::Reserved] {
        let mut config = ThreadConfig::default();
        config.io.cores = Some(cores);
        assert_eq!(plan(&Topology::flat(4), Platform::Linux, config).io.cpus, None);
    }
}

#[test]
fn a_wish_that_cannot_be_met_names_its_key_and_the_way_out() {
    type Wish = fn(&mut ThreadConfig);
    let wishes: [(Wish, &str, &str); 8] = [
        (|it| it.gpu.cores = Some(Cores::Cpus(vec![2, 40])), "gpu.cores", "the nearest is 11"),
        (|it| it.io.cores = Some(Cores::Cpus(vec![])), "io.cores", "any"),
        (|it| it.reserved_cores = Some(Reserve::Cpus(vec![12])), "reserved_cores", "0-11"),
        (
            |it| it.reserved_cores = Some(Reserve::Cpus((0..12).collect())),
            "reserved_cores",
            "leave",
        ),
        (|it| it.worker.priority = Some(Priority::Realtime), "worker.priority", "high"),
        (|it| it.audio.stack_size = Some(4096), "audio.stack_size", "262144"),
        (|it| it.workers = Some(1024), "workers", "1023"),
        (|it| it.background_threads = Some(0), "background.threads", "1 to"),
    ];
    for (wish, key, advice) in wishes {
        let error = attempt(Platform::Linux, wish).unwrap_err();
        assert!(error.starts_with(&format!("`{key}`")) && error.contains(advice), "{error}");
    }
}
