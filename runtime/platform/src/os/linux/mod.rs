//! Linux and Android.
#![allow(unsafe_code)]

pub(crate) mod gate;
#[cfg(target_os = "linux")]
mod lend;
mod priority;
#[cfg(target_os = "linux")]
mod realtime;
mod signal;

use std::ffi::c_ulong;
use std::path::Path;
use std::sync::atomic::AtomicU32;
use std::time::Duration;
use std::{fs, io};

#[cfg(target_os = "linux")]
pub use lend::lend_priority;
pub(crate) use priority::{HOW_TO_RAISE, leave_idle, lost_realtime, set_priority};
use rustix::process::Pid;
use rustix::thread::{futex, gettid};

use crate::cpu_list::MOST_CPUS;
use crate::{Topology, placement};

pub(crate) type ThreadId = Pid;

/// The C library's own set stops at 1,024 CPUs, and a kernel with more refuses it.
type Mask = [c_ulong; MOST_CPUS / WORD_BITS];
const WORD_BITS: usize = c_ulong::BITS as usize;

fn check(status: impl Into<i64>) -> io::Result<()> {
    if status.into() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub(crate) fn thread_id() -> ThreadId {
    gettid()
}

pub(crate) fn topology() -> Option<Topology> {
    // The kernel has already taken offline CPUs and those of other cpusets out of the mask.
    let allowed = placement::unpinned_cpus().or_else(|| affinity().ok())?;
    Some(Topology::from_linux(Path::new("/"), &allowed))
}

/// The CPUs that the calling thread may use.
pub(crate) fn affinity() -> io::Result<Vec<usize>> {
    let mut mask: Mask = [0; _];
    // SAFETY: the call writes at most the given size to `mask`.
    check(unsafe { libc::sched_getaffinity(0, size_of::<Mask>(), mask.as_mut_ptr().cast()) })?;
    Ok((0..MOST_CPUS).filter(|cpu| mask[cpu / WORD_BITS] >> (cpu % WORD_BITS) & 1 == 1).collect())
}

pub(crate) fn set_affinity(cpus: &[usize]) -> io::Result<()> {
    let mut mask: Mask = [0; _];
    for cpu in cpus.iter().filter(|&&cpu| cpu < MOST_CPUS) {
        mask[cpu / WORD_BITS] |= 1 << (cpu % WORD_BITS);
    }
    // SAFETY: the call reads at most the given size from `mask`.
    check(unsafe { libc::sched_setaffinity(0, size_of::<Mask>(), mask.as_ptr().cast()) })
}

/// The CPU that the calling thread is on, where the OS says.
pub fn current_cpu() -> Option<usize> {
    // SAFETY: it takes no arguments, and returns -1 on failure.
    unsafe { libc::sched_getcpu() }.try_into().ok()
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

pub(crate) fn wait(word: &AtomicU32, expected: u32, timeout: Option<Duration>) {
    let timeout = timeout.and_then(|left| futex::Timespec::try_from(left).ok());
    // The caller checks the word and the time again, whatever the outcome.
    let _ = futex::wait(word, futex::Flags::PRIVATE, expected, timeout.as_ref());
}

pub(crate) fn wake_all(word: &AtomicU32) {
    // Waking fails only for an invalid address, which a reference is not.
    let _ = futex::wake(word, futex::Flags::PRIVATE, i32::MAX as u32);
}
