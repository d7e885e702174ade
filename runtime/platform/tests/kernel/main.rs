//! What Linux itself says of placed threads, as root and as a player, and within limits.
//!
//! A test that needs a permission which it lacks says so and passes.
#![cfg(target_os = "linux")]

mod limits;
mod placement;
mod priority;
mod support;
