//! The coordinator that drives frames, and the thread type that every blocking device runs on.
//!
//! A [`World`] holds resources, and [`Systems`] are plain functions whose parameters say which of
//! them they read and write. The [`Coordinator`] opens a frame, runs the systems' graph on the
//! workers at a fixed step, and asks its [`Host`] to commit. It knows nothing of any game.
//!
//! ```
//! use tactus_frame::{Res, ResMut, Systems, Time, World};
//!
//! struct Height(f32);
//! let mut world = World::new();
//! world.insert(Height(1.0));
//!
//! let mut systems = Systems::default();
//! systems.add("fall", |mut height: ResMut<Height>, time: Res<Time>| height.0 -= time.step());
//! systems.compile(&world)?.run(&world)?;
//! assert!(world.get_mut::<Height>().unwrap().0 < 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`DeviceThread`] owns something that blocks. Calls to it never block, run in the order in
//! which they were made, and answer with a task handle.
#![forbid(unsafe_code)]

mod clock;
mod coordinator;
mod device;
mod param;
mod stats;
mod systems;
mod time;
mod world;

pub use clock::FrameRate;
pub use coordinator::{Coordinator, Host, Stepping};
pub use device::{Device, DeviceThread, Doorbell, Port};
pub use param::{Param, Res, ResMut};
pub use stats::FrameStats;
pub use systems::{System, SystemError, Systems};
pub use time::Time;
pub use world::World;
