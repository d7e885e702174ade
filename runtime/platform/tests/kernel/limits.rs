//! A process that was confined before it started.

use std::fs;
use std::path::{Path, PathBuf};

use tactus_platform::{ThreadPlan, Topology};

use crate::support::*;

#[test]
fn under_taskset_to_one_cpu_every_thread_stays_on_it() {
    let machine = Topology::detect();
    let cpu = machine.cpus().pop().unwrap().to_string();
    if !is_own_process() {
        return rerun(&["taskset", "-c", &cpu]);
    }
    let plan = ThreadPlan::new(&machine, None);
    assert_eq!((machine.cpus().len(), plan.workers.len(), plan.background.len()), (1, 0, 1));
    for spec in plan.threads() {
        assert_eq!(on(spec.clone(), allowed_cpus).0, cpu);
    }
}

/// A new cgroup inside this process's own, with a quota of one and a half CPUs.
fn limited_group() -> Option<PathBuf> {
    let memberships = fs::read_to_string("/proc/self/cgroup").ok()?;
    memberships.lines().find_map(|line| {
        let (controllers, own) = line.split_once(':')?.1.split_once(":/")?;
        let (file, limit) = match controllers {
            "" => ("cpu.max", "150000 100000"),
            "cpu" | "cpu,cpuacct" => ("cpu.cfs_quota_us", "150000"),
            _ => return None,
        };
        let parent = Path::new("/sys/fs/cgroup").join(controllers).join(own);
        parent.join("cgroup.procs").exists().then_some(())?;
        let group = parent.join(format!("tactus-test-{}", std::process::id()));
        fs::create_dir(&group).ok()?;
        if fs::write(group.join(file), limit).is_err() {
            fs::remove_dir(group).unwrap();
            return None;
        }
        Some(group)
    })
}

#[test]
fn under_a_real_quota_the_plan_shrinks_and_pins_nothing() {
    let machine = Topology::detect();
    if is_own_process() {
        let plan = ThreadPlan::new(&machine, None);
        assert_eq!((machine.quota, plan.workers.len()), (Some(1), 0));
        for spec in plan.threads() {
            assert_eq!(on(spec.clone(), allowed_cpus).0, allowed_cpus());
        }
        return;
    }
    let group = (machine.cpus().len() > 1).then(limited_group).flatten();
    if able("make a cgroup with a quota, on two CPUs or more", group.is_some()) {
        let group = group.unwrap();
        let join =
            ["sh", "-c", r#"echo $$ > "$0/cgroup.procs" && exec "$@""#, group.to_str().unwrap()];
        let outcome = std::panic::catch_unwind(|| rerun(&join));
        fs::remove_dir(&group).unwrap();
        outcome.unwrap();
    }
}
