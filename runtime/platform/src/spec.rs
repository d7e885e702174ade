//! What a thread asks for.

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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// Runs only when a core has nothing else to do. An unprivileged thread cannot come back.
    Idle,
    /// Behind ordinary programs, but never starved by them.
    Low,
    /// The priority that the process was started with.
    Normal,
    /// Ahead of ordinary programs, where the OS allows it.
    High,
}

impl Priority {
    /// The priority's name in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Low => "low",
            Self::Normal => "normal",
            Self::High => "high",
        }
    }
}

/// A thread's name, role and placement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ThreadSpec {
    /// The name that debuggers, Tracy and reports show.
    pub name: String,
    /// What the thread is for.
    pub role: Role,
    /// The CPUs to keep it on, or `None` for those of the thread that starts it.
    pub cpus: Option<Vec<usize>>,
    /// The priority to ask for.
    pub priority: Priority,
}

impl ThreadSpec {
    /// An unpinned thread at its role's usual priority.
    pub fn new(name: impl Into<String>, role: Role) -> Self {
        let priority = match role {
            Role::Background => Priority::Idle,
            Role::Audio => Priority::High,
            _ => Priority::Normal,
        };
        Self { name: name.into(), role, cpus: None, priority }
    }
}
