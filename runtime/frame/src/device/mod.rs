//! A thread that owns one blocking device: commands in, task handles out.

mod backlog;
mod mailbox;
mod port;
mod thread;

use std::time::Instant;

pub use backlog::{Backlog, Waiting};
pub use mailbox::Mailbox;
pub use port::Port;
use tactus_jobs::TaskError;
use tactus_profiler::Label;
pub use thread::{DeviceThread, Doorbell};

/// Something that may block, owned by a [`DeviceThread`].
pub trait Device: 'static {
    /// Commands that are sent too often to allocate a closure for each. `Infallible` if none.
    type Message: Send;

    /// Carries out a message from [`Port::send`].
    fn receive(&mut self, _message: Self::Message) {}

    /// Does the work that nobody asks for, such as refilling a buffer.
    ///
    /// It runs after each batch of commands and whenever the [`Doorbell`] rings. A device that
    /// stands in for hardware with a clock returns the deadline at which it must run next.
    fn service(&mut self) -> Option<Instant> {
        None
    }

    /// Runs last, after the final commands, when the thread is told to stop.
    fn stop(&mut self) {}
}

enum Command<D: Device> {
    Call(Box<dyn FnOnce(&mut D) + Send>),
    Message(Label, D::Message),
}

impl<D: Device> Command<D> {
    fn run(self, device: &mut D) {
        match self {
            Self::Call(call) => call(device),
            Self::Message(label, message) => unanswered(&label, || device.receive(message)),
        }
    }
}

fn unanswered(label: &Label, command: impl FnOnce()) {
    let _zone = label.zone();
    // The panic hook has reported it, and nobody waits for this command.
    let _ = TaskError::catch(label, command);
}
