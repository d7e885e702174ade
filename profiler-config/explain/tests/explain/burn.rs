//! Work that is counted in CPU time, so that load changes nothing.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

/// How often a thread's CPU time has leapt. A host may stop a virtual core, and its guest count
/// that as work. Each recording's own are ordered by the end of its threads.
static LEAPS: AtomicUsize = AtomicUsize::new(0);
const LEAP: Duration = Duration::from_millis(1);

pub fn burn(ms: f64) {
    let cpu_time = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap();
    let mut now = cpu_time();
    let until = now + Duration::from_secs_f64(ms / 1e3);
    while now < until {
        let before = std::mem::replace(&mut now, cpu_time());
        if now - before > LEAP {
            LEAPS.fetch_add(1, Relaxed);
        }
    }
}

/// As [`burn`], in a zone called `name`.
#[track_caller]
pub fn burn_in(name: &'static str, ms: f64) {
    let _zone = tactus_profiler::zone(name);
    burn(ms);
}

/// Runs `program` again if a leap has made its work longer than it was written to be.
pub fn without_leaps<T>(program: impl Fn() -> T) -> T {
    let attempt = |_| {
        let leaps = LEAPS.load(Relaxed);
        Some(program()).filter(|_| LEAPS.load(Relaxed) == leaps)
    };
    (0..100).find_map(attempt).expect("this machine's CPU time keeps leaping")
}
