//! Decides which threads the engine starts, and where. It asks the OS nothing.

mod check;
mod config;
mod frame;
mod planner;
mod support;

use std::time::Duration;

pub use check::PlanError;
pub use config::{Cores, Reserve, RoleConfig, Spin, ThreadConfig};
use planner::Planner;

use crate::topology::cpus_of;
use crate::{Platform, Role, ThreadSpec, Topology, cpu_list};

/// Every thread of the engine. All start at launch.
///
/// It is a pure function of the topology, the platform and the settings.
///
/// ```
/// use tactus_platform::{Platform, ThreadConfig, ThreadPlan, Topology};
///
/// let (machine, defaults) = (Topology::flat(4), ThreadConfig::default());
/// let desktop = ThreadPlan::configured(&machine, Platform::Linux, &defaults)?;
/// assert_eq!((desktop.workers.len(), desktop.coordinator.home), (3, Some(vec![0])));
///
/// let phone = ThreadPlan::configured(&machine, Platform::Android, &defaults)?;
/// assert!(phone.threads().all(|thread| thread.home.is_none()));
/// # Ok::<(), tactus_platform::PlanError>(())
/// ```
///
/// By default each frame thread has a core as its [`home`](ThreadSpec::home), and no thread is pinned.
/// `pin` keeps each thread at home. These cases differ:
///
/// | case | what changes |
/// |---|---|
/// | Android, macOS | No thread has a home, and spins are brief. Threads that make frames have high priority, which is what earns a fast core there. |
/// | A CPU quota below the number of CPUs | As many frame threads as the quota has whole CPUs. No thread has a home, and spins are brief. |
/// | More or fewer workers than cores | No thread has a core of its own. On a hybrid the coordinator starts on the fastest class, and workers on the performance cores if they fit. |
/// | Windows with several processor groups | Every thread is given CPUs of one group, and workers are spread over all groups. A CPU's number is 64 × group + index. |
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ThreadPlan {
    /// The thread that drives frames.
    pub coordinator: ThreadSpec,
    /// The frame threads beside the coordinator, in the order that they are woken.
    pub workers: Vec<ThreadSpec>,
    /// The threads of the Background tier.
    pub background: Vec<ThreadSpec>,
    /// More of them, which take only work that is due or raised. Long jobs may have all the others.
    pub urgent: Vec<ThreadSpec>,
    /// Takes over the Background tier while those threads are starved. Only where they can be.
    pub relief: Option<ThreadSpec>,
    /// The file thread. Other threads that mostly wait take its place, [`named`](ThreadSpec::named).
    pub io: ThreadSpec,
    /// The mixing thread.
    pub audio: ThreadSpec,
    /// The graphics thread.
    pub gpu: ThreadSpec,
    /// The OS main thread.
    pub window: ThreadSpec,
    /// The machine that the plan is for.
    pub topology: Topology,
    /// Whether a frame thread that shares a core moves to one that has only background work.
    pub keeps_apart: bool,
    /// How many frame threads can run at once without sharing a core.
    pub cores: usize,
    /// The CPUs that are kept free.
    pub reserved: Vec<usize>,
    /// On these CPUs, a frame thread leaves Critical jobs to faster ones for as long as it can.
    ///
    /// Every core shares loops, whose blocks last a few microseconds. A whole job cannot be taken
    /// back once it has started, so a thread here:
    ///
    /// - lets it stand for two wakes' time, in which any idle fast core takes it;
    /// - hands on the next node of a graph's chain in the same way, if that took 0.5 ms or more;
    /// - takes it at once if more jobs wait in that queue than there are fast threads, or if it is
    ///   switching from less urgent work.
    pub slow_cpus: Vec<usize>,
    /// How many frame threads have a faster core than those.
    pub fast_threads: usize,
    /// Where to put a helper process that frames wait for: the CPUs that workers may use.
    pub urgent_cpus: Option<Vec<usize>>,
    /// How idle frame threads wait.
    pub spin: Spin,
    /// What a wake is taken to cost, in place of what the scheduler observes.
    ///
    /// Frame threads otherwise time their own wake-ups and follow the lower quartile, up to 500 µs.
    /// Anything under 64 µs counts as a desktop's 20 µs. A brief spin lasts one wake, and a loop or
    /// a graph wakes another thread when it is worth one and a half.
    pub wake_cost: Option<Duration>,
    /// Each choice that is not about one thread, with its reason.
    pub reasons: Vec<String>,
}

impl ThreadPlan {
    /// The default plan for this OS with `workers` workers, or else one for each other core.
    pub fn new(topology: &Topology, workers: Option<usize>) -> Self {
        Self::make(topology, Platform::HOST, &ThreadConfig { workers, ..ThreadConfig::default() })
    }

    /// The plan for a machine with `topology` that runs `platform`, as `config` wishes.
    pub fn configured(
        topology: &Topology,
        platform: Platform,
        config: &ThreadConfig,
    ) -> Result<Self, PlanError> {
        config.check(topology).map(|()| Self::make(topology, platform, config))
    }

    /// Every thread, in the order of reports.
    pub fn threads(&self) -> impl Iterator<Item = &ThreadSpec> {
        let pool = self.workers.iter().chain(&self.background).chain(&self.urgent);
        let pool = pool.chain(&self.relief);
        let devices = [&self.io, &self.audio, &self.gpu, &self.window];
        std::iter::once(&self.coordinator).chain(pool).chain(devices)
    }

    fn make(topology: &Topology, platform: Platform, config: &ThreadConfig) -> Self {
        let planner = Planner::new(topology, platform, config);
        let frame = planner.frame_threads();
        let background = planner.background_threads();
        let (threads, reserved) = (1 + frame.workers.len(), cpus_of(&planner.reserved));
        let mut reasons = vec![format!("Frame threads: {threads}, {}.", frame.why_so_many)];
        if !reserved.is_empty() {
            let cpus = cpu_list::format(&reserved);
            reasons.push(format!("Reserved CPUs: {cpus}, for the roles that ask for them."));
        }

        let slow_cpus = planner.slow_cpus(&frame);
        if !slow_cpus.is_empty() {
            reasons.push(format!(
                "Slow CPUs: {}. They share loops, and take a Critical job only if no faster core does.",
                cpu_list::format(&slow_cpus)
            ));
        }

        let (spin, why) = match config.spin {
            Some(spin) => (spin, "as `spin` asks"),
            None if threads > frame.width => (Spin::Brief, "as threads share cores"),
            None if topology.quota.is_some() => (Spin::Brief, "as spinning uses up the quota"),
            None if matches!(platform, Platform::Android | Platform::MacOs) => {
                (Spin::Brief, "to save power, and to let the OS move work to an idle fast core")
            }
            None => (Spin::Frame, "so that work which follows other work closely needs no wake"),
        };
        reasons.push(format!("Spin: {}, {why}.", spin.name()));

        let io = planner.device(Role::Io);
        Self {
            urgent_cpus: planner.urgent_cpus(&io),
            relief: planner.relief(&background),
            urgent: planner.urgent_threads(background.len()),
            topology: topology.clone(),
            keeps_apart: planner.hands_off.is_none() && !config.smt && threads <= frame.width,
            coordinator: frame.coordinator,
            workers: frame.workers,
            background,
            io,
            audio: planner.device(Role::Audio),
            gpu: planner.device(Role::Gpu),
            window: planner.device(Role::Window),
            cores: frame.width,
            reserved,
            slow_cpus,
            fast_threads: frame.fast,
            spin,
            wake_cost: None,
            reasons,
        }
    }
}
