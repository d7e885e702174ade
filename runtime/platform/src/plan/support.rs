//! Places the threads that work beside the frame: background threads and devices.

use super::Cores;
use super::planner::{Area, Planner};
use crate::{Platform, Priority, Role, ThreadSpec};

/// More than this only adds memory: background work is rarely that wide.
const MOST_BACKGROUND_THREADS: usize = 16;
/// Work that is due is rarely wider than this, and the other background threads take it too.
const MOST_URGENT_THREADS: usize = 4;

impl Planner<'_> {
    /// None has a core of its own. It takes whichever one frames leave, and a frame that blocks on
    /// its lock leaves it one at once.
    fn background_thread(&self, name: String, number: usize) -> ThreadSpec {
        self.thread(name, Role::Background, &self.roaming(Role::Background, None), number)
    }

    pub(super) fn background_threads(&self) -> Vec<ThreadSpec> {
        let quota = self.topology.quota.unwrap_or(usize::MAX);
        let usual = self.cores_of(Role::Background).len().min(quota).min(MOST_BACKGROUND_THREADS);
        let numbers = 0..self.config.background_threads.unwrap_or(usual).max(1);
        numbers.map(|at| self.background_thread(format!("background-{at}"), at)).collect()
    }

    pub(super) fn urgent_threads(&self, background: usize) -> Vec<ThreadSpec> {
        let thread = |number| ThreadSpec {
            reason: "starts due and raised background work while the others are busy".into(),
            ..self.background_thread(format!("urgent-{number}"), number)
        };
        (0..background.min(MOST_URGENT_THREADS)).map(thread).collect()
    }

    /// Only idle priority can starve.
    pub(super) fn relief(&self, background: &[ThreadSpec]) -> Option<ThreadSpec> {
        // On Windows any ordinary thread starves any lower one.
        let is_strict = self.platform == Platform::Windows;
        (background[0].priority == Priority::Idle).then(|| ThreadSpec {
            priority: if is_strict { Priority::Normal } else { Priority::Low },
            reason: "takes over background work while other programs starve idle priority".into(),
            ..self.background_thread("relief".into(), 0)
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
