//! What the engine asks of the operating system: cores, placed threads and futex waits.
//!
//! ```
//! use tactus_platform::{ThreadPlan, Topology};
//!
//! let plan = ThreadPlan::new(&Topology::detect(), None);
//! let io = tactus_platform::spawn(plan.io, |thread| thread.report())?;
//! assert_eq!(io.join().unwrap().name, "io");
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! A pin or a priority that the OS refuses is never an error: the thread runs anyway, and its
//! [`ThreadReport`] says what was refused.

#[cfg_attr(any(target_os = "linux", target_os = "android"), path = "os/linux.rs")]
#[cfg_attr(not(any(target_os = "linux", target_os = "android")), path = "os/portable.rs")]
mod os;
mod parker;
mod plan;
mod spec;
mod thread;
mod topology;

pub use os::{futex_wait, futex_wake_all};
pub use parker::Parker;
pub use plan::ThreadPlan;
pub use spec::{Priority, Role, ThreadSpec};
pub use thread::{Running, Thread, ThreadReport, run_as, spawn};
pub use topology::{Core, Topology};
