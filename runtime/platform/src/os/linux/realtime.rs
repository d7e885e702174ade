//! Real-time scheduling that cannot take over a core.
//!
//! The kernel's own throttle may be off, and at best leaves other programs a twentieth. So a thread
//! goes real-time only under `RLIMIT_RTTIME`, which binds root too. The kernel signals the thread
//! that runs that long without blocking, and the handler makes it an ordinary thread.

use std::ffi::c_int;
use std::io;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicUsize};

use libc::{SCHED_RESET_ON_FORK, SCHED_RR, SIGXCPU};
use rustix::process::{Pid, Resource, Rlimit, getpid, getrlimit, setrlimit};
use rustix::thread::gettid;

use super::priority::{become_ordinary, lost_realtime, set_policy};
use super::signal;

/// No higher than sound servers and interrupt threads, which the mixer depends on.
const LEVEL: u64 = 5;
/// Many sound buffers long, so only a thread that is stuck or spinning reaches it.
const LONGEST_RUN_MICROS: u64 = 100_000;

/// The last few threads given to [`watch`]. The system call that raises one orders its entry.
static WATCHED: [AtomicI32; 8] = [const { AtomicI32::new(0) }; 8];

pub(super) fn enter() -> io::Result<()> {
    static GUARDED: LazyLock<bool> = LazyLock::new(handle_overruns);
    // The kernel kills the whole process at that limit, which some sound libraries set to zero.
    if getrlimit(Resource::Rttime).maximum.is_some_and(|hard| hard < LONGEST_RUN_MICROS / 2) {
        return Err(io::Error::other("RLIMIT_RTTIME is too short to be safe"));
    }
    let allowed = getrlimit(Resource::Rtprio).current.filter(|&level| level > 0);
    let level = allowed.map_or(LEVEL, |allowed| allowed.min(LEVEL));
    // First, so that a process which may not go real-time keeps its signal and its limit.
    set_policy(gettid(), SCHED_RR | SCHED_RESET_ON_FORK, level as c_int)?;
    let guarded = if *GUARDED {
        // The signal goes to the thread that overran unless it blocks it, as some libraries' do.
        signal::unblock(SIGXCPU).and_then(|()| limit_runs())
    } else {
        Err(io::Error::other("SIGXCPU, which would stop a runaway thread, has another use"))
    };
    guarded.inspect_err(|_| drop(become_ordinary(gettid())))
}

fn limit_runs() -> io::Result<()> {
    let Rlimit { maximum, .. } = getrlimit(Resource::Rttime);
    // The kernel kills the process at the hard limit, so the signal must come well before it.
    let micros = maximum.map_or(LONGEST_RUN_MICROS, |hard| LONGEST_RUN_MICROS.min(hard / 2));
    Ok(setrlimit(Resource::Rttime, Rlimit { current: Some(micros), maximum })?)
}

/// Guards a thread that another one raises. It may block the signal, which then goes elsewhere.
pub(super) fn watch(thread: Pid) {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    WATCHED[NEXT.fetch_add(1, Relaxed) % WATCHED.len()].store(thread.as_raw_pid(), Relaxed);
}

/// The signal does not say who overran: this thread, or one of the watched.
extern "C" fn on_overrun(_: c_int) {
    signal::keeping_errno(|| {
        let is_alive_here = |thread: &Pid| {
            let (process, thread) = (getpid().as_raw_pid(), thread.as_raw_pid());
            // SAFETY: it takes three integers, and signal 0 only checks that the thread is ours.
            unsafe { libc::syscall(libc::SYS_tgkill, process, thread, 0) == 0 }
        };
        let watched = WATCHED.iter().filter_map(|id| Pid::from_raw(id.load(Relaxed)));
        let suspects = watched.filter(is_alive_here).chain([gettid()]);
        suspects.filter(|&thread| !lost_realtime(thread)).for_each(|it| drop(become_ordinary(it)));
        // The kernel adds a second to the limit with each signal.
        drop(limit_runs());
    });
}

/// Installs the handler, unless the program has its own or runs under a limit on its CPU time.
fn handle_overruns() -> bool {
    getrlimit(Resource::Cpu).current.is_none() && signal::handle_if_unused(SIGXCPU, on_overrun)
}
