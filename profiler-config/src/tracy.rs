//! Starts Tracy on request, and flushes it when the process exits.
//!
//! Tracy loses its last zones unless it is shut down, and shutting it down frees memory that
//! each thread which has used it still points to. So those threads are counted, and the exit
//! handler shuts Tracy down only if the exiting thread is the last of them.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, PoisonError};
use std::{env, hint, io};

use tracy_client::Client;
pub(crate) use tracy_client::Span;

use crate::Label;

/// The version of the viewer and of `tracy-capture` that can connect.
pub const TRACY_VERSION: &str = "0.13.1";

/// Tracy's limit on a zone's name and file together is 64 KiB.
const LONGEST_NAME: usize = 1024;

static ON: AtomicBool = AtomicBool::new(false);
/// How many live threads have used Tracy, or [`CLOSED`].
static USERS: AtomicUsize = AtomicUsize::new(0);
const CLOSED: usize = usize::MAX;

thread_local! {
    static USER: User = User::register();
    /// Whether this thread is counted in [`USERS`]. Readable after `USER` is destroyed.
    static COUNTED: Cell<bool> = const { Cell::new(false) };
}

/// Created before Tracy's own thread-local state, so destroyed after it.
struct User;

impl User {
    fn register() -> Self {
        // Relaxed: only the order of changes to this one word matters.
        let joined = USERS.fetch_update(Relaxed, Relaxed, |users| users.checked_add(1));
        COUNTED.set(joined.is_ok());
        Self
    }
}

impl Drop for User {
    fn drop(&mut self) {
        if COUNTED.replace(false) {
            // Pairs with the exchange in `flush`: this thread's use of Tracy comes before it.
            USERS.fetch_sub(1, Release);
        }
    }
}

/// Why Tracy could not start.
#[derive(Debug, thiserror::Error)]
pub enum TracyError {
    /// `TRACY_PORT` is set to something other than a port.
    #[error("TRACY_PORT is `{0}`, which is not a port number from 1 to 65535")]
    BadPort(String),
    /// The port that `TRACY_PORT` names is not available.
    #[error("Tracy cannot listen on 127.0.0.1:{0}: {1}")]
    Listen(u16, io::Error),
}

/// Starts the Tracy client for the rest of the process's life.
///
/// Call it before starting the threads that should be named. It listens on `TRACY_PORT`, or on
/// the first free port from 8086.
pub fn start_tracy() -> Result<(), TracyError> {
    static STARTING: Mutex<()> = Mutex::new(());
    let _alone = STARTING.lock().unwrap_or_else(PoisonError::into_inner);
    if is_on() {
        return Ok(());
    }
    check_port()?;
    USER.with(|_| Client::start());
    // SAFETY: `flush` is a plain function that lives as long as the process and cannot unwind.
    unsafe { libc::atexit(flush) };
    // Pairs with the load in `is_on`, so that a thread which sees the flag sees the client.
    ON.store(true, Release);
    Ok(())
}

/// Tracy itself ignores a port that it cannot use, and then no viewer can ever connect.
fn check_port() -> Result<(), TracyError> {
    let Some(text) = env::var_os("TRACY_PORT") else { return Ok(()) };
    let text = text.to_string_lossy();
    let port = text.trim().parse().ok().filter(|&port| port != 0);
    let port = port.ok_or_else(|| TracyError::BadPort(text.into_owned()))?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    listener.map(drop).map_err(|cause| TracyError::Listen(port, cause))
}

extern "C" fn flush() {
    let only_this_thread = usize::from(COUNTED.replace(false));
    // Pairs with the decrement in `User::drop`.
    if USERS.compare_exchange(only_this_thread, CLOSED, Acquire, Relaxed).is_ok() {
        // SAFETY: Tracy was started, since this handler is installed. Every other thread that
        // used it has ended, and `client` now refuses all threads, this one included.
        unsafe { tracy_client_sys::___tracy_shutdown_profiler() };
    }
}

/// Returns once a viewer has connected, or at once if Tracy is off.
///
/// Tracy signals no event for a new connection, so this spins.
pub fn wait_for_viewer() {
    while client().is_some() && !Client::is_connected() {
        (0..1024).for_each(|_| hint::spin_loop());
    }
}

/// Gives the calling thread its name on the timeline.
pub fn name_thread(name: &str) {
    if let Some(client) = client() {
        client.set_thread_name(&name.replace('\0', " "));
    }
}

/// Marks the boundary between two frames.
pub fn mark_frame() {
    if let Some(client) = client() {
        client.frame_mark();
    }
}

/// Whether Tracy has been started, and so whether a zone could be recorded.
#[inline]
pub fn is_on() -> bool {
    // Pairs with the store in `start_tracy`.
    ON.load(Acquire)
}

fn client() -> Option<Client> {
    let allowed = is_on() && USER.try_with(|_| COUNTED.get()).unwrap_or(false);
    allowed.then(Client::running).flatten()
}

#[cold]
pub(crate) fn begin_zone(label: &Label) -> Option<Span> {
    let client = client().filter(|_| Client::is_connected())?;
    let name = &label.name[..label.name.floor_char_boundary(LONGEST_NAME)];
    Some(client.span_alloc(Some(name), name, label.location.file(), label.location.line(), 0))
}
