//! Reads the cores from Linux's `/sys`, or from a saved copy. Any file may be missing.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Cpu, Topology, cgroup, speed};
use crate::cpu_list::{self, MOST_CPUS};

const CPU_FOLDER: &str = "sys/devices/system/cpu";

impl Topology {
    /// Reads a Linux or Android machine whose `/sys` was saved under `root`.
    ///
    /// A saved `proc/self/status` gives the affinity mask, and saved cgroups a cpuset and a quota.
    pub fn from_sysroot(root: &Path) -> io::Result<Self> {
        let sysfs = Sysfs::new(root);
        let status = fs::read_to_string(root.join("proc/self/status")).unwrap_or_default();
        let mask = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"));
        let mask = mask.and_then(cpu_list::parse);
        // A process runs on an isolated CPU only if it was put there.
        let isolated = sysfs.list("isolated").filter(|_| mask.is_none()).unwrap_or_default();
        let mut allowed = sysfs.online();
        allowed.retain(|cpu| !isolated.contains(cpu));
        for limit in mask.into_iter().chain(cgroup::cpuset(root)) {
            allowed.retain(|cpu| limit.contains(cpu));
        }
        if allowed.is_empty() {
            let why = format!("it has no usable CPU under {CPU_FOLDER}");
            return Err(io::Error::new(io::ErrorKind::NotFound, why));
        }
        Ok(Self::from_linux(root, &allowed))
    }

    pub(crate) fn from_linux(root: &Path, allowed: &[usize]) -> Self {
        let sysfs = Sysfs::new(root);
        // Speeds are compared across the whole machine, so that a mask cannot split a class.
        let mut ids = sysfs.online();
        ids.extend(allowed);
        ids.sort_unstable();
        ids.dedup();
        let mut cpus = sysfs.describe(&ids);
        speed::classify(&sysfs, &mut cpus);
        cpus.retain(|cpu| allowed.binary_search(&cpu.id).is_ok());
        let quota = cgroup::quota(root).filter(|&quota| quota < allowed.len());
        Self { quota, ..Self::from_cpus(cpus).unwrap_or_else(|| Self::flat(1)) }
    }
}

/// The folder that describes the CPUs.
pub(super) struct Sysfs {
    pub(super) root: PathBuf,
    folder: PathBuf,
}

impl Sysfs {
    fn new(root: &Path) -> Self {
        Self { root: root.into(), folder: root.join(CPU_FOLDER) }
    }

    fn text(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.folder.join(path)).ok()
    }

    /// Nothing for -1, which is how the kernel says that it does not know.
    pub(super) fn number(&self, path: &str) -> Option<u64> {
        self.text(path)?.trim().parse().ok()
    }

    pub(super) fn list(&self, path: &str) -> Option<Vec<usize>> {
        cpu_list::parse(&self.text(path)?).filter(|cpus| !cpus.is_empty())
    }

    /// The lowest CPU of a set that has a file with a list or, on old kernels, only one with a mask.
    fn first_of(&self, list: &str, mask: &str) -> Option<usize> {
        self.list(list).or_else(|| cpu_list::parse_mask(&self.text(mask)?))?.first().copied()
    }

    /// The N of each entry named `{prefix}N` in `folder`, in order.
    fn numbered(&self, folder: &str, prefix: &str) -> Vec<usize> {
        let entries = fs::read_dir(self.folder.join(folder)).into_iter().flatten().flatten();
        let number =
            |entry: fs::DirEntry| entry.file_name().to_str()?.strip_prefix(prefix)?.parse().ok();
        let mut numbers: Vec<_> = entries.filter_map(number).filter(|&n| n < MOST_CPUS).collect();
        numbers.sort_unstable();
        numbers
    }

    fn online(&self) -> Vec<usize> {
        let from_folders = || {
            let mut cpus = self.numbered("", "cpu");
            // The kernel removes an offline CPU's topology.
            let is_described =
                |cpu: &usize| self.folder.join(format!("cpu{cpu}/topology")).is_dir();
            if cpus.iter().any(is_described) {
                cpus.retain(is_described);
            }
            Some(cpus).filter(|cpus| !cpus.is_empty())
        };
        let listed = self.list("online").or_else(from_folders).or_else(|| self.list("present"));
        let mut cpus = listed.unwrap_or_default();
        cpus.retain(|cpu| self.number(&format!("cpu{cpu}/online")) != Some(0));
        cpus
    }

    fn describe(&self, ids: &[usize]) -> Vec<Cpu> {
        let mut cores = HashMap::new();
        let describe = |&id: &usize| {
            let topology = |file: &str| format!("cpu{id}/topology/{file}");
            let set = |name| self.first_of(&topology(&format!("{name}_list")), &topology(name));
            let sibling = set("core_cpus").or_else(|| set("thread_siblings")).unwrap_or(id);
            // AMD's Bulldozer lists the two cores of a module as siblings, with different ids.
            let core = *cores.entry((sibling, self.number(&topology("core_id")))).or_insert(id);
            let package = self.number(&topology("physical_package_id")).map(|id| id as usize);
            let package = package.or_else(|| set("core_siblings")).unwrap_or(0);
            let cache = self.last_cache(id).unwrap_or(MOST_CPUS.saturating_add(package));
            Cpu { id, core, cache, package, ..Cpu::default() }
        };
        ids.iter().map(describe).collect()
    }

    /// The lowest CPU that shares `cpu`'s last level of cache, which the kernel lists last.
    fn last_cache(&self, cpu: usize) -> Option<usize> {
        let folder = format!("cpu{cpu}/cache");
        let last = format!("{folder}/index{}", self.numbered(&folder, "index").pop()?);
        self.first_of(&format!("{last}/shared_cpu_list"), &format!("{last}/shared_cpu_map"))
    }
}
