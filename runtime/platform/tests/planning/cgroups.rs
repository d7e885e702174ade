//! Quotas and cpusets, as containers lay them out.

use tactus_platform::{Platform, Spin};

use crate::machines::*;

fn host() -> Tree {
    Tree::online("0-63")
}

#[test]
fn a_quota_of_two_on_a_large_host_gives_two_unpinned_frame_threads() {
    let topology = host().file("sys/fs/cgroup/cpu.max", "200000 100000").read();
    let plan = default_plan(&topology, Platform::Linux);
    assert_eq!((places(frame_threads(&plan)), plan.background.len()), ("any any".into(), 2));
    assert!(plan.threads().all(|thread| thread.cpus.is_none()));
    assert_eq!(plan.spin, Spin::Brief);
}

#[test]
fn a_quota_counts_whole_cpus_and_only_if_it_can_be_reached() {
    for (limit, quota) in [
        ("250000 100000", Some(2)),
        ("5000 100000", Some(1)),
        ("6400000 100000", None),
        ("max 100000", None),
        ("100000 0", None),
    ] {
        assert_eq!(host().file("sys/fs/cgroup/cpu.max", limit).read().quota, quota, "{limit}");
    }
}

#[test]
fn the_tightest_group_above_the_process_counts() {
    let tree = host()
        .file("proc/self/cgroup", "0::/pods/game/main")
        .file("sys/fs/cgroup/pods/cpu.max", "300000 100000")
        .file("sys/fs/cgroup/pods/game/main/cpu.max", "800000 100000")
        .file("sys/fs/cgroup/pods/other/cpu.max", "100000 100000");
    assert_eq!(tree.read().quota, Some(3));
}

#[test]
fn version_1_is_found_through_a_mount_of_the_containers_own_group() {
    let mounts = "30 20 0:27 /docker/ab /cg/cpu,cpuacct ro master:9 - cgroup cgroup rw,cpu,cpuacct\n\
                  31 20 0:28 /docker/ab /cg/cpuset ro - cgroup cgroup rw,cpuset";
    let tree = host()
        .file("proc/self/mountinfo", mounts)
        .file("proc/self/cgroup", "5:cpuset:/docker/ab\n4:cpu,cpuacct:/docker/ab/game\n0::/")
        .file("cg/cpu,cpuacct/cpu.cfs_quota_us", "-1")
        .file("cg/cpu,cpuacct/cpu.cfs_period_us", "100000")
        .file("cg/cpu,cpuacct/game/cpu.cfs_quota_us", "200000")
        .file("cg/cpu,cpuacct/game/cpu.cfs_period_us", "50000")
        .file("cg/cpuset/cpuset.cpus", "8-15");
    assert_eq!((classes(&tree.read()), tree.read().quota), ("8-15".into(), Some(4)));
}

#[test]
fn a_version_2_cpuset_limits_the_cpus() {
    let tree = host().file("sys/fs/cgroup/cpuset.cpus.effective", "2,40-41");
    assert_eq!(classes(&tree.read()), "2,40-41");
}
