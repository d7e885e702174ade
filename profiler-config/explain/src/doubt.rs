//! Says when the evidence for a verdict falls short, whatever its cause.

use crate::Cause;
use crate::timeline::{At, Timeline};
use crate::verdict::Verdict;

/// A runner-up that cost this part of what the cause did could as well be the cause.
const CLOSE_SECOND: f64 = 0.8;
/// Preemption also leaves caches cold, which can cost this part of the budget.
const COLD_CACHES: f64 = 0.05;

pub(crate) fn doubt(
    timeline: &Timeline,
    frame: At,
    verdict: &Verdict,
    cause: Cause,
    budget: u64,
) -> Option<&'static str> {
    let Verdict { nanos, runner_up, ref bill, overrun, .. } = *verdict;
    let is_own = !matches!(cause, Cause::Preempted | Cause::Stopped);
    let is_wait = matches!(cause, Cause::Inversion | Cause::DeviceWait);
    let is_close = |other: u64| other as f64 >= CLOSE_SECOND * nanos as f64 && other > budget / 2;
    let barely_late = (overrun as f64) < COLD_CACHES * budget as f64;
    let own_time = timeline.since_due(frame).len().saturating_sub(bill.preempted_total());
    if runner_up.is_some_and(|other| is_close(other.1)) {
        Some("Two causes cost about as much as each other.")
    } else if is_own && is_close(bill.unexplained) && bill.unexplained > own_time / 3 {
        Some("For much of the frame, the trace does not show what its threads waited for.")
    } else if is_own && barely_late && bill.preempted_total() > overrun {
        Some("Without preemption the frame would have all but fitted.")
    } else if is_own && !is_wait && !timeline.has_cpu_times {
        Some("The trace has no CPU times, so preemption or a stop would look the same.")
    } else {
        None
    }
}
