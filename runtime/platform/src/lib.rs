//! What the engine asks of the operating system: cores, placed threads and futex waits.
//!
//! ```
//! use tactus_platform::{Cores, Platform, ThreadConfig, ThreadPlan, Topology};
//!
//! let mut config = ThreadConfig::default();
//! config.io.cores = Some(Cores::Efficiency);
//! let plan = ThreadPlan::configured(&Topology::detect(), Platform::HOST, &config)?;
//! let io = tactus_platform::spawn(plan.io, |thread| thread.report())?;
//! assert_eq!(io.join().unwrap().name, "io");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A pin or a priority that the OS refuses is never an error: the thread runs anyway, and its
//! [`ThreadReport`] says what was refused.

pub mod cpu_list;
mod futex;
pub mod gate;
mod lock;
mod os;
mod parker;
mod placement;
mod plan;
mod platform;
mod processor_groups;
mod refusal;
mod spec;
mod thread;
mod topology;

pub use futex::{futex_wait, futex_wake_all, take_wake_latency};
pub use lock::Mutex;
pub use os::current_cpu;
#[cfg(target_os = "linux")]
pub use os::lend_priority;
pub use parker::Parker;
pub use placement::{Placement, is_background_thread};
pub use plan::{Cores, PlanError, Reserve, RoleConfig, Spin, ThreadConfig, ThreadPlan};
pub use platform::Platform;
pub use refusal::on_refusal;
pub use spec::{Priority, Role, ThreadSpec};
pub use thread::{Running, Thread, ThreadReport, adopt, run_as, spawn};
pub use topology::{Core, Cpu, PerformanceLevel, Topology};
