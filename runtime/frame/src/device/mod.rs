//! A thread that owns one blocking device: commands in, task handles out.

mod mailbox;
mod port;
mod thread;

use std::time::Instant;

pub use port::Port;
pub use thread::{DeviceThread, Doorbell};

/// Something that may block, owned by a [`DeviceThread`].
pub trait Device: 'static {
    /// Does the work that nobody asks for, such as refilling a buffer.
    ///
    /// It runs after each batch of commands and whenever the [`Doorbell`] rings. A device that
    /// stands in for hardware with a clock returns the deadline at which it must run next.
    fn service(&mut self) -> Option<Instant> {
        None
    }
}

type Command<D> = Box<dyn FnOnce(&mut D) + Send>;
