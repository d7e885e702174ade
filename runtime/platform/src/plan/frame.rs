//! Places the coordinator and the workers.

use super::Cores;
use super::planner::{Area, Planner};
use crate::topology::cpus_of;
use crate::{Core, Role, ThreadSpec};

pub(super) struct FrameThreads {
    pub(super) coordinator: ThreadSpec,
    pub(super) workers: Vec<ThreadSpec>,
    /// How many can run at once without sharing a core.
    pub(super) width: usize,
    /// How many have a performance core.
    pub(super) fast: usize,
    pub(super) why_so_many: &'static str,
}

impl Planner<'_> {
    pub(super) fn frame_threads(&self) -> FrameThreads {
        let (home, seats) = self.seats();
        let width = (1 + seats.len()).min(self.topology.quota.unwrap_or(usize::MAX)).max(1);
        let (count, why_so_many) = match (self.config.workers, self.config.max_workers) {
            (Some(count), _) => (count, "as `workers` asks"),
            (None, Some(most)) if most < width - 1 => (most, "as many as `max_workers` allows"),
            _ if width <= seats.len() => (width - 1, "as many as the CPU quota can keep running"),
            _ if self.config.smt => (width - 1, "one for each logical CPU that they may use"),
            _ => (width - 1, "one for each physical core that they may use"),
        };
        // With cores to spare, or too few, the OS knows better which one is free.
        let fills_cores =
            count == seats.len() || (self.config.pin == Some(true) && count < seats.len());
        let pinned = |role| fills_cores && self.may_pin(role);
        let fast_seats = seats.iter().filter(|seat| !self.is_slow(seat)).count();

        let has_list = matches!(self.config.coordinator.cores, Some(Cores::Cpus(_)));
        let area = if pinned(Role::Coordinator) && !has_list {
            Area::new(vec![home.clone()], "on a fastest core, as it runs a frame's serial parts")
        } else {
            let fastest = self.free.iter().filter(|core| core.class == self.free[0].class);
            let why = "on the fastest cores, as it runs a frame's serial parts";
            self.roaming(Role::Coordinator, Some(Area::new(fastest.cloned().collect(), why)))
        };
        let coordinator = self.thread("coordinator".into(), Role::Coordinator, &area, 0);

        let all_fit = (count <= fast_seats).then(|| {
            Area::new(self.select(&Cores::Performance), "on the performance cores, where all fit")
        });
        let shared = self.roaming(Role::Worker, all_fit);
        let worker = |number: usize| {
            let own = pinned(Role::Worker).then(|| self.own_seat(&seats[number - 1]));
            let area = own.as_ref().unwrap_or(&shared);
            self.thread(format!("worker-{number}"), Role::Worker, area, number)
        };
        FrameThreads {
            coordinator,
            workers: (1..=count).map(worker).collect(),
            width,
            fast: usize::from(!self.is_slow(&home)) + fast_seats.min(count),
            why_so_many,
        }
    }

    /// The efficiency CPUs, if a frame thread may be on one while another has a faster core.
    pub(super) fn slow_cpus(&self, frame: &FrameThreads) -> Vec<usize> {
        let slow = cpus_of(self.topology.cores.iter().filter(|core| self.is_slow(core)));
        let may_be_slow = |thread: &ThreadSpec| {
            thread.cpus.as_ref().is_none_or(|cpus| cpus.iter().any(|cpu| slow.contains(cpu)))
        };
        let has_choice = frame.fast > 0 && frame.width > 1 && !frame.workers.is_empty();
        let is_mixed =
            has_choice && frame.workers.iter().chain([&frame.coordinator]).any(may_be_slow);
        if is_mixed && self.platform.has_affinity() { slow } else { Vec::new() }
    }

    fn own_seat(&self, seat: &Core) -> Area {
        let why = if self.is_slow(seat) {
            "one to an efficiency core, woken last"
        } else {
            "one to a core, the fastest and nearest woken first"
        };
        Area::new(vec![seat.clone()], why)
    }

    /// The coordinator's place, and the places that are left for workers, best first.
    fn seats(&self) -> (Core, Vec<Core>) {
        let (mut own, mut seats) = (self.seats_of(Role::Coordinator), self.seats_of(Role::Worker));
        let overlap = |a: &Core, b: &Core| a.cpus.iter().any(|cpu| b.cpus.contains(cpu));
        // Of its fastest cores, it takes one that workers may not use, if there is one.
        let best_class = own[0].class;
        let is_spare = |core: &Core| !seats.iter().any(|seat| overlap(seat, core));
        let spare = own.iter().position(|core| core.class == best_class && is_spare(core));
        let home = own.swap_remove(spare.unwrap_or(0));
        seats.retain(|seat| !overlap(seat, &home));
        (home, seats)
    }

    /// A seat is a core. With `smt` it is a CPU, and every core's first comes before any second.
    fn seats_of(&self, role: Role) -> Vec<Core> {
        let cores = self.cores_of(role);
        if !self.config.smt {
            return cores;
        }
        let most = cores.iter().map(|core| core.cpus.len()).max().unwrap_or(0);
        let seat = |core: &Core, at| Some(Core { cpus: vec![*core.cpus.get(at)?], ..core.clone() });
        (0..most).flat_map(|at| cores.iter().filter_map(move |core| seat(core, at))).collect()
    }
}
