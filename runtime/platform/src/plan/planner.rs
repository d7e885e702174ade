//! What every part of a plan starts from: the cores in order of merit, and the rules for using them.

use std::cmp::Reverse;

use super::{Cores, Reserve, ThreadConfig};
use crate::topology::cpus_of;
use crate::{Core, Platform, Priority, Role, ThreadSpec, Topology, processor_groups};

pub(super) struct Planner<'a> {
    pub(super) topology: &'a Topology,
    pub(super) platform: Platform,
    pub(super) config: &'a ThreadConfig,
    /// The cores that are not reserved: the best one, then by class, then by nearness to it.
    pub(super) free: Vec<Core>,
    pub(super) reserved: Vec<Core>,
    pub(super) performance_class: usize,
    /// Why the plan may not choose CPUs by itself, if it may not.
    pub(super) hands_off: Option<&'static str>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(
        topology: &'a Topology,
        platform: Platform,
        config: &'a ThreadConfig,
    ) -> Self {
        let cores = by_merit(topology.cores.clone());
        let (reserved, free) = match &config.reserved_cores {
            Some(Reserve::Cpus(cpus)) => {
                cores.into_iter().partition(|core| core.cpus.iter().any(|cpu| cpus.contains(cpu)))
            }
            Some(Reserve::Count(count)) => {
                let (free, reserved) = cores.split_at(cores.len().saturating_sub(*count).max(1));
                (reserved.to_vec(), free.to_vec())
            }
            None => (Vec::new(), cores),
        };
        let hands_off = match config.pin {
            _ if !platform.has_affinity() => Some("this OS places threads itself, by priority"),
            Some(pin) => (!pin).then_some("`pin` is off"),
            None if platform == Platform::Android => {
                Some("a phone moves and stops its cores for heat and battery")
            }
            None => topology.quota.map(|_| "under a CPU quota, other containers share the cores"),
        };
        let (free, performance_class) = (by_merit(free), topology.performance_class());
        Self { topology, platform, config, free, reserved, performance_class, hands_off }
    }

    pub(super) fn is_hybrid(&self) -> bool {
        self.free.iter().any(|core| self.is_slow(core)) && !self.is_slow(&self.free[0])
    }

    pub(super) fn is_slow(&self, core: &Core) -> bool {
        core.class < self.performance_class
    }

    /// The cores that `wish` stands for, best first. There is always one.
    pub(super) fn select(&self, wish: &Cores) -> Vec<Core> {
        let by_speed = |slow| self.free.iter().filter(move |core| self.is_slow(core) == slow);
        let chosen: Vec<_> = match wish {
            Cores::Any => Vec::new(),
            Cores::Performance => by_speed(false).cloned().collect(),
            Cores::Efficiency => by_speed(true).cloned().collect(),
            Cores::Reserved => self.reserved.clone(),
            Cores::Cpus(cpus) => {
                let mut cores = self.topology.cores.clone();
                cores.iter_mut().for_each(|core| core.cpus.retain(|cpu| cpus.contains(cpu)));
                cores.retain(|core| !core.cpus.is_empty());
                by_merit(cores)
            }
        };
        if chosen.is_empty() { self.free.clone() } else { chosen }
    }

    /// The cores that `role` asked for, or all that are free.
    pub(super) fn cores_of(&self, role: Role) -> Vec<Core> {
        self.select(self.config.role(role).cores.as_ref().unwrap_or(&Cores::Any))
    }

    /// Whether the plan may give each thread of `role` a core of its own.
    pub(super) fn may_pin(&self, role: Role) -> bool {
        self.hands_off.is_none() && self.config.role(role).cores != Some(Cores::Any)
    }

    /// Where `role` roams, and why: where it asked to, or else on the `preferred` cores of a hybrid.
    pub(super) fn roaming(&self, role: Role, preferred: Option<Area>) -> Area {
        if self.config.role(role).cores.is_some() && self.platform.has_affinity() {
            return Area::new(self.cores_of(role), "on the cores that its settings name");
        }
        match (self.hands_off, preferred) {
            (Some(why), _) => Area::new(self.cores_of(role), format!("unpinned: {why}")),
            (None, Some(area)) if self.is_hybrid() => area,
            (None, _) => Area::new(self.free.clone(), "unpinned, to take whichever core is free"),
        }
    }

    /// Thread `number` of those that share `area`. Only `pin` keeps it there.
    pub(super) fn thread(
        &self,
        name: String,
        role: Role,
        area: &Area,
        number: usize,
    ) -> ThreadSpec {
        let (wishes, usual) = (self.config.role(role), ThreadSpec::new(name, role));
        let is_pinned = self.config.pin == Some(true);
        let mut cpus = if is_pinned { area.cpus.clone() } else { cpus_of(&self.cores_of(role)) };
        let mut reason = area.reason.clone();
        if self.platform == Platform::Windows && processor_groups::to_affinity(&cpus).is_none() {
            // Left alone, Windows 10 keeps all of a process's threads in one group.
            let group = processor_groups::group_of(area.cores[number % area.cores.len()].cpus[0]);
            cpus.retain(|&cpu| processor_groups::group_of(cpu) == group);
            reason += ", within one processor group";
        }
        let home: Vec<_> = area.cpus.iter().copied().filter(|cpu| cpus.contains(cpu)).collect();
        let home = (self.platform.has_affinity() && home.len() < cpus.len()).then_some(home);
        if home.is_some() {
            reason = format!("starts {reason}");
        }
        let is_anywhere = cpus.len() == self.topology.cores.iter().map(|it| it.cpus.len()).sum();
        let (priority, why) = match wishes.priority {
            Some(priority) => (priority, "its settings give the priority"),
            None => self.usual_priority(role),
        };
        ThreadSpec {
            cpus: (self.platform.has_affinity() && !is_anywhere).then_some(cpus),
            home,
            priority,
            stack_size: wishes.stack_size.unwrap_or(usual.stack_size),
            reason: if why.is_empty() { reason } else { format!("{reason}; {why}") },
            ..usual
        }
    }

    fn usual_priority(&self, role: Role) -> (Priority, &'static str) {
        let makes_frames =
            matches!(role, Role::Coordinator | Role::Worker | Role::Gpu | Role::Window);
        match (role, self.platform) {
            (_, Platform::Other) => (Priority::Normal, ""),
            (Role::Background, _) => (Priority::Idle, "runs in the time that frames leave"),
            (Role::Audio, _) => {
                (Priority::Realtime, "the best priority allowed, as a gap is heard")
            }
            (_, Platform::MacOs | Platform::Android) if makes_frames => {
                (Priority::High, "high priority is what earns a fast core here")
            }
            (Role::Coordinator | Role::Worker, _) => {
                (Priority::Normal, "normal priority leaves other programs their share")
            }
            _ => (Priority::Normal, ""),
        }
    }
}

/// Some cores, and the reason for putting threads on them.
pub(super) struct Area {
    pub(super) cores: Vec<Core>,
    cpus: Vec<usize>,
    reason: String,
}

impl Area {
    pub(super) fn new(cores: Vec<Core>, reason: impl Into<String>) -> Self {
        Self { cpus: cpus_of(&cores), cores, reason: reason.into() }
    }
}

/// Workers are woken in this order, so a small job stays on fast cores that share a cache.
fn by_merit(mut cores: Vec<Core>) -> Vec<Core> {
    cores.sort_by_key(|core| (Reverse((core.class, core.rank)), core.cpus[0]));
    if let Some(&Core { package, cache, .. }) = cores.first() {
        cores.sort_by_key(|core| {
            let distance = (core.package != package, core.package, core.cache != cache, core.cache);
            (Reverse(core.class), distance)
        });
    }
    cores
}
