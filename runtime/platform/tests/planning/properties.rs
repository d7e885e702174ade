//! What holds for every plan, on generated machines.

use std::collections::HashSet;

use fastrand::Rng;
use tactus_platform::{
    Core, Cores, Cpu, Platform, Priority, Reserve, Role, ThreadConfig, ThreadPlan, ThreadSpec,
    Topology, cpu_list,
};

use crate::machines::*;

/// Up to four classes, with SMT, packages, favoured cores, holes and sometimes a quota.
fn any_machine(dice: &mut Rng) -> Topology {
    let (mut cpus, mut next) = (Vec::new(), dice.usize(..3) * 4);
    for _ in 0..dice.usize(1..=4) {
        let (class, threads, most) = (dice.usize(..5), 1 << dice.usize(..3), 1 << dice.usize(..6));
        for _ in 0..dice.usize(1..=most) {
            let (core, package) = (next.next_multiple_of(threads), dice.usize(..2));
            let (rank, cache) = (dice.u64(..3), package * 2 + dice.usize(..2));
            let online = (core..core + threads).filter(|_| dice.u8(..8) > 0);
            cpus.extend(online.map(|id| Cpu { id, core, class, rank, cache, package }));
            next = core + threads;
        }
    }
    let machine = Topology::from_cpus(cpus).unwrap_or_else(|| Topology::flat(1));
    Topology { quota: (dice.u8(..5) == 0).then(|| dice.usize(1..9)), ..machine }
}

fn any_config(dice: &mut Rng, usable: &[usize]) -> ThreadConfig {
    let some_cpus = |dice: &mut Rng| dice.fork().choose_multiple(usable.to_vec(), dice.usize(1..6));
    let mut config = ThreadConfig {
        workers: dice.bool().then(|| dice.usize(..20)),
        max_workers: dice.bool().then(|| dice.usize(..20)),
        background_threads: dice.bool().then(|| dice.usize(1..20)),
        reserved_cores: match dice.u8(..3) {
            0 => Some(Reserve::Count(dice.usize(..6))),
            1 => Some(Reserve::Cpus(some_cpus(dice))),
            _ => None,
        },
        smt: dice.bool(),
        pin: dice.bool().then(|| dice.bool()),
        ..ThreadConfig::default()
    };
    for role in Role::ALL {
        let listed = Cores::Cpus(some_cpus(dice));
        let all = [Cores::Any, Cores::Performance, Cores::Efficiency, Cores::Reserved, listed];
        config.role_mut(role).cores = all.get(dice.usize(..10)).cloned();
    }
    config
}

fn for_every_machine(check: impl Fn(&mut Rng, &Topology, Platform)) {
    for seed in 0..300 {
        println!("seed {seed}");
        let dice = &mut Rng::with_seed(seed);
        let machine = any_machine(dice);
        Platform::NAMED.into_iter().for_each(|platform| check(dice, &machine, platform));
    }
}

fn cores_under<'a>(machine: &'a Topology, thread: &ThreadSpec) -> Vec<&'a Core> {
    let may_use = |cpu| home(thread).is_none_or(|cpus| cpus.contains(cpu));
    machine.cores.iter().filter(|core| core.cpus.iter().any(may_use)).collect()
}

fn assert_sound(machine: &Topology, platform: Platform, plan: &ThreadPlan) {
    let (usable, mut names) = (machine.cpus(), HashSet::new());
    for thread in plan.threads() {
        let cpus = thread.cpus.as_ref().unwrap_or(&usable);
        assert!(names.insert(&thread.name) && !thread.reason.is_empty(), "{thread:?}");
        assert!(!cpus.is_empty() && cpus.iter().all(|cpu| usable.contains(cpu)), "{thread:?}");
        assert!(
            home(thread).unwrap_or_default().iter().all(|cpu| cpus.contains(cpu)),
            "{thread:?}"
        );
        assert!(thread.priority < Priority::Realtime || thread.role == Role::Audio);
        assert!(platform != Platform::Windows || is_one_group(cpus));
        assert!(platform != Platform::MacOs || thread.cpus.is_none());
    }
    assert!(
        !plan.background.is_empty()
            && (1..=machine.quota.unwrap_or(usize::MAX)).contains(&plan.cores)
    );
}

#[test]
fn a_default_plan_fills_the_machine_and_puts_each_role_on_the_right_cores() {
    for_every_machine(|_, machine, platform| {
        let plan = default_plan(machine, platform);
        assert_sound(machine, platform, &plan);
        assert_eq!(1 + plan.workers.len(), machine.width());
        assert!(platform == Platform::Windows || plan.threads().all(|it| it.cpus.is_none()));
        if machine.quota.is_some() || !matches!(platform, Platform::Linux | Platform::Windows) {
            return;
        }
        let homes: Vec<_> = frame_threads(&plan).flat_map(|it| cores_under(machine, it)).collect();
        let distinct: HashSet<_> = homes.iter().map(|core| core.cpus[0]).collect();
        assert_eq!((homes.len(), distinct.len()), (machine.cores.len(), machine.cores.len()));
        assert!(homes.is_sorted_by(|first, next| first.class >= next.class));
        assert!(frame_threads(&plan).all(|thread| thread.priority == Priority::Normal));
        let chores = cores_under(machine, &plan.io).into_iter();
        assert!(chores.map(|core| core.class).max().unwrap() < machine.performance_class().max(1));
    });
}

#[test]
fn a_configured_plan_keeps_to_its_lists_and_off_reserved_cores() {
    for_every_machine(|dice, machine, platform| {
        let config = any_config(dice, &machine.cpus());
        let plan = match ThreadPlan::configured(machine, platform, &config) {
            Ok(plan) => plan,
            Err(why) => {
                return assert!(why.cause.contains("every core") && machine.cores.len() < 6);
            }
        };
        assert_sound(machine, platform, &plan);
        assert_eq!(ThreadPlan::configured(machine, platform, &config).unwrap(), plan);
        assert_eq!(plan.workers.len(), config.workers.unwrap_or(plan.workers.len()));
        for thread in plan.threads().filter(|_| platform.has_affinity()) {
            let cpus = thread.cpus.clone().unwrap_or_else(|| machine.cpus());
            let is_allowed = |cpu| match &config.role(thread.role).cores {
                Some(Cores::Cpus(listed)) => listed.contains(cpu),
                Some(Cores::Reserved) => plan.reserved.is_empty() || plan.reserved.contains(cpu),
                _ => !plan.reserved.contains(cpu),
            };
            assert!(cpus.iter().all(is_allowed), "{thread:?} under {config:?}");
        }
    });
}

#[test]
fn a_machine_written_as_a_tree_reads_back_the_same() {
    for seed in 0..12 {
        let machine = any_machine(&mut Rng::with_seed(seed));
        let mut tree = Tree::online(&cpu_list::format(&machine.cpus()));
        for core in &machine.cores {
            let cpus = cpu_list::format(&core.cpus);
            let capacity = (500 << core.class) + core.rank * 5;
            tree = tree
                .each("topology/core_cpus_list", &format!("{cpus}={cpus}"))
                .each("topology/physical_package_id", &format!("{cpus}={}", core.package))
                .each("cpu_capacity", &format!("{cpus}={capacity}"));
        }
        let shape = |machine: Topology| -> Vec<_> {
            machine.cores.into_iter().map(|core| (core.cpus, core.class, core.package)).collect()
        };
        assert_eq!(shape(tree.read()), shape(machine), "seed {seed}");
    }
}
