//! Holds code, in any process, at a chosen point until a test lets it go.

use std::io::Read;
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tactus_helpers::{Function, Functions};
use tempfile::TempDir;

use crate::support::until;

/// Stops at its gate, and then gives its process id.
pub const VISIT: Function<Gate, u32> = Function::new("visit");

pub fn register(functions: &mut Functions) {
    functions.add("visit", |gate: Gate| {
        gate.stop();
        std::process::id()
    });
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gate(pub PathBuf);

impl Gate {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// Blocks until its [`Visitor`] is dropped. Once the keeper has gone, it does not block.
    pub fn stop(&self) {
        if let Ok(mut keeper) = UnixStream::connect(&self.0) {
            let _ = keeper.read(&mut [0]);
        }
    }
}

pub struct Keeper {
    listener: UnixListener,
    folder: TempDir,
}

/// Something that is held at a gate.
pub struct Visitor {
    pub pid: u32,
    hold: UnixStream,
}

impl Drop for Visitor {
    fn drop(&mut self) {
        // Closing would not wake it while a child that is being started has a copy of the socket.
        let _ = self.hold.shutdown(Shutdown::Both);
    }
}

impl Keeper {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let listener = UnixListener::bind(folder.path().join("gate")).unwrap();
        listener.set_nonblocking(true).unwrap();
        Self { listener, folder }
    }

    pub fn gate(&self) -> Gate {
        Gate(self.folder.path().join("gate"))
    }

    /// Holds the next to come, and lets all later ones through.
    pub fn first(self) -> Visitor {
        let mut visitor = None;
        until("something reaches the gate", || {
            visitor = self.listener.accept().ok();
            visitor.is_some()
        });
        let (stream, _) = visitor.unwrap();
        let pid = rustix::net::sockopt::socket_peercred(&stream).unwrap().pid;
        Visitor { pid: pid.as_raw_pid() as u32, hold: stream }
    }
}
