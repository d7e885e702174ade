//! Why a call gave no result.

use std::io;
use std::time::Duration;

use tactus_jobs::TaskError;
use tactus_profiler::Label;

/// Of a helper's own words, an error quotes at most this many characters.
const QUOTED_CHARS: usize = 400;

/// A failed call. It displays as one line.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HelperError {
    /// The job failed as often as it may, or in a way that another try would not cure.
    #[error("{job} failed{}: {cause}", times(*.failures))]
    Failed {
        /// The function, and where it was called.
        job: Label,
        /// How many tries failed.
        failures: u32,
        /// Why the last one did.
        cause: Cause,
    },
    /// The call was cancelled, or the helpers were stopped first.
    #[error(transparent)]
    Task(#[from] TaskError),
}

/// What went wrong with one try at a job.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The helper ended by its own doing. The text says how, and what it printed last.
    #[error("its helper crashed ({0})")]
    Crashed(String),
    /// The helper ran out of stack.
    #[error("its helper overflowed its stack")]
    StackOverflow,
    /// Another program or the OS ended the helper. The text says how.
    #[error("its helper was killed ({0})")]
    Killed(String),
    /// The helper wanted more than this many bytes.
    #[error("its helper passed the memory cap of {} MiB", .0 >> 20)]
    Memory(u64),
    /// The helper computed for longer than this.
    #[error("its helper used up its {0:?} of CPU time")]
    CpuTime(Duration),
    /// The helper was blocked or stopped for longer than this.
    #[error("its helper hung for {0:?}")]
    Hung(Duration),
    /// The helper sent something that makes no sense.
    #[error("its helper sent a bad reply ({0})")]
    BadReply(String),
    /// The result has more than this many bytes.
    #[error("its result is over the limit of {} MiB", .0 >> 20)]
    TooLarge(u64),
    /// The function panicked, with this message.
    #[error("it panicked: {0}")]
    Panicked(String),
    /// The helper has no function of that name with those types.
    #[error("it is not among the functions given to `serve_if_helper`, with these types")]
    Unregistered,
    /// The input or the result could not be serialised, shared or deserialised.
    #[error("its data could not cross between the processes ({0})")]
    Transfer(String),
    /// The OS would not run the program.
    #[error("the program could not be run ({0})")]
    Spawn(String),
    /// Helpers fail before they reach [`serve_if_helper`](crate::serve_if_helper).
    #[error("no helper got as far as `serve_if_helper`: {0}")]
    Start(Box<Cause>),
}

impl Cause {
    pub(crate) fn transfer(error: io::Error) -> Self {
        Self::Transfer(quote(&error.to_string()))
    }
}

/// A tally of failures, of which kills are kept apart.
#[derive(Default)]
pub(crate) struct Failures {
    faults: u32,
    kills: u32,
}

impl Failures {
    pub fn count(&mut self, cause: &Cause) {
        let tally =
            if matches!(cause, Cause::Killed(_)) { &mut self.kills } else { &mut self.faults };
        *tally = tally.saturating_add(1);
    }

    pub fn reach(&self, faults: u32, kills: u32) -> bool {
        self.faults >= faults.max(1) || self.kills >= kills.max(1)
    }

    pub fn total(&self) -> u32 {
        self.faults.saturating_add(self.kills)
    }
}

/// Makes text from a helper fit for one line of a terminal.
pub(crate) fn quote(text: &str) -> String {
    let printable = |letter: char| if letter.is_control() { ' ' } else { letter };
    text.trim().chars().take(QUOTED_CHARS).map(printable).collect()
}

fn times(failures: u32) -> String {
    if failures > 1 { format!(" {failures} times") } else { String::new() }
}
