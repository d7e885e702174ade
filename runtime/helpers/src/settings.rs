//! How many helpers there are, where they run, and what they may use.

use std::ffi::OsString;
use std::time::Duration;

use tactus_platform::{Priority, Role, ThreadPlan, ThreadSpec, Topology};

use crate::RunHook;

/// For [`Helpers::start`](crate::Helpers::start).
#[derive(Clone)]
pub struct Settings {
    /// One helper for each of these, placed as it says. They take Background jobs.
    pub background: Vec<ThreadSpec>,
    /// The helper for calls in a higher tier and those that a frame is blocked on, and for all jobs while the others are starved.
    pub relief: ThreadSpec,
    /// The one thread that the game gains.
    pub supervisor: ThreadSpec,
    /// What a job may use.
    pub limits: Limits,
    /// The helpers' arguments. By default they are the game's, so that `main` takes the same path.
    pub arguments: Vec<OsString>,
    /// Told of each try at a job as it ends, on the supervisor thread.
    pub on_run: Option<RunHook>,
}

impl Settings {
    /// A helper beside each background thread of `plan`, and placed as that thread is.
    pub fn new(plan: &ThreadPlan) -> Self {
        let beside =
            |(number, thread): (usize, &ThreadSpec)| thread.named(format!("helper-{number}"));
        Self {
            background: plan.background.iter().enumerate().map(beside).collect(),
            relief: ThreadSpec {
                priority: Priority::Normal,
                cpus: plan.urgent_cpus.clone(),
                ..ThreadSpec::new("helper-relief", Role::Background)
            },
            supervisor: plan.io.named("supervisor"),
            limits: Limits::default(),
            arguments: std::env::args_os().skip(1).collect(),
            on_run: None,
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(&ThreadPlan::new(&Topology::detect(), None))
    }
}

/// What one try at a job may use, and how many tries it gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Bytes that a helper may take beyond what it started with.
    pub memory: u64,
    /// Bytes in a result.
    pub result: u64,
    /// CPU time.
    pub cpu_time: Duration,
    /// Time spent blocked or stopped. Waiting for a core does not count, nor does time for which
    /// the game is stopped.
    pub blocked_time: Duration,
    /// A job fails once it has crashed, hung or passed a limit this often.
    pub faults: u32,
    /// It also fails once its helper was killed this often, which is rarely the job's doing.
    pub kills: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            memory: 4 << 30,
            result: 2 << 30,
            cpu_time: Duration::from_secs(30),
            blocked_time: Duration::from_secs(10),
            faults: 3,
            kills: 32,
        }
    }
}
