//! The calls to the operating system. Each system provides the same items:
//!
//! | item | for |
//! |---|---|
//! | `topology` | the cores that the process may use |
//! | `affinity`, `set_affinity`, `current_cpu` | where the calling thread runs |
//! | `set_priority`, `leave_idle`, `lost_realtime`, `HOW_TO_RAISE` | its priority |
//! | `ThreadId`, `thread_id`, `cpu_time`, `context_switches` | any thread's counters |
//! | `wait`, `wake_all` | futexes |
//! | `gate` | holding background threads |

#[cfg(not(any(target_os = "linux", target_os = "android")))]
mod absent;
#[cfg(not(any(target_os = "linux", target_os = "android")))]
#[path = "local_gate.rs"]
pub(crate) mod gate;
#[cfg_attr(any(target_os = "linux", target_os = "android"), path = "linux/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(
    not(any(target_os = "linux", target_os = "android", windows, target_os = "macos")),
    path = "portable.rs"
)]
mod native;

pub use native::*;
