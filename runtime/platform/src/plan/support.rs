//! Places the threads that work beside the frame: background threads and devices.

use super::Cores;
use super::planner::{Area, Planner};
use crate::{Platform, Priority, Role, ThreadSpec};

/// More than this only adds memory: background work is rarely that wide.
const MOST_BACKGROUND_THREADS: usize = 16;

impl Planner<'_> {
    fn background_area(&self) -> Area {
        let why = "on the efficiency cores, away from the frame's critical path";
        self.roaming(Role::Background, Some(Area::new(self.select(&Cores::Efficiency), why)))
    }

    /// They are `pinned` with the frame threads, or the OS would stack two on a core and then move
    /// a frame thread in behind one.
    pub(super) fn background_threads(&self, pinned: bool) -> Vec<ThreadSpec> {
        let shared = self.background_area();
        let quota = self.topology.quota.unwrap_or(usize::MAX);
        let usual = shared.cores.len().min(quota).min(MOST_BACKGROUND_THREADS);
        let count = self.config.background_threads.unwrap_or(usual).max(1);
        let pinned = pinned && self.may_pin(Role::Background) && count <= shared.cores.len();
        let thread = |number| {
            let own = shared.cores.iter().nth_back(number).filter(|_| pinned).map(|core| {
                let why = if self.is_slow(core) {
                    "one to an efficiency core, away from the frame's critical path"
                } else {
                    "one to a core, starting with those that frames need last"
                };
                Area::new(vec![core.clone()], why)
            });
            let area = own.as_ref().unwrap_or(&shared);
            self.thread(format!("background-{number}"), Role::Background, area, number)
        };
        (0..count).map(thread).collect()
    }

    /// Only idle priority can starve.
    pub(super) fn relief(&self, background: &[ThreadSpec]) -> Option<ThreadSpec> {
        let spec = self.thread("relief".into(), Role::Background, &self.background_area(), 0);
        // On Windows any ordinary thread starves any lower one.
        let is_strict = self.platform == Platform::Windows;
        (background[0].priority == Priority::Idle).then(|| ThreadSpec {
            priority: if is_strict { Priority::Normal } else { Priority::Low },
            reason: "takes over background work while other programs starve idle priority".into(),
            ..spec
        })
    }

    /// They are spelled out if `io` has CPUs of its own, which a process that it starts would keep.
    pub(super) fn urgent_cpus(&self, io: &ThreadSpec) -> Option<Vec<usize>> {
        let area =
            self.roaming(Role::Worker, Some(Area::new(self.select(&Cores::Performance), "")));
        let cpus = self.thread(String::new(), Role::Worker, &area, 0).cpus;
        cpus.or_else(|| io.cpus.is_some().then(|| self.topology.cpus()))
    }

    pub(super) fn device(&self, role: Role) -> ThreadSpec {
        let preferred = match role {
            Role::Io => Some((Cores::Efficiency, "on the efficiency cores, as it mostly waits")),
            Role::Gpu => {
                Some((Cores::Performance, "on the performance cores, as frames wait for it"))
            }
            _ => None,
        };
        let preferred = preferred.map(|(cores, why)| Area::new(self.select(&cores), why));
        self.thread(role.name().into(), role, &self.roaming(role, preferred), 0)
    }
}
