//! Says why the frames in a [`Trace`] were late, from its records alone.
//!
//! A game's tests can hold it to a budget:
//!
//! ```
//! use std::time::Duration;
//! use tactus_explain::Analysis;
//! use tactus_profiler::{RecorderSettings, Recording};
//!
//! let recording = Recording::start(RecorderSettings::default())?;
//! let jobs = tactus_jobs::Jobs::new()?;
//! (0..100).for_each(|_| jobs.frame(|| ()));
//!
//! let analysis = Analysis::new(&recording.snapshot()).with_budget(Duration::from_millis(4));
//! assert_eq!(analysis.frames().len(), 100);
//! analysis.check_budget()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For a live display, analyse [`snapshot_of_last`](tactus_profiler::Recorder::snapshot_of_last)
//! in a background job, and read [`frames`](Analysis::frames), [`threads`](Analysis::threads),
//! [`plots`](Analysis::plots) and [`last_late_frame`](Analysis::last_late_frame).
#![forbid(unsafe_code)]

mod advice;
mod analysis;
mod bill;
mod doubt;
mod job_sizes;
mod late;
mod output;
mod path;
mod preemptor;
mod replay;
mod report;
mod story;
mod timeline;
mod undrawn;
mod verdict;
mod waits;
mod words;

pub use analysis::{Analysis, FrameTime, OverBudget, ThreadSummary};
pub use job_sizes::JobSize;
pub use late::{Cause, LateFrame};
pub use replay::MOST_CORES;
pub use report::{Percentiles, Report};
pub use tactus_profiler::trace::{Trace, TraceError};
pub use undrawn::Undrawn;

fn ms(nanos: u64) -> f64 {
    nanos as f64 / 1e6
}

/// The value that `percent` of `values` do not exceed.
fn percentile(values: impl IntoIterator<Item = u64>, percent: usize) -> Option<u64> {
    let mut values = Vec::from_iter(values);
    let rank = (values.len() * percent).div_ceil(100).checked_sub(1)?;
    Some(*values.select_nth_unstable(rank).1)
}

/// Sums amounts by key, largest first, and in the keys' order among equals.
fn ranked<K: Ord>(amounts: impl IntoIterator<Item = (K, u64)>) -> Vec<(K, u64)> {
    let mut sums = std::collections::BTreeMap::new();
    for (key, amount) in amounts {
        *sums.entry(key).or_insert(0) += amount;
    }
    let mut sums = Vec::from_iter(sums.into_iter().filter(|sum| sum.1 > 0));
    sums.sort_by_key(|sum| std::cmp::Reverse(sum.1));
    sums
}
