//! What a thread asks for.

/// As much as a main thread has on Linux, so that code moved into a job keeps working.
const STACK_BYTES: usize = 8 << 20;

/// What a thread is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Opens and commits frames, and works as its core's worker in between.
    Coordinator,
    /// Runs Critical and Normal jobs.
    Worker,
    /// Runs Background jobs in the time that other threads leave.
    Background,
    /// Reads and writes files.
    Io,
    /// Mixes sound.
    Audio,
    /// Talks to the graphics device.
    Gpu,
    /// Receives the window's events.
    Window,
}

impl Role {
    /// Every role, in the order of reports.
    pub const ALL: [Self; 7] = [
        Self::Coordinator,
        Self::Worker,
        Self::Background,
        Self::Io,
        Self::Audio,
        Self::Gpu,
        Self::Window,
    ];

    /// The role's name in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Coordinator => "coordinator",
            Self::Worker => "worker",
            Self::Background => "background",
            Self::Io => "io",
            Self::Audio => "audio",
            Self::Gpu => "gpu",
            Self::Window => "window",
        }
    }
}

/// How strongly the OS favours a thread.
///
/// | priority | Linux and Android | Windows | macOS QoS class |
/// |---|---|---|---|
/// | idle | `SCHED_IDLE` | Idle | Background |
/// | low | Nice +5 | Below normal | Utility |
/// | normal | As the process was started | Normal | User-initiated |
/// | high | Nice −10, or the best allowed | Above normal | User-interactive, one step down |
/// | realtime | `SCHED_RR` 5, or else nice −16 or the best allowed. Android has only the nice value. | MMCSS "Pro Audio", or else highest | User-interactive, reported as high |
///
/// On Linux, for root too:
///
/// - A real-time thread that runs for 100 ms without blocking becomes an ordinary one, and its
///   report says so. This uses `RLIMIT_RTTIME` and `SIGXCPU`. A program that handles that signal
///   itself, or has a CPU time limit, gets the nice value in place of real-time.
/// - No thread or process inherits a raised priority. [`adopt`](crate::adopt) places a thread that
///   a library started, such as the sound callback, and `lend_priority` raises one by name.
/// - Child processes, and threads that the engine did not start, do inherit a pin or a lowered
///   priority. `Spawner::run_ordinary` starts them with neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// Runs only when a core has nothing else to do. An unprivileged thread cannot come back.
    Idle,
    /// Behind ordinary programs, but never starved by them.
    Low,
    /// The priority that the process was started with.
    Normal,
    /// Ahead of ordinary programs, where the OS allows it.
    High,
    /// Preempts ordinary programs. Where the OS refuses, the best priority that it allows.
    ///
    /// It is for short, regular work: a thread that runs on without a pause loses it.
    Realtime,
}

impl Priority {
    /// Every priority, lowest first.
    pub const ALL: [Self; 5] = [Self::Idle, Self::Low, Self::Normal, Self::High, Self::Realtime];

    /// The priority's name in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Low => "low",
            Self::Normal => "normal",
            Self::High => "high",
            Self::Realtime => "realtime",
        }
    }
}

/// A thread's name, role and placement.
///
/// ```
/// use tactus_platform::{Role, ThreadSpec, spawn};
///
/// let spec = ThreadSpec { stack_size: 1 << 20, ..ThreadSpec::new("lobby", Role::Io) };
/// let lobby = spawn(spec, |_| "connected")?;
/// assert_eq!(lobby.thread().report().role, Role::Io);
/// assert_eq!(lobby.join().unwrap(), "connected");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ThreadSpec {
    /// The name that debuggers, Tracy and reports show.
    pub name: String,
    /// What the thread is for.
    pub role: Role,
    /// The CPUs to keep it on, or `None` for all that the process may use.
    pub cpus: Option<Vec<usize>>,
    /// Those of them that it starts on. The OS moves it when they are busy.
    pub home: Option<Vec<usize>>,
    /// The priority to ask for.
    pub priority: Priority,
    /// Its stack, in bytes.
    pub stack_size: usize,
    /// Why a plan gave it these CPUs and this priority.
    pub reason: String,
}

impl ThreadSpec {
    /// An unpinned thread at its role's usual priority.
    pub fn new(name: impl Into<String>, role: Role) -> Self {
        let priority = match role {
            Role::Background => Priority::Idle,
            Role::Audio => Priority::Realtime,
            _ => Priority::Normal,
        };
        let (name, reason) = (name.into(), String::new());
        Self { name, role, cpus: None, home: None, priority, stack_size: STACK_BYTES, reason }
    }

    /// The same placement, for another thread.
    pub fn named(&self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self.clone() }
    }
}
