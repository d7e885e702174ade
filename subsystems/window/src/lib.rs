//! The window and its input, served by the OS main thread.
//!
//! ```no_run
//! use tactus_window::{Display, Key};
//!
//! let game = Display::connect()?.run("asteroids", [1280, 720].into(), |window| {
//!     std::thread::spawn(move || {
//!         while !window.close_requested() && !window.take_input().pressed(Key::Escape) {
//!             // Simulate one step.
//!         }
//!         window.close();
//!     })
//! })?;
//! game.join().unwrap();
//! # Ok::<(), tactus_window::WindowError>(())
//! ```
//!
//! - The window thread and the game share only atomic words, so neither can block the other.
//! - Each press reaches exactly one [`Input`], however short it was and however late it is taken.
//! - With no events, the window thread waits in the OS.
//! - With no display, [`Display::connect`] returns an error and prints nothing.

#![forbid(unsafe_code)]

mod action;
mod analog;
mod binding;
mod capture;
mod display;
mod error;
mod gamepad;
mod input;
mod key;
mod link;
mod mailbox;

pub use action::ActionState;
pub use analog::Axis;
pub use binding::Binding;
pub use display::Display;
pub use error::WindowError;
pub use gamepad::Gamepads;
pub use input::{Button, Input};
pub use key::Key;
pub use link::WindowLink;
