//! Made-up machines, as topologies and as saved trees.

use std::fs;

use tactus_platform::{
    Core, Cpu, Platform, ThreadConfig, ThreadPlan, ThreadSpec, Topology, cpu_list,
};

/// For each class from the fastest down: how many cores, and how many CPUs each has.
pub fn machine(classes: &[(usize, usize)]) -> Topology {
    let mut cpus = Vec::new();
    for (at, &(cores, threads)) in classes.iter().enumerate() {
        let (first, class) = (cpus.len(), classes.len() - at);
        let cpu = |n| Cpu { id: first + n, core: first + n / threads, class, ..Cpu::default() };
        cpus.extend((0..cores * threads).map(cpu));
    }
    Topology::from_cpus(cpus).unwrap()
}

/// Performance cores 0-1, 2-3, 4-5 and 6-7, and efficiency cores 8 to 11.
pub fn laptop() -> Topology {
    machine(&[(4, 2), (4, 1)])
}

pub fn plan(topology: &Topology, platform: Platform, config: ThreadConfig) -> ThreadPlan {
    ThreadPlan::configured(topology, platform, &config).unwrap()
}

pub fn default_plan(topology: &Topology, platform: Platform) -> ThreadPlan {
    plan(topology, platform, ThreadConfig::default())
}

/// Where a thread starts.
pub fn home(thread: &ThreadSpec) -> Option<&[usize]> {
    thread.home.as_deref().or(thread.cpus.as_deref())
}

/// Each thread's home, with spaces between threads.
pub fn places<'a>(threads: impl IntoIterator<Item = &'a ThreadSpec>) -> String {
    let place = |thread: &ThreadSpec| home(thread).map_or("any".into(), cpu_list::format);
    threads.into_iter().map(place).collect::<Vec<_>>().join(" ")
}

pub fn frame_threads(plan: &ThreadPlan) -> impl Iterator<Item = &ThreadSpec> {
    std::iter::once(&plan.coordinator).chain(&plan.workers)
}

/// The CPUs that have each value of `key`, from the lowest value up.
pub fn grouped(topology: &Topology, key: fn(&Core) -> usize) -> String {
    let group = |value| {
        let cores = topology.cores.iter().filter(|core| key(core) == value).cloned().collect();
        cpu_list::format(&Topology { cores, quota: None }.cpus())
    };
    let highest = topology.cores.iter().map(key).max().unwrap();
    (0..=highest).map(group).collect::<Vec<_>>().join("; ")
}

pub fn classes(topology: &Topology) -> String {
    grouped(topology, |core| core.class)
}

/// A saved tree.
pub struct Tree(pub tempfile::TempDir);

impl Tree {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn online(cpus: &str) -> Self {
        Self::empty().file("sys/devices/system/cpu/online", cpus)
    }

    pub fn file(self, path: &str, text: &str) -> Self {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("{text}\n")).unwrap();
        self
    }

    /// Writes `file` for some CPUs: `"0-3=a 4-7=b"`.
    pub fn each(mut self, file: &str, values: &str) -> Self {
        for (cpus, text) in values.split(' ').map(|pair| pair.split_once('=').unwrap()) {
            for cpu in cpu_list::parse(cpus).unwrap() {
                self = self.file(&format!("sys/devices/system/cpu/cpu{cpu}/{file}"), text);
            }
        }
        self
    }

    pub fn read(&self) -> Topology {
        Topology::from_sysroot(self.0.path()).unwrap()
    }
}

/// Whether Windows can give one thread all of `cpus`.
pub fn is_one_group(cpus: &[usize]) -> bool {
    cpus.chunk_by(|cpu, next| cpu / 64 == next / 64).count() == 1
}
