//! Zones, plots and messages. Each one goes to both the flight recorder and Tracy.
//!
//! ```
//! use tactus_profiler::{RecorderSettings, Recording, message, plot, zone};
//!
//! let recording = Recording::start(RecorderSettings::default())?;
//! {
//!     let _zone = zone("find paths"); // One bar on this thread's timeline, to the block's end.
//!     plot("open paths", 12.0);
//!     message(format_args!("gave up on {} paths", 3));
//! }
//! let trace = recording.snapshot();
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! While neither is on, each costs one load and one branch. The feature `off` removes that too.
//!
//! - A [`Recording`] covers the thread that starts it, and the engine threads started from there.
//!   Each has a ring of its own, so recording takes no lock. The crate `tactus-explain` analyses
//!   the resulting [`Trace`](trace::Trace).
//! - Until [`start_tracy`] is called there is no profiler thread and no socket. Afterwards Tracy
//!   listens on loopback, and records only while a viewer is connected.

pub mod lateness;
mod local;
mod outside;
mod preset;
mod recorder;
mod signal;
pub mod span;
mod switch;
pub mod trace;
mod tracy;
mod zone;

pub use local::{name_thread, name_thread_as};
pub use outside::OutsideLane;
pub use preset::{Preset, UnknownPreset, set_preset};
pub use recorder::{Recorder, RecorderSettings, Recording};
pub use signal::{message, plot};
pub use switch::is_on;
pub use tracy::{
    GpuLane, TRACY_VERSION, TrackAllocations, TracyError, has_tracy_started, has_viewer,
    mark_frame, share_tracy, start_tracy, thumbnail, wait_for_viewer, wants_thumbnails,
};
pub use zone::{Label, Zone, render_frame, zone};
