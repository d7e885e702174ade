//! Waits for other processes, and reads their memory use.

use nix::sys::resource::{UsageWho, getrusage};
pub use tactus_bench_common::{end_within, output_within, succeed_within};

/// The peak resident memory of the largest child that has ended.
pub fn peak_child_bytes() -> nix::Result<f64> {
    // Linux counts in kibibytes.
    Ok(getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() as f64 * 1024.0)
}
