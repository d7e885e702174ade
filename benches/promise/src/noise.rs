//! Finds out whether anything but a trial and its neighbours used the cores while it ran.

use std::fs;
use std::time::{Duration, Instant};

use crate::Result;

/// Of one core. The kernel counts idle time in steps of 10 ms, and does some work for a trial.
const MOST_OUTSIDE_USE: f64 = 0.04;

/// The unit of `/proc/stat`.
const TICK: Duration = Duration::from_millis(10);

/// What `body` gives, and whether programs other than the children that it waits for, or a virtual
/// machine's host, took a noticeable part of the cores meanwhile.
pub fn watch<R>(body: impl FnOnce() -> R) -> Result<(R, bool)> {
    let (start, (_, idle_before), children_before) = (Instant::now(), idle()?, children_cpu());
    let result = body();
    let (passed, (cpus, idle)) = (start.elapsed(), idle()?);
    let accounted = idle.saturating_sub(idle_before) + (children_cpu() - children_before);
    let outside = (passed * cpus).saturating_sub(accounted);
    Ok((result, outside > passed.mul_f64(MOST_OUTSIDE_USE).max(TICK * cpus)))
}

/// How many CPUs the machine has, and how long they have been idle in all.
fn idle() -> Result<(u32, Duration)> {
    let stat = fs::read_to_string("/proc/stat")?;
    let cpus = stat.lines().skip(1).filter(|line| line.starts_with("cpu")).count();
    // The first line's fields are `cpu`, user, nice, system, idle, and idle waiting for a disk.
    let ticks = stat.split_whitespace().skip(4).take(2).map(str::parse::<u64>);
    let ticks = ticks.sum::<std::result::Result<u64, _>>()?;
    Ok((cpus as u32, TICK.mul_f64(ticks as f64)))
}

fn children_cpu() -> Duration {
    let usage = crate::waits::usage(libc::RUSAGE_CHILDREN);
    let time = |it: libc::timeval| Duration::new(it.tv_sec as u64, it.tv_usec as u32 * 1_000);
    time(usage.ru_utime) + time(usage.ru_stime)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_outside_a_child_is_a_disturbance() {
        let start = Instant::now();
        let spin = || while start.elapsed() < Duration::from_secs(2) {};
        assert!(watch(spin).unwrap().1);
    }
}
