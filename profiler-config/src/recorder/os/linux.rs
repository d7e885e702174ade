//! Linux and Android.
#![allow(unsafe_code)]

use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;

fn clock(id: libc::clockid_t) -> Option<u64> {
    // SAFETY: `timespec` holds only integers, for which zero is valid.
    let mut time: libc::timespec = unsafe { std::mem::zeroed() };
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
        let queued = delay.saturating_sub(std::mem::replace(&mut self.delay, delay));
        // The queue's figure misses what a hypervisor or a CPU quota takes.
        let has_slept = std::mem::replace(&mut self.sleeps, sleeps) != sleeps;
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
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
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
