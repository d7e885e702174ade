//! The cores that this process may use.

use std::collections::BTreeMap;
use std::thread::available_parallelism;

use crate::os;

/// One physical core.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Core {
    /// Its usable logical CPUs: more than one with SMT.
    pub cpus: Vec<usize>,
}

/// The usable cores, and any limit on how many may be busy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topology {
    /// The cores in the process's affinity mask, by lowest CPU.
    pub cores: Vec<Core>,
    /// How many CPUs' worth of time a container allows, if fewer than the mask has.
    pub quota: Option<usize>,
}

impl Topology {
    /// Reads this machine. Where the OS says nothing, each CPU counts as a core.
    pub fn detect() -> Self {
        let parallelism = available_parallelism().map_or(1, usize::from);
        let cpus = os::affinity().unwrap_or_else(|_| (0..parallelism).collect());
        let quota = (parallelism < cpus.len()).then_some(parallelism);
        let mut cores = BTreeMap::<usize, Vec<usize>>::new();
        for cpu in cpus {
            cores.entry(os::first_sibling(cpu).unwrap_or(cpu)).or_default().push(cpu);
        }
        Self { cores: cores.into_values().map(|cpus| Core { cpus }).collect(), quota }
    }

    /// How many frame threads can run at once without sharing a core.
    pub fn width(&self) -> usize {
        self.cores.len().min(self.quota.unwrap_or(usize::MAX)).max(1)
    }
}
