//! Finds who kept a thread waiting for a handle or a lock.

use tactus_profiler::trace::{Kind, Role, Urgency};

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

/// Who an idle span waited for and until when, unless that was frame work or nobody.
pub(crate) fn outsider_of(timeline: &Timeline, idle: At) -> Option<(Outsider, u64)> {
    let span = &timeline[idle];
    let (outsider, until) = match span.kind {
        Kind::Wait => match waker(timeline, idle) {
            Waker::Outsider(outsider, at) => (outsider, at),
            Waker::Peer(..) => return None,
        },
        Kind::LockWait => {
            let hold = timeline.last_hold(span.detail, span.time)?;
            (holder(timeline, idle, hold)?, hold.record.end)
        }
        _ => return None,
    };
    Some((outsider, until.clamp(span.time.start, span.time.end)))
}

pub(crate) fn waker(timeline: &Timeline, wait: At) -> Waker {
    let (id, time) = (timeline[wait].detail, timeline[wait].time);
    let just_before = Time::new(time.start.saturating_sub(EARLY_WAKE), time.start);
    // A wait that timed out has no waker, but what it is named after may have been running.
    let timed_out = || Some((producer(timeline, wait, |_| true)?, time.end));
    let woken = timeline.ready(id, time).or_else(timed_out);
    match woken.or_else(|| timeline.ready(id, just_before)) {
        None => {
            let woken = time.start + timeline.lanes[wait.lane].own_time(time);
            Waker::Outsider(Outsider::Unknown, woken)
        }
        Some((lane, at)) => match outsider(timeline, wait, lane, at) {
            Some(outsider) => Waker::Outsider(outsider, at),
            None => Waker::Peer(lane, at),
        },
    }
}

/// What `lane` was doing for `wait` until `at`, unless that was frame work.
pub(crate) fn outsider(timeline: &Timeline, wait: At, lane: usize, at: u64) -> Option<Outsider> {
    if timeline.lanes[lane].role >= Role::Device {
        // A helper's result is handed over by a thread of the game.
        let lane = producer(timeline, wait, |role| role == Role::Helper).unwrap_or(lane);
        return Some(device(timeline, lane, timeline[wait].time));
    }
    let job = timeline.job_at(lane, at)?;
    let is_lower = timeline[job].urgency == Urgency::Background || timeline.is_in_background(job);
    is_lower.then_some(Outsider::LowTier(job))
}

fn producer(timeline: &Timeline, wait: At, wanted: impl Fn(Role) -> bool) -> Option<usize> {
    let mut others = (0..timeline.lanes.len()).filter(|&lane| lane != wait.lane);
    others.find(|&lane| wanted(timeline.lanes[lane].role) && works_on(timeline, lane, wait))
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

/// `None` if the holder is frame work, as urgent as the thread that waits.
pub(crate) fn holder(timeline: &Timeline, wait: At, hold: Hold) -> Option<Outsider> {
    if timeline.lanes[hold.lane].role >= Role::Device {
        return Some(device(timeline, hold.lane, hold.time()));
    }
    let is_lower = (Urgency::Background..timeline[wait].urgency).contains(&hold.record.urgency);
    let job = timeline.job_at(hold.lane, hold.record.end)?;
    (is_lower || timeline.background_task(job).is_some()).then_some(Outsider::LowTier(job))
}

fn device(timeline: &Timeline, lane: usize, time: Time) -> Outsider {
    let slices = timeline.lanes[lane].slices_during(time).iter();
    let spans = slices.map(|slice| (At { lane, span: slice.span }, slice.time.within(time).len()));
    let working = spans.filter(|&(at, _)| !timeline[at].kind.is_idle());
    let calls = working.map(|(at, nanos)| (timeline.job_of(at), nanos));
    Outsider::Device { lane, call: ranked(calls).first().map(|call| call.0) }
}
