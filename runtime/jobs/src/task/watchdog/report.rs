//! What a watchdog says about unfinished work.

use std::fmt;
use std::time::Duration;

use tactus_profiler::Label;

use super::registry::Entry;
use crate::Tier;
use crate::task::Runner;

/// A printed report lists this many tasks, the oldest first.
const MOST_PRINTED: usize = 200;

/// A watchdog's report. It displays as one line for each unfinished task.
#[derive(Clone, Debug)]
pub struct Hang {
    /// The time that something has outlasted.
    pub limit: Duration,
    /// All that was unfinished, the oldest first.
    pub unfinished: Vec<Unfinished>,
}

/// One piece of unfinished work.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unfinished {
    /// Its name, and where it was spawned.
    pub label: Label,
    /// The thread that spawned it.
    pub thread: String,
    /// How long ago.
    pub age: Duration,
    /// Its tier now.
    pub tier: Tier,
    /// What it is doing.
    pub status: TaskStatus,
    /// The handles that it waits for. A waker from elsewhere cannot be named.
    pub waits_for: Vec<Label>,
}

/// What unfinished work is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskStatus {
    /// It is ready, and no thread has taken it.
    Queued,
    /// A thread is inside it.
    Running,
    /// It awaits something.
    Suspended,
    /// It is a promise, a fence, a frame or a wait, which some code has yet to end.
    Open,
}

impl Unfinished {
    pub(super) fn of(Entry { task, made, thread }: &Entry) -> Self {
        let (state, mut awaited) = (task.state.get(), Vec::new());
        task.list_awaited(&mut awaited);
        Self {
            label: task.label,
            thread: thread.to_string(),
            age: made.elapsed(),
            tier: state.tier(),
            status: match task.runner {
                _ if state.is_running() => TaskStatus::Running,
                _ if state.is_queued() => TaskStatus::Queued,
                Runner::Promise => TaskStatus::Open,
                Runner::Pool(..) | Runner::Waker => TaskStatus::Suspended,
            },
            waits_for: awaited.iter().rev().map(|task| task.label).collect(),
        }
    }
}

impl fmt::Display for Unfinished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { label, thread, age, tier, status, waits_for } = self;
        write!(f, "{label}: {status:?}, {tier:?}, made {age:.1?} ago on {thread}")?;
        match waits_for.as_slice() {
            [] if *status == TaskStatus::Suspended => {
                write!(f, "; waits for a future that is not a handle")
            }
            [] => Ok(()),
            [only] => write!(f, "; waits for {only}"),
            [first, rest @ ..] => write!(f, "; waits for {first} and {} more", rest.len()),
        }
    }
}

impl fmt::Display for Hang {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "work has been unfinished for more than {:?}:", self.limit)?;
        self.unfinished.iter().take(MOST_PRINTED).try_for_each(|task| write!(f, "\n  {task}"))?;
        match self.unfinished.len().saturating_sub(MOST_PRINTED) {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}
