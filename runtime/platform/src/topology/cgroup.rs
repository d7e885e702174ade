//! A container's limits, from cgroups of either version.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::cpu_list;

/// The usual mounts, for a saved tree that has no list of its own.
const USUAL_MOUNTS: &str = "\
    0 0 0:0 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw
    0 0 0:0 / /sys/fs/cgroup/cpu rw - cgroup cgroup cpu
    0 0 0:0 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup cpu
    0 0 0:0 / /sys/fs/cgroup/cpuset rw - cgroup cgroup cpuset";

/// The tightest quota of the process's group and those above it, in whole CPUs and at least one.
///
/// It is rounded down, since a process that goes over is stopped for several frames at a time.
pub(super) fn quota(root: &Path) -> Option<usize> {
    let of_group = |group: PathBuf| {
        let read = |file| fs::read_to_string(group.join(file)).ok();
        let version_1 = || Some(read("cpu.cfs_quota_us")? + " " + &read("cpu.cfs_period_us")?);
        let limit = read("cpu.max").or_else(version_1)?;
        // No limit is written as `max` or -1, and neither parses.
        let mut figures = limit.split_whitespace().map(|figure| figure.parse::<usize>().ok());
        figures.next()??.checked_div(figures.next()??)
    };
    groups(root, "cpu").into_iter().filter_map(of_group).min().map(|cpus| cpus.max(1))
}

/// The CPUs of the nearest cpuset.
pub(super) fn cpuset(root: &Path) -> Option<Vec<usize>> {
    let files = ["cpuset.cpus.effective", "cpuset.effective_cpus", "cpuset.cpus"];
    let read = |path| cpu_list::parse(&fs::read_to_string(path).ok()?).filter(|it| !it.is_empty());
    groups(root, "cpuset")
        .iter()
        .flat_map(|group| files.map(|file| group.join(file)))
        .find_map(read)
}

/// The folders of the process's groups that may have `controller`, each followed by its parents.
fn groups(root: &Path, controller: &str) -> Vec<PathBuf> {
    let read = |file| fs::read_to_string(root.join("proc/self").join(file));
    let memberships = read("cgroup").unwrap_or_default();
    let mounts = read("mountinfo").unwrap_or_else(|_| USUAL_MOUNTS.into());
    let has_controller = |list: &str| list.split(',').any(|name| name == controller);
    let in_mount = |mount: &str| {
        let (place, kind) = mount.split_once(" - ")?;
        let mut place = place.split_whitespace().skip(3);
        let (top, mounted_at) = (place.next()?, root.join(place.next()?.trim_start_matches('/')));
        let is_unified = match kind.split_whitespace().collect::<Vec<_>>()[..] {
            ["cgroup2", ..] => true,
            ["cgroup", _, options] if has_controller(options) => false,
            _ => return None,
        };
        let own = memberships.lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
            (if is_unified { controllers.is_empty() } else { has_controller(controllers) })
                .then_some(path)
        });
        // A container may see a path that is outside its mount, whose top is then its own group.
        let below = own.and_then(|own| Path::new(own).strip_prefix(top).ok());
        let below = below.filter(|path| !path.components().any(|it| it == Component::ParentDir));
        let ancestors = below.unwrap_or(Path::new("")).ancestors();
        Some(ancestors.map(|group| mounted_at.join(group)).collect::<Vec<_>>())
    };
    mounts.lines().filter_map(in_mount).flatten().collect()
}
