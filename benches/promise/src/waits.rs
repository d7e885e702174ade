//! What the kernel knows of the calling thread's time.
//!
//! Reading a thread's CPU clock lets the kernel end its time slice early. So frames and background
//! jobs that compute never read it, and other jobs read it only a few times.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use tactus_bench_common::time;

/// The CPU time that this thread spends in `body`.
pub fn cpu_time(body: impl FnOnce()) -> Duration {
    let before = cpu_clock();
    body();
    cpu_clock() - before
}

/// How long this thread is asleep in `body`: neither running nor waiting for a core. It is zero
/// only if the thread never blocks.
pub fn blocked_time(body: impl FnOnce()) -> Duration {
    let (queued_before, blocks_before, mut ran) = (queue_clock(), blocks(), Duration::ZERO);
    let passed = time(|| ran = cpu_time(body));
    if blocks() == blocks_before {
        return Duration::ZERO;
    }
    passed.saturating_sub(ran + (queue_clock() - queued_before)).max(Duration::from_nanos(1))
}

fn cpu_clock() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` outlives the call.
    assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) }, 0);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// How often this thread has blocked.
fn blocks() -> libc::c_long {
    usage(libc::RUSAGE_THREAD).ru_nvcsw
}

pub fn usage(of: libc::c_int) -> libc::rusage {
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: `usage` outlives the call.
    assert_eq!(unsafe { libc::getrusage(of, &mut usage) }, 0);
    usage
}

/// How long this thread has waited for a core.
fn queue_clock() -> Duration {
    thread_local! {
        static FILE: File = File::open("/proc/thread-self/schedstat").expect("Linux has this file");
    }
    let mut text = [0; 64];
    let len = FILE.with(|file| file.read_at(&mut text, 0)).expect("it can be read");
    let field = str::from_utf8(&text[..len]).ok().and_then(|text| text.split(' ').nth(1));
    Duration::from_nanos(field.and_then(|nanos| nanos.parse().ok()).expect("it has three numbers"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sleep_counts_as_blocked_and_work_does_not() {
        assert!(!blocked_time(|| std::thread::sleep(Duration::from_millis(20))).is_zero());
        // A page fault can block.
        assert!((0..10).any(|_| blocked_time(|| tactus_bench_common::compute(100_000)).is_zero()));
    }
}
