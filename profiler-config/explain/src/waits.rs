//! Finds who kept a thread waiting for a handle or a lock.

use tactus_profiler::trace::{Role, Urgency};

use crate::ranked;
use crate::timeline::{At, Hold, Time, Timeline};

/// Work that the frame should never wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outsider {
    /// A job of a lower tier.
    LowTier(At),
    /// A device or a helper process, and the call that it spent most of the wait on.
    Device { lane: usize, call: Option<At> },
    /// Something that the trace does not cover.
    Unknown,
}

/// Who ended a wait for a handle, and when.
pub(crate) enum Waker {
    Outsider(Outsider, u64),
    /// Frame work on this lane.
    Peer(usize, u64),
}

pub(crate) fn waker(timeline: &Timeline, wait: At) -> Waker {
    let time = timeline[wait].time;
    let producer = |wanted: &dyn Fn(Role) -> bool| {
        let mut others = (0..timeline.lanes.len()).filter(|&lane| lane != wait.lane);
        others.find(|&lane| wanted(timeline.lanes[lane].role) && works_on(timeline, lane, wait))
    };
    // A wait that timed out has no waker, but what it is named after may have been running.
    let woken = timeline.ready(timeline[wait].detail, time);
    let Some((lane, at)) = woken.or_else(|| Some((producer(&|_| true)?, time.end))) else {
        // A wake-up that comes just before the wait leaves nothing to wait for.
        let just_before = Time::new(time.start.saturating_sub(EARLY_WAKE), time.start);
        return match timeline.ready(timeline[wait].detail, just_before) {
            Some((lane, _)) => Waker::Peer(lane, time.start),
            None => Waker::Outsider(Outsider::Unknown, time.end),
        };
    };
    if timeline.lanes[lane].role >= Role::Device {
        // A helper's result is handed over by a thread of the game.
        let lane = producer(&|role| role == Role::Helper).unwrap_or(lane);
        return Waker::Outsider(device(timeline, lane, time), at);
    }
    match timeline.job_at(lane, at).filter(|&job| timeline[job].urgency == Urgency::Background) {
        Some(job) => Waker::Outsider(Outsider::LowTier(job), at),
        None => Waker::Peer(lane, at),
    }
}

/// In nanoseconds. A thread can be preempted for this long between asking for a wake-up and waiting.
const EARLY_WAKE: u64 = 50_000_000;

/// Whether `lane` ran a job with the name of what `wait` waits for, meanwhile.
fn works_on(timeline: &Timeline, lane: usize, wait: At) -> bool {
    timeline.lanes[lane].slices_during(timeline[wait].time).iter().any(|slice| {
        let job = timeline.job_of(At { lane, span: slice.span });
        !timeline[job].kind.is_idle() && timeline.site(job).name == timeline.site(wait).name
    })
}

/// `None` if the holder is as urgent as the thread that waits.
pub(crate) fn holder(timeline: &Timeline, wait: At, hold: Hold) -> Option<Outsider> {
    if timeline.lanes[hold.lane].role >= Role::Device {
        return Some(device(timeline, hold.lane, hold.time()));
    }
    let is_lower = (Urgency::Background..timeline[wait].urgency).contains(&hold.record.urgency);
    timeline.job_at(hold.lane, hold.record.end).filter(|_| is_lower).map(Outsider::LowTier)
}

fn device(timeline: &Timeline, lane: usize, time: Time) -> Outsider {
    let calls = timeline.lanes[lane].slices_during(time).iter().map(|slice| {
        (timeline.job_of(At { lane, span: slice.span }), slice.time.within(time).len())
    });
    Outsider::Device { lane, call: ranked(calls).first().map(|call| call.0) }
}
