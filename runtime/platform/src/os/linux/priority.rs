//! Scheduling policies and nice values, which on Linux belong to a thread and not to its process.
//!
//! A raised thread has `SCHED_RESET_ON_FORK`, so no thread or process that it starts is raised.

use std::ffi::c_int;
use std::io;
use std::sync::LazyLock;

use libc::{SCHED_FIFO, SCHED_IDLE, SCHED_RESET_ON_FORK, SCHED_RR};
use rustix::process::{Pid, Resource, getpid, getpriority_process, getrlimit, setpriority_process};
use rustix::thread::gettid;

use super::check;
use crate::Priority;

/// The ordinary policy, which Android's headers call `SCHED_NORMAL`.
const SCHED_OTHER: c_int = 0;
/// About nine times an ordinary thread's share of a contended core.
const HIGH_NICE: i32 = -10;
/// Stands in for real-time. It is what Android gives an app's audio thread.
const AUDIO_NICE: i32 = -16;
/// About a third of an ordinary thread's share.
const LOW_NICE_STEP: i32 = 5;

/// It names both limits, since sound needs both. An Android app can do nothing about either.
pub(crate) const HOW_TO_RAISE: Option<&str> = cfg_select! {
    target_os = "linux" => Some(
        "add `USER - rtprio 10` and `USER - nice -10` to /etc/security/limits.conf and log in \
         again; a container needs CAP_SYS_NICE and `cpu.rt_runtime_us`",
    ),
    _ => None,
};

/// How the process was started: the main thread, before this module changes any.
static NORMAL: LazyLock<Schedule> =
    LazyLock::new(|| Schedule::of(getpid()).unwrap_or(Schedule { policy: SCHED_OTHER, nice: 0 }));

#[derive(Clone, Copy, PartialEq)]
struct Schedule {
    policy: c_int,
    nice: i32,
}

impl Schedule {
    fn of(thread: Pid) -> Option<Self> {
        let policy = policy_of(thread)? & !SCHED_RESET_ON_FORK;
        Some(Self { policy, nice: getpriority_process(Some(thread)).ok()? })
    }

    fn priority(self) -> Priority {
        match self.policy {
            SCHED_FIFO | SCHED_RR => Priority::Realtime,
            SCHED_IDLE => Priority::Idle,
            _ if self.nice > NORMAL.nice => Priority::Low,
            _ if self.nice < NORMAL.nice.max(HIGH_NICE + 1) => Priority::High,
            _ => Priority::Normal,
        }
    }
}

pub(super) fn policy_of(thread: Pid) -> Option<c_int> {
    // SAFETY: it takes one integer. It is a system call because musl's wrapper only fails.
    let policy = unsafe { libc::syscall(libc::SYS_sched_getscheduler, thread.as_raw_pid()) };
    (policy >= 0).then_some(policy as c_int)
}

/// Sets `thread`'s policy. It keeps `SCHED_RESET_ON_FORK`, which only root may clear.
pub(super) fn set_policy(thread: Pid, policy: c_int, level: c_int) -> io::Result<()> {
    let policy = policy | policy_of(thread).unwrap_or(0) & SCHED_RESET_ON_FORK;
    let id = thread.as_raw_pid();
    // SAFETY: the kernel's `sched_param` is one integer, which the call only reads.
    check(unsafe { libc::syscall(libc::SYS_sched_setscheduler, id, policy, &raw const level) })
}

fn set_nice(nice: i32) -> io::Result<()> {
    Ok(setpriority_process(Some(gettid()), nice)?)
}

/// Goes as far toward `nice` as `RLIMIT_NICE` allows. It is an error only if that is nowhere.
fn raise(nice: i32) -> io::Result<()> {
    let nice = nice.min(NORMAL.nice);
    set_policy(gettid(), SCHED_OTHER | SCHED_RESET_ON_FORK, 0)?;
    set_nice(nice).or_else(|refusal| {
        let limit = getrlimit(Resource::Nice).current;
        best_within(limit, nice, NORMAL.nice).map_or(Err(refusal), set_nice)
    })
}

/// The nice value nearest to `wanted` that `limit` allows, if it beats `normal`.
fn best_within(limit: Option<u64>, wanted: i32, normal: i32) -> Option<i32> {
    // The limit counts down from 20.
    let lowest = 20 - limit.unwrap_or(40).min(40) as i32;
    Some(lowest.max(wanted)).filter(|&nice| nice < normal)
}

/// Leaves real-time or idle, and any raised nice value. A signal handler may call it.
pub(super) fn become_ordinary(thread: Pid) -> io::Result<()> {
    set_policy(thread, SCHED_OTHER, 0)?;
    Ok(setpriority_process(Some(thread), NORMAL.nice)?)
}

fn become_realtime() -> io::Result<()> {
    cfg_select! {
        target_os = "linux" => super::realtime::enter(),
        _ => Err(io::ErrorKind::Unsupported.into()),
    }
}

/// Returns the priority that the kernel then reports, and any refusal.
pub(crate) fn set_priority(priority: Priority) -> (Priority, io::Result<()>) {
    let (normal, current) = (*NORMAL, || Schedule::of(gettid()).unwrap_or(*NORMAL));
    let outcome = match priority {
        Priority::Idle => set_policy(gettid(), SCHED_IDLE, 0),
        Priority::Low => set_nice(normal.nice + LOW_NICE_STEP),
        Priority::Normal if current() == normal => Ok(()),
        Priority::Normal => become_ordinary(gettid()),
        Priority::High => raise(HIGH_NICE),
        Priority::Realtime => become_realtime().or_else(|refusal| {
            let raised = raise(AUDIO_NICE);
            // Android keeps real-time for its own services, so this is all that an app can ask.
            if cfg!(target_os = "android") { raised } else { Err(refusal) }
        }),
    };
    (current().priority(), outcome)
}

pub(crate) fn leave_idle(thread: Pid) {
    if Schedule::of(thread).is_some_and(|now| now.policy == SCHED_IDLE) {
        // Refused unless the limit on nice values admits the ordinary one.
        let _ = set_policy(thread, NORMAL.policy, 0);
    }
}

pub(crate) fn lost_realtime(thread: Pid) -> bool {
    Schedule::of(thread).is_some_and(|now| now.priority() != Priority::Realtime)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_limit_gives_the_best_nice_value_within_it_and_never_a_worse_one() {
        let best =
            [Some(0), Some(20), Some(27), Some(40), None].map(|it| super::best_within(it, -16, 0));
        assert_eq!(best, [None, None, Some(-7), Some(-16), Some(-16)]);
    }
}
