//! Linux and Android.
#![allow(unsafe_code)]

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;
use std::{mem, ptr};

/// When the process last went on after a stop, or zero. Relaxed: it guards no data.
static CONTINUED: AtomicU64 = AtomicU64::new(0);

fn clock(id: libc::clockid_t) -> Option<u64> {
    // SAFETY: `timespec` holds only integers, for which zero is valid.
    let mut time: libc::timespec = unsafe { mem::zeroed() };
    // SAFETY: `time` outlives the call.
    let status = unsafe { libc::clock_gettime(id, &mut time) };
    (status == 0).then(|| time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64)
}

/// In nanoseconds.
pub(super) fn thread_cpu_time() -> Option<u64> {
    clock(libc::CLOCK_THREAD_CPUTIME_ID)
}

/// In nanoseconds.
pub(super) fn process_cpu_time() -> Option<u64> {
    clock(libc::CLOCK_PROCESS_CPUTIME_ID)
}

/// That of the process `pid`, while it lives.
pub(crate) fn process_cpu_time_of(pid: u32) -> Option<u64> {
    // What `clock_getcpuclockid` computes, which older Android lacks: the kernel's CPUCLOCK_SCHED.
    clock(!libc::clockid_t::try_from(pid).ok()? << 3 | 2)
}

pub(super) fn current_core() -> Option<u64> {
    // SAFETY: the call takes no arguments.
    unsafe { libc::sched_getcpu() }.try_into().ok()
}

pub(super) fn has_idle_priority() -> bool {
    /// The kernel's values, which `libc` lacks for Android.
    const SCHED_IDLE: libc::c_int = 5;
    const SCHED_RESET_ON_FORK: libc::c_int = 0x4000_0000;
    // SAFETY: the call takes no pointer, and zero stands for the calling thread.
    unsafe { libc::sched_getscheduler(0) & !SCHED_RESET_ON_FORK == SCHED_IDLE }
}

/// A stopped thread looks like one that sleeps, so only `SIGCONT` tells them apart. A handler that
/// the program has installed stays. Call it once [`nanos`](super::nanos) has its origin.
pub(super) fn watch_for_stops() {
    /// It only reads the clock and uses atomics, which a signal handler may.
    extern "C" fn note(_: libc::c_int) {
        CONTINUED.store(super::nanos(Instant::now()), Relaxed);
    }
    // SAFETY: `sigaction` holds integers and optional pointers, for which zero is valid.
    let mut action: libc::sigaction = unsafe { mem::zeroed() };
    // SAFETY: `action` outlives the call, which changes nothing else.
    let status = unsafe { libc::sigaction(libc::SIGCONT, ptr::null(), &mut action) };
    if status == 0 && action.sa_sigaction == libc::SIG_DFL {
        action.sa_sigaction = note as *const () as libc::sighandler_t;
        action.sa_flags = libc::SA_RESTART;
        // SAFETY: `action` outlives the call, and `note` has the signature that these flags ask for.
        unsafe { libc::sigaction(libc::SIGCONT, &action, ptr::null_mut()) };
    }
}

pub(super) fn last_continued() -> u64 {
    CONTINUED.load(Relaxed)
}

/// Tells how much of a thread's time off its core was against its will.
pub(super) struct RunQueue {
    /// Missing if the kernel keeps no such figures.
    statistics: Option<File>,
    delay: u64,
    sleeps: u64,
}

impl RunQueue {
    /// For the calling thread.
    pub(super) fn new() -> Self {
        let statistics = File::open("/proc/thread-self/schedstat").ok();
        let mut queue = Self { statistics, delay: 0, sleeps: 0 };
        queue.preempted(0);
        queue
    }

    /// How many of the `lost` nanoseconds since the last call were spent waiting for a core.
    pub(super) fn preempted(&mut self, lost: u64) -> u64 {
        let (delay, sleeps) = (self.read_delay().unwrap_or(self.delay), sleeps());
        let queued = delay.saturating_sub(mem::replace(&mut self.delay, delay));
        // The queue's figure misses what a hypervisor or a CPU quota takes.
        let has_slept = mem::replace(&mut self.sleeps, sleeps) != sleeps;
        if has_slept { queued.min(lost) } else { lost }
    }

    fn read_delay(&self) -> Option<u64> {
        let mut text = [0; 64];
        let length = self.statistics.as_ref()?.read_at(&mut text, 0).ok()?;
        str::from_utf8(&text[..length]).ok()?.split(' ').nth(1)?.parse().ok()
    }
}

fn sleeps() -> u64 {
    /// The kernel's value, which `libc` lacks for Android.
    const RUSAGE_THREAD: libc::c_int = 1;
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { mem::zeroed() };
    // SAFETY: `usage` outlives the call.
    unsafe { libc::getrusage(RUSAGE_THREAD, &mut usage) };
    usage.ru_nvcsw as u64
}

/// Stops Btrfs from needing new room whenever a page of this empty file is written again.
pub(super) fn overwrite_in_place(file: &File) {
    const FS_NOCOW_FL: libc::c_int = 0x0080_0000;
    let mut flags: libc::c_int = 0;
    // SAFETY: the call writes one `int`, which outlives it.
    if unsafe { libc::ioctl(file.as_raw_fd(), libc::FS_IOC_GETFLAGS, &mut flags) } == 0 {
        // SAFETY: the call reads one `int`. File systems that need no such flag refuse it.
        unsafe { libc::ioctl(file.as_raw_fd(), libc::FS_IOC_SETFLAGS, &(flags | FS_NOCOW_FL)) };
    }
}
