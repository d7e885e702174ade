//! What the helpers have done, for reports and timelines.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tactus_profiler::Label;

use crate::Cause;

/// See [`Settings::on_run`](crate::Settings::on_run). It must not block.
pub type RunHook = Arc<dyn Fn(&Run<'_>) + Send + Sync>;

/// One try at a job. The runs of one helper never overlap.
#[derive(Clone, Copy, Debug)]
pub struct Run<'a> {
    /// The function, and where it was called.
    pub job: Label,
    /// The helper's place in the settings: the background helpers, then the relief.
    pub seat: usize,
    /// The name in the helper's spec, which its replacements keep.
    pub helper: &'a str,
    /// The helper's process id.
    pub pid: u32,
    /// When the helper began it; or, if no reply came, when it was handed out.
    pub start: Instant,
    /// When the game learnt of its end.
    pub end: Instant,
    /// How it ended.
    pub outcome: Outcome<'a>,
}

/// How a [`Run`] ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome<'a> {
    /// Its result is the job's.
    Delivered,
    /// The job was cancelled, or another helper finished it first.
    Unwanted,
    /// It gave no result.
    Failed(&'a Cause),
}

/// A helper that is running now.
#[derive(Clone, Debug)]
pub struct HelperReport {
    /// The name in its spec.
    pub name: String,
    /// Its process id.
    pub pid: u32,
    /// Whether it has reached [`serve_if_helper`](crate::serve_if_helper).
    pub is_ready: bool,
    /// The CPU time that it has used.
    pub cpu_time: Duration,
}

/// What the supervisor publishes.
#[derive(Clone, Default)]
pub(crate) struct Roster {
    pub helpers: Vec<HelperReport>,
    pub restarts: u64,
    /// Of the helpers that have ended.
    pub past_cpu_time: Duration,
}
