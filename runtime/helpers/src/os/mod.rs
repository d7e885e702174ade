//! What helpers need of the operating system. Each system provides the same items:
//!
//! | item | for |
//! |---|---|
//! | `Program`, `Process` | starting the game's own executable again, and killing and reaping it |
//! | `Link` | packets, with blocks of shared memory attached |
//! | `Poller` | the supervisor's one wait |
//! | `File`, `View`, `*_block`, `CAN_SEAL` | shared memory that has no name |
//! | `cpu_time`, `wants_a_core`, `is_over_memory_cap` | the watchdog |
//! | `link_to_game`, `cap_memory` | a helper's own set-up |
//! | `gate_file`, `open_gate` | giving way to the game's frames |
//!
//! A helper finds its link on standard input, and takes it before `main` runs. It ties its life to
//! the game's then too, so that this holds whatever `main` does on its way to serving.
#![allow(unsafe_code)]

#[cfg_attr(any(target_os = "linux", target_os = "android"), path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod native;
#[cfg(any(target_os = "macos", windows))]
mod program;
#[cfg(any(target_os = "macos", windows))]
mod ungated;
#[cfg(unix)]
mod unix;

use std::ffi::OsString;
use std::process::Command;
use std::sync::OnceLock;
use std::{env, io, process};

pub(crate) use native::*;
#[cfg(any(target_os = "macos", windows))]
pub(crate) use program::Program;
use tactus_platform::ThreadSpec;
#[cfg(any(target_os = "macos", windows))]
pub(crate) use ungated::{gate_file, open_gate};
#[cfg(unix)]
pub(crate) use unix::*;

const PROCESS_NAME: &str = "tactus-helper";

/// How a helper exits that cannot serve. On Windows, 1 would look like a kill.
pub(crate) const FAILURE_STATUS: i32 = 70;

/// Marks a process as a helper, and holds its game's process id.
const GAME_VARIABLE: &str = "TACTUS_HELPER_OF";

static LINK_TO_GAME: OnceLock<Link> = OnceLock::new();

/// The loader calls this before `main`.
#[used]
#[cfg_attr(any(target_os = "linux", target_os = "android"), unsafe(link_section = ".init_array"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs"))]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
static BEFORE_MAIN: extern "C" fn() = before_main;

extern "C" fn before_main() {
    let Ok(game) = env::var(GAME_VARIABLE) else { return };
    // SAFETY: `main` has not begun, so no thread of the program reads the environment.
    // Programs that this one runs must not take themselves for helpers.
    unsafe { env::remove_var(GAME_VARIABLE) };
    match game.parse().map_err(io::Error::other).and_then(become_helper) {
        Ok(link) => _ = LINK_TO_GAME.set(link),
        Err(error) => {
            eprintln!(
                "{PROCESS_NAME}: {GAME_VARIABLE} is set, but there is no game to help: {error}"
            );
            process::exit(FAILURE_STATUS);
        }
    }
}

/// `None` in the game itself.
pub(crate) fn link_to_game() -> Option<&'static Link> {
    LINK_TO_GAME.get()
}

/// How to start a helper.
pub(crate) struct Launch<'a> {
    pub program: &'a Program,
    pub arguments: &'a [OsString],
    pub spec: &'a ThreadSpec,
    /// What its events are marked with.
    pub seat: usize,
}

impl Launch<'_> {
    fn command(&self) -> io::Result<Command> {
        let mut command = Command::new(self.program.path()?);
        command.args(self.arguments).env(GAME_VARIABLE, process::id().to_string());
        Ok(command)
    }
}

/// Something to see to. Events sort in the order in which they must be handled.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Event {
    pub seat: usize,
    pub news: News,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum News {
    Output,
    Packet,
    Exit,
}

/// Whether `error` only says that the other end of a link has gone.
pub(crate) fn is_hang_up(error: &io::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionRefused, ConnectionReset, NotConnected};
    matches!(error.kind(), BrokenPipe | ConnectionRefused | ConnectionReset | NotConnected)
}

fn oversized_packet() -> io::Error {
    io::Error::other("a packet was too large, or there was no room for its shared memory")
}
