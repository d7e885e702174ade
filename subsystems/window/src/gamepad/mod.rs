//! Gamepads, which are read on Linux only.

#[cfg(target_os = "linux")]
mod layout;
#[cfg(target_os = "linux")]
mod service;
#[cfg(all(test, target_os = "linux"))]
mod tests;

use std::io;

use tactus_platform::{Thread, ThreadSpec};

use crate::WindowLink;

/// The thread that adds every gamepad to a window's input, as they come and go. Dropping it stops
/// the thread.
pub struct Gamepads {
    thread: Thread,
    #[cfg(target_os = "linux")]
    _service: service::Service,
}

impl Gamepads {
    /// Starts the thread, which waits in the OS. `None` on a system that can have no gamepad.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub fn start(spec: ThreadSpec, window: &WindowLink) -> io::Result<Option<Self>> {
        #[cfg(target_os = "linux")]
        if let Some(folder) = Some(std::path::Path::new("/dev/input")).filter(|it| it.is_dir()) {
            let mailbox = window.mailbox.clone();
            let service = service::Service::start::<evdevil::EventReader>(spec, folder, mailbox)?;
            return Ok(Some(Self { thread: service.thread().clone(), _service: service }));
        }
        Ok(None)
    }

    /// The thread's record.
    pub fn thread(&self) -> &Thread {
        &self.thread
    }
}
