//! Handles signals that the program has no use for.

use std::ffi::c_int;
use std::{io, mem, ptr};

use super::check;

/// Installs `handler` unless the program has its own, and tells whether it is installed. The handler
/// must take no lock and allocate nothing.
pub(super) fn handle_if_unused(signal: c_int, handler: extern "C" fn(c_int)) -> bool {
    // SAFETY: `sigaction` holds integers and an optional pointer, for which zero is valid.
    let mut action: libc::sigaction = unsafe { mem::zeroed() };
    // SAFETY: with no new action, the call only writes to `action`.
    let status = unsafe { libc::sigaction(signal, ptr::null(), &mut action) };
    if status != 0 || action.sa_sigaction != libc::SIG_DFL {
        return status == 0 && action.sa_sigaction == handler as usize;
    }
    (action.sa_sigaction, action.sa_flags) = (handler as usize, libc::SA_RESTART);
    // SAFETY: the call only reads `action`, whose handler is safe to run at any point.
    unsafe { libc::sigaction(signal, &action, ptr::null_mut()) == 0 }
}

/// Lets the calling thread receive `signal`, which it may have been born blocking.
pub(super) fn unblock(signal: c_int) -> io::Result<()> {
    // SAFETY: a `sigset_t` is a bit set, and zero is the empty one.
    let mut signals: libc::sigset_t = unsafe { mem::zeroed() };
    // SAFETY: `signals` is a valid set.
    check(unsafe { libc::sigaddset(&mut signals, signal) })?;
    // SAFETY: the call only reads `signals`. On Linux it affects the calling thread alone.
    check(unsafe { libc::sigprocmask(libc::SIG_UNBLOCK, &signals, ptr::null_mut()) })
}

/// Runs a handler's `body`, so that the code which it interrupts finds its `errno` unchanged.
pub(super) fn keeping_errno(body: impl FnOnce()) {
    #[cfg(target_os = "android")]
    use libc::__errno as errno_location;
    #[cfg(target_os = "linux")]
    use libc::__errno_location as errno_location;

    // SAFETY: the pointer is to this thread's own `errno`.
    let errno = unsafe { *errno_location() };
    body();
    // SAFETY: as above.
    unsafe { *errno_location() = errno };
}
