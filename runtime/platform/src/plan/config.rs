//! What a user can ask of a plan. Whatever is left as `None`, the plan chooses.

use crate::{Priority, Role};

/// Where a role's threads may run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cores {
    /// Wherever the OS likes, but for reserved cores.
    Any,
    /// The faster cores, or all of them if they are alike.
    Performance,
    /// The slower cores, or all of them if they are alike.
    Efficiency,
    /// The reserved cores, or any if there are none.
    Reserved,
    /// These logical CPUs, reserved or not.
    Cpus(Vec<usize>),
}

/// Cores that get no thread unless its role asks for them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reserve {
    /// This many of the slowest. One core is always left.
    Count(usize),
    /// The whole cores that these logical CPUs belong to.
    Cpus(Vec<usize>),
}

/// How long a frame thread with nothing to do spins before it parks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spin {
    /// Through gaps of up to 0.2 ms in an open frame, while work has lately come that soon.
    #[default]
    Frame,
    /// For about as long as a wake would take.
    Brief,
    /// For a last few looks only. It uses the least power.
    Never,
}

impl Spin {
    /// Every policy.
    pub const ALL: [Self; 3] = [Self::Frame, Self::Brief, Self::Never];

    /// The policy's name in files.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Frame => "frame",
            Self::Brief => "brief",
            Self::Never => "never",
        }
    }
}

/// The wishes for one role.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RoleConfig {
    /// Where its threads may run.
    pub cores: Option<Cores>,
    /// Their priority. Only audio may be real-time.
    pub priority: Option<Priority>,
    /// Each one's stack, in bytes. The window's is the main thread's, which cannot change.
    pub stack_size: Option<usize>,
}

/// The wishes for all threads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ThreadConfig {
    /// Exactly this many workers beside the coordinator.
    pub workers: Option<usize>,
    /// A cap on how many workers the plan chooses by itself.
    pub max_workers: Option<usize>,
    /// Exactly this many background threads, and at least one.
    pub background_threads: Option<usize>,
    /// Cores to keep free.
    pub reserved_cores: Option<Reserve>,
    /// Whether each logical CPU gets a frame thread, and not only each physical core.
    pub smt: bool,
    /// True pins threads to their homes, and false gives them none. A role's `cores` always apply.
    pub pin: Option<bool>,
    /// How idle frame threads wait.
    pub spin: Option<Spin>,
    /// The coordinator.
    pub coordinator: RoleConfig,
    /// The workers.
    pub worker: RoleConfig,
    /// The background threads.
    pub background: RoleConfig,
    /// The file thread, and other threads that mostly wait.
    pub io: RoleConfig,
    /// The mixer, and the sound device's callback.
    pub audio: RoleConfig,
    /// The graphics thread.
    pub gpu: RoleConfig,
    /// The OS main thread.
    pub window: RoleConfig,
}

impl ThreadConfig {
    /// The wishes for `role`.
    pub fn role(&self, role: Role) -> &RoleConfig {
        let Self { coordinator, worker, background, io, audio, gpu, window, .. } = self;
        [coordinator, worker, background, io, audio, gpu, window][role as usize]
    }

    /// As [`role`](Self::role), to change them.
    pub fn role_mut(&mut self, role: Role) -> &mut RoleConfig {
        let Self { coordinator, worker, background, io, audio, gpu, window, .. } = self;
        [coordinator, worker, background, io, audio, gpu, window][role as usize]
    }
}
