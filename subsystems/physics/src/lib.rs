//! Rigid bodies, on rapier3d.
//!
//! ```
//! use glam::{Vec3, vec3};
//! use tactus_physics::{Body, Physics, Solid};
//!
//! let mut physics = Physics::default();
//! physics.add(Body::fixed(Solid::Cuboid(vec3(10.0, 1.0, 10.0))));
//! let ball = physics.add(Body::dynamic(Solid::Ball(0.5)).at(Vec3::Y * 3.0));
//! (0..120).for_each(|_| physics.step(1.0 / 60.0));
//! assert!((physics.motion(ball).unwrap().position.y - 1.0).abs() < 0.01);
//! ```
//!
//! - Units are metres, kilograms and seconds, with Y up.
//! - A step runs on the calling thread, starts no other, and gives the same result each time.
//! - The id of a removed body is never reused: it gives `None`, and commands for it do nothing.
#![forbid(unsafe_code)]

mod body;
mod world;

pub use body::{Body, BodyId, Motion, Solid};
pub use world::{Hit, Physics};
