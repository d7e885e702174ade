//! Runs work that may crash, hang or eat memory in supervised helper processes.
//!
//! ```no_run
//! use tactus_helpers::{Bytes, Functions, Helpers, Settings, serve_if_helper};
//! use tactus_jobs::{Jobs, Tier};
//!
//! let mut functions = Functions::new();
//! let count = functions.add("count lines", |file: Bytes| file.split(|&b| b == b'\n').count());
//! serve_if_helper(functions);
//!
//! let jobs = Jobs::new()?;
//! let helpers = Helpers::start(Settings::default(), jobs.spawner())?;
//! let lines = helpers.call(Tier::Background, count, std::fs::read("mod.txt")?.into());
//! println!("{} lines", lines.wait()?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Promises
//!
//! - A call never blocks, and its handle gets exactly one result. The function may run more than
//!   once, even twice at the same time, so it must be idempotent.
//! - A helper that crashes, is killed, passes a limit or hangs is replaced, and its job runs again.
//!   One that is only starved of CPU time has not failed.
//! - Nothing that a helper sends is trusted, and it cannot change a result that it has delivered.
//! - Helpers end when the game does, however it ends, and leave no files.

mod caller;
mod error;
mod functions;
mod helpers;
mod job;
mod os;
mod payload;
mod report;
mod serve;
mod settings;
mod supervisor;
mod wire;

pub use caller::Caller;
pub use error::{Cause, HelperError};
pub use functions::{Function, Functions};
pub use helpers::Helpers;
pub use payload::{Buffer, BufferMut, Bytes, plain};
pub use report::{HelperReport, Outcome, Run, RunHook};
pub use serve::serve_if_helper;
pub use settings::{Limits, Settings};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/helpers.md")]
mod manual {}

/// Locks a mutex whose contents stay valid even if a holder panics.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
