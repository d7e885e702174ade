//! Notices when a thread has been off its core, by comparing its CPU time with the wall clock.
//!
//! CPU time costs a system call, so it is read only at the first event after each interval. A stall
//! longer than the interval thus lies between that event and the one before it.

use super::os::{RunQueue, current_core, thread_cpu_time};

// In nanoseconds.
pub(super) const INTERVAL: u64 = 500_000;
/// The two clocks are not read at the same moment, so less than this is noise.
const SHORTEST_STALL: u64 = 50_000;

pub(super) struct Stalls {
    /// The wall clock and the thread's CPU time at the last look.
    seen: (u64, u64),
    queue: RunQueue,
    core: Option<u64>,
}

/// In nanoseconds.
pub(super) struct Stall {
    pub(super) lost: u64,
    pub(super) preempted: u64,
}

impl Stalls {
    /// For the calling thread, if the OS has a clock for it.
    pub(super) fn new(now: u64) -> Option<Self> {
        Some(Self { seen: (now, thread_cpu_time()?), queue: RunQueue::new(), core: None })
    }

    #[inline]
    pub(super) fn is_due(&self, now: u64) -> bool {
        now >= self.seen.0 + INTERVAL
    }

    /// The thread's core, if it was on another when last asked.
    pub(super) fn new_core(&mut self) -> Option<u64> {
        let core = current_core();
        core.filter(|_| std::mem::replace(&mut self.core, core) != core)
    }

    pub(super) fn look(&mut self, now: u64) -> Option<Stall> {
        let cpu = thread_cpu_time()?;
        let (then, cpu_then) = std::mem::replace(&mut self.seen, (now, cpu));
        let lost = (now - then).saturating_sub(cpu.saturating_sub(cpu_then));
        (lost >= SHORTEST_STALL).then(|| Stall { lost, preempted: self.queue.preempted(lost) })
    }
}
