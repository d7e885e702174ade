//! The calling side of a device thread.

use std::sync::Arc;

use tactus_jobs::{Handle, TaskError, outside_promise};
use tactus_platform::Parker;
use tactus_profiler::Label;

use super::mailbox::Mailbox;
use super::{Command, Device, unanswered};

/// Sends commands to a device thread, from any thread. No call blocks.
pub struct Port<D: Device> {
    pub(super) mailbox: Arc<Mailbox<Command<D>>>,
    pub(super) parker: Arc<Parker>,
}

impl<D: Device> Clone for Port<D> {
    fn clone(&self) -> Self {
        Self { mailbox: self.mailbox.clone(), parker: self.parker.clone() }
    }
}

impl<D: Device> Port<D> {
    /// Runs `command` on the device thread, in a zone called `name`.
    ///
    /// The handle fails if the command panics or the thread has stopped. Cancelling the handle
    /// skips a command that has not started.
    #[track_caller]
    pub fn call<T, E>(
        &self,
        name: &'static str,
        command: impl FnOnce(&mut D) -> Result<T, E> + Send + 'static,
    ) -> Handle<T, E>
    where
        T: Send + 'static,
        E: From<TaskError> + Send + 'static,
    {
        let (promise, handle) = outside_promise(name);
        self.deliver(Command::Call(Box::new(|device| promise.fulfil_with(|| command(device)))));
        handle
    }

    /// As [`call`](Self::call), for a command with no result.
    #[track_caller]
    pub fn post(&self, name: &'static str, command: impl FnOnce(&mut D) + Send + 'static) {
        let label = Label::new(name);
        self.deliver(Command::Call(Box::new(move |device| unanswered(&label, || command(device)))));
    }

    /// As [`post`](Self::post), for one of the device's own messages. It allocates nothing,
    /// except on a background thread or when the device has fallen far behind.
    #[track_caller]
    pub fn send(&self, name: &'static str, message: D::Message) {
        self.deliver(Command::Message(Label::new(name), message));
    }

    fn deliver(&self, command: Command<D>) {
        self.mailbox.send(command);
        self.parker.unpark();
    }
}
