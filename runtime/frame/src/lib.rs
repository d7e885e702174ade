//! The coordinator that drives frames, the state that they work on, and the device thread.
//!
//! A [`World`] holds resources and stores of objects. [`Systems`] are plain functions whose
//! parameters say what they read and write, and that is all that they can reach. The
//! [`Coordinator`] opens a frame, runs the systems' graph on the workers at a fixed step, and
//! commits it. It knows nothing of any game.
//!
//! ```
//! use tactus_frame::{Res, Store, Systems, Time, World, Write};
//!
//! let mut world = World::new();
//! world.insert_store(Store::from_iter([1.0_f32; 1000]));
//!
//! let mut systems = Systems::default();
//! systems.add("fall", |mut heights: Write<f32>, time: Res<Time>| {
//!     heights.par_for_each(|height| *height -= time.step());
//! });
//! systems.compile(&mut world)?.run(&world)?;
//! assert!(world.get_mut::<Store<f32>>().unwrap().values().all(|&height| height < 1.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Writing to what was declared as read does not compile:
//!
//! ```compile_fail,E0596
//! # use tactus_frame::{Read, Systems};
//! Systems::default().add("cheat", |mut heights: Read<f32>| heights.par_for_each(|h| *h = 0.0));
//! ```
//!
//! Nor does reaching for the whole world:
//!
//! ```compile_fail,E0277
//! # use tactus_frame::{Systems, World};
//! Systems::default().add("cheat", |world: &World| ());
//! ```
//!
//! A [`DeviceThread`] owns something that blocks. Calls to it never block, run in the order in
//! which they were made, and answer with a task handle.
#![forbid(unsafe_code)]

mod clock;
mod coordinator;
mod device;
mod gauges;
mod host;
mod later;
mod param;
mod rcu;
mod shadow;
mod simulation;
mod stats;
mod store;
mod systems;
mod time;
mod turns;
mod world;

pub use clock::FrameRate;
pub use coordinator::{Coordinator, Playback, Schedule, Stepping};
pub use device::{Backlog, Device, DeviceThread, Doorbell, Mailbox, Port, Waiting};
pub use host::{Host, Presenter, StepLog};
pub use later::{Later, RequestId, Requests};
pub use param::{Access, Param, Res, ResMut};
pub use rcu::Rcu;
pub use shadow::{Emit, Emitted, Merged, SharedEmit};
pub use simulation::Simulation;
pub use stats::{FrameStats, Meter, Timings};
pub use store::{Id, Objects, Page, Prev, Read, Snapshot, Store, Write};
pub use systems::{System, SystemError, Systems};
pub use time::{StepRate, Time};
pub use turns::{Turn, Turns};
pub use world::{HashError, World};
