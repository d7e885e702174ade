//! Profiler zones, and the switch that turns Tracy on at run time.
//!
//! ```
//! let _zone = tactus_profiler::zone("find paths");
//! // Everything up to the end of this block shows as one bar on this thread's timeline.
//! ```
//!
//! Until [`start_tracy`] is called there is no profiler thread and no socket, and a zone costs
//! one load and one branch. Afterwards Tracy listens on loopback only, and records only while a
//! viewer is connected.

mod tracy;
mod zone;

pub use tracy::{
    TRACY_VERSION, TracyError, is_on, mark_frame, name_thread, start_tracy, wait_for_viewer,
};
pub use zone::{Label, Zone, zone};
