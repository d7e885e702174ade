//! Raises a library's thread on which none of the program's code ever runs.

use std::{fs, io};

use rustix::process::{Pid, getpriority_process, setpriority_process};
use rustix::thread::gettid;

use super::priority::{policy_of, set_policy};
use super::{check, realtime};

/// Gives the calling thread's priority to each thread of this process that is called `name`.
///
/// Linux only. It is for a thread that the caller waits on, and that cannot [`adopt`](crate::adopt)
/// a priority itself.
pub fn lend_priority(name: &str) -> io::Result<()> {
    let policy = policy_of(gettid()).ok_or_else(io::Error::last_os_error)?;
    let (nice, mut level) = (getpriority_process(Some(gettid()))?, 0 as libc::c_int);
    // SAFETY: the kernel's `sched_param` is one integer, which the call writes.
    check(unsafe { libc::syscall(libc::SYS_sched_getparam, 0, &raw mut level) })?;
    for task in fs::read_dir("/proc/self/task")?.flatten() {
        if fs::read_to_string(task.path().join("comm")).is_ok_and(|comm| comm.trim_end() == name)
            && let Some(thread) =
                task.file_name().to_str().and_then(|id| Pid::from_raw(id.parse().ok()?))
        {
            realtime::watch(thread);
            set_policy(thread, policy, level)?;
            setpriority_process(Some(thread), nice)?;
        }
    }
    Ok(())
}
