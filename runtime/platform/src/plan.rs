//! Decides which threads the engine starts, and where.

use crate::{Priority, Role, ThreadSpec, Topology, os};

/// More than this only adds memory: background work is rarely that wide.
const MOST_BACKGROUND_THREADS: usize = 16;

/// Every thread of the engine. All start at launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ThreadPlan {
    /// The thread that drives frames.
    pub coordinator: ThreadSpec,
    /// The frame threads beside the coordinator.
    pub workers: Vec<ThreadSpec>,
    /// The threads of the Background tier.
    pub background: Vec<ThreadSpec>,
    /// Takes over the Background tier while those threads are starved. Only where they can be.
    pub relief: Option<ThreadSpec>,
    /// The file thread.
    pub io: ThreadSpec,
    /// The mixing thread.
    pub audio: ThreadSpec,
    /// The graphics thread.
    pub gpu: ThreadSpec,
    /// The OS main thread.
    pub window: ThreadSpec,
    /// How many threads can run at once without sharing a core.
    pub cores: usize,
}

impl ThreadPlan {
    /// Plans `workers` workers, by default one for each core but the coordinator's.
    ///
    /// Threads are pinned only when there is exactly one frame thread per core and no quota.
    /// Otherwise the OS knows better which core is free.
    pub fn new(topology: &Topology, workers: Option<usize>) -> Self {
        let width = topology.width();
        let workers = workers.unwrap_or(width - 1);
        let pinned = topology.quota.is_none() && workers + 1 == topology.cores.len();
        let on_core = |core: usize, name: String, role| ThreadSpec {
            cpus: pinned.then(|| topology.cores[core].cpus.clone()),
            ..ThreadSpec::new(name, role)
        };
        let numbered = |core, role: Role| on_core(core, format!("{}-{core}", role.name()), role);
        let device = |role: Role| ThreadSpec::new(role.name(), role);
        Self {
            coordinator: on_core(0, Role::Coordinator.name().into(), Role::Coordinator),
            workers: (1..=workers).map(|core| numbered(core, Role::Worker)).collect(),
            background: (0..width.min(MOST_BACKGROUND_THREADS))
                .map(|core| numbered(core, Role::Background))
                .collect(),
            relief: os::HAS_IDLE_PRIORITY.then(|| ThreadSpec {
                priority: Priority::Low,
                ..ThreadSpec::new("relief", Role::Background)
            }),
            io: device(Role::Io),
            audio: device(Role::Audio),
            gpu: device(Role::Gpu),
            window: device(Role::Window),
            cores: width,
        }
    }
}
