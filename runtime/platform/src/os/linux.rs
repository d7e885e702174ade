//! Linux and Android.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use std::{fs, io};

use rustix::process::{Pid, setpriority_process};
use rustix::thread::{CpuSet, futex, gettid, sched_getaffinity, sched_setaffinity};

use crate::Priority;

/// About nine times an ordinary thread's share of a contended core.
const HIGH_NICE: i32 = -10;

/// About a third of an ordinary thread's share.
const LOW_NICE_STEP: i32 = 5;

pub(crate) const HAS_IDLE_PRIORITY: bool = true;

pub(crate) type ThreadId = Pid;

pub(crate) fn thread_id() -> ThreadId {
    gettid()
}

/// The CPUs that the calling thread may use.
pub(crate) fn affinity() -> io::Result<Vec<usize>> {
    let set = sched_getaffinity(None)?;
    Ok((0..CpuSet::MAX_CPU).filter(|&cpu| set.is_set(cpu)).collect())
}

pub(crate) fn set_affinity(cpus: &[usize]) -> io::Result<()> {
    let mut set = CpuSet::new();
    cpus.iter().filter(|&&cpu| cpu < CpuSet::MAX_CPU).for_each(|&cpu| set.set(cpu));
    Ok(sched_setaffinity(None, &set)?)
}

/// The lowest CPU on the same physical core as `cpu`.
pub(crate) fn first_sibling(cpu: usize) -> Option<usize> {
    let path = format!("/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list");
    fs::read_to_string(path).ok()?.trim().split([',', '-']).next()?.parse().ok()
}

pub(crate) fn set_priority(priority: Priority) -> io::Result<()> {
    match priority {
        Priority::Normal => Ok(()),
        // On Linux a nice value belongs to a thread, not to its process.
        Priority::High => Ok(setpriority_process(Some(gettid()), HIGH_NICE)?),
        Priority::Low => Ok(rustix::process::nice(LOW_NICE_STEP).map(drop)?),
        Priority::Idle => {
            // SAFETY: `sched_param` holds only integers, for which zero is valid.
            let param: libc::sched_param = unsafe { std::mem::zeroed() };
            // SAFETY: `param` outlives the call, which only reads it.
            let status = unsafe { libc::sched_setscheduler(0, libc::SCHED_IDLE, &param) };
            if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
        }
    }
}

pub(crate) fn context_switches(thread: ThreadId) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/self/task/{thread}/status")).ok()?;
    let counts = status.lines().filter_map(|line| line.split_once("ctxt_switches:"));
    counts.map(|(_, count)| count.trim().parse::<u64>().ok()).sum()
}

pub(crate) fn cpu_time(thread: ThreadId) -> Option<Duration> {
    // The kernel's number for a thread's scheduler clock: the id inverted, and then 0b110.
    let clock = (!thread.as_raw_pid() << 3) | 0b110;
    // SAFETY: `timespec` holds only integers, for which zero is valid.
    let mut time: libc::timespec = unsafe { std::mem::zeroed() };
    // SAFETY: `time` outlives the call. A thread that has ended gives an error.
    let status = unsafe { libc::clock_gettime(clock, &mut time) };
    (status == 0).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// Blocks while `word` holds `expected`, at most until `deadline`. Orders no other memory.
pub fn futex_wait(word: &AtomicU32, expected: u32, deadline: Option<Instant>) {
    while word.load(Relaxed) == expected {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        if left.is_some_and(|left| left.is_zero()) {
            return;
        }
        let timeout = left.and_then(|left| futex::Timespec::try_from(left).ok());
        // Each error (a changed word, a signal, the timeout) is settled by the checks above.
        let _ = futex::wait(word, futex::Flags::PRIVATE, expected, timeout.as_ref());
    }
}

/// Wakes every thread in [`futex_wait`] on `word`. Change the word first.
pub fn futex_wake_all(word: &AtomicU32) {
    // Waking fails only for an invalid address, which a reference is not.
    let _ = futex::wake(word, futex::Flags::PRIVATE, i32::MAX as u32);
}
