//! Divides a late frame's critical path among the possible causes, and picks one.

use std::collections::{BTreeMap, BTreeSet};

use tactus_profiler::trace::{Kind, Urgency};

use crate::path::{Doing, Leg};
use crate::ranked;
use crate::replay::Dag;
use crate::timeline::{At, Hold, Site, Time, Timeline};
use crate::waits::Outsider;

/// A lock that work which could run side by side takes this often is a queue, even on one thread.
const MANY_HOLDS: usize = 16;
/// A wait that is enough to explain the overrun is the cause if it takes this part of the budget.
const NOTABLE_WAIT: f64 = 0.2;
/// A job is the cause if it has this part of the path's work,
const DOMINANT_JOB: f64 = 0.6;
/// or if it explains the overrun, and is this many times as long as any other.
const OUTSTANDING_JOB: f64 = 2.5;

/// What is to blame, with the nanoseconds that it cost.
pub(crate) struct Verdict<'a> {
    pub(crate) fault: Fault<'a>,
    pub(crate) nanos: u64,
    /// The part of the path on which frame threads had no core.
    pub(crate) preempted: u64,
}

#[derive(Clone, Copy)]
pub(crate) enum Fault<'a> {
    /// The thread that lost most.
    Preempted {
        lane: usize,
    },
    /// The kind and label of the wait, and who it was for.
    Wait(Kind, &'a Site, Outsider),
    Convoy {
        lock: u64,
        site: &'a Site,
    },
    LongJob(At),
    /// The chain's number of jobs, and the label that took longest.
    Chain {
        links: usize,
        longest: &'a Site,
    },
}

/// Amounts of the path, in nanoseconds.
#[derive(Default)]
struct Bill<'a> {
    preempted: Vec<(usize, u64)>,
    waits: Vec<(Fault<'a>, u64)>,
    work: Vec<(At, u64)>,
}

pub(crate) fn judge<'a>(
    timeline: &'a Timeline,
    frame: At,
    path: &[Leg],
    budget: u64,
) -> Verdict<'a> {
    let time = timeline[frame].time;
    let bill = Bill::new(timeline, time, path);
    let preempted: u64 = bill.preempted.iter().map(|part| part.1).sum();
    let verdict = |(fault, nanos)| Verdict { fault, nanos, preempted };
    let preemption = |lost: Vec<_>| {
        let (lane, total) =
            (lost.first().map_or(frame.lane, |it: &(_, _)| it.0), lost.iter().map(|it| it.1));
        verdict((Fault::Preempted { lane }, total.sum()))
    };
    let overrun = (time.len() - preempted).saturating_sub(budget);
    if overrun == 0 {
        return preemption(ranked(bill.preempted));
    }

    let work: u64 = bill.work.iter().map(|part| part.1).sum();
    let is_cause = |&(_, nanos): &(_, u64)| {
        nanos >= work || (nanos >= overrun && nanos as f64 >= NOTABLE_WAIT * budget as f64)
    };
    if let Some(wait) = worst_wait(timeline, &bill.waits).filter(is_cause) {
        return verdict(wait);
    }
    // A worker that never got its core is not on the path: the others did its part.
    let lanes = timeline.lanes.iter().enumerate().filter(|lane| lane.1.role.is_frame_thread());
    let lost = ranked(lanes.map(|(index, lane)| (index, lane.preempted.total(time))));
    let would_fit =
        || Dag::new(timeline, frame, false).time_on(timeline.frame_threads().count()) <= budget;
    if lost.iter().map(|part| part.1).sum::<u64>() >= overrun && would_fit() {
        return preemption(lost);
    }
    verdict(worst_work(timeline, frame, &bill.work, overrun, budget))
}

impl<'a> Bill<'a> {
    fn new(timeline: &'a Timeline, frame: Time, path: &[Leg]) -> Self {
        let (mut bill, queued) = (Self::default(), queued_holds(timeline, frame));
        let convoy = |lock, site| Fault::Convoy { lock, site };
        for &Leg { time, lane, doing } in path {
            let own = timeline.lanes[lane].own_time(time);
            match doing {
                // Low priority, and a device's slowness, are the very reasons not to wait for them.
                Doing::WaitFor(wait, outsider) => {
                    let fault = Fault::Wait(timeline[wait].kind, timeline.site(wait), outsider);
                    bill.waits.push((fault, time.len()));
                    continue;
                }
                Doing::Handover => {}
                Doing::Queue(wait) => {
                    bill.waits.push((convoy(timeline[wait].detail, timeline.site(wait)), own));
                }
                Doing::Work(at) => {
                    let mut free = own;
                    let holds = queued.range((lane, time.start + 1)..).map(|hold| hold.1);
                    for hold in holds.take_while(|it| it.lane == lane && it.time().overlaps(time)) {
                        let held =
                            timeline.lanes[lane].own_time(hold.time().within(time)).min(free);
                        let site = timeline.lanes[lane].site(hold.record.site);
                        bill.waits.push((convoy(hold.record.detail, site), held));
                        free -= held;
                    }
                    bill.work.push((at, free));
                }
            }
            bill.preempted.push((lane, time.len() - own));
        }
        bill
    }
}

/// The holds that other frame work stood behind, or would have on more cores. By lane and end.
fn queued_holds(timeline: &Timeline, frame: Time) -> BTreeMap<(usize, u64), Hold> {
    let lanes = 0..timeline.lanes.len();
    let mut by_lock = BTreeMap::<_, Vec<_>>::new();
    for hold in lanes.clone().flat_map(|lane| timeline.holds_on(lane, frame)) {
        by_lock.entry(hold.record.detail).or_default().push(hold);
    }
    let mut queued = BTreeMap::new();
    for (lock, holds) in by_lock {
        let span_of = |hold: &Hold| {
            let slice = timeline.lanes[hold.lane].slice_before(hold.record.end)?;
            Some(At { lane: hold.lane, span: slice.span })
        };
        let in_loop = |&at: &At| timeline.callers(at).any(|it| is_divided(timeline[it].kind));
        let spans = || holds.iter().filter_map(span_of);
        let jobs: BTreeSet<_> = spans().map(|at| timeline.job_of(at)).collect();
        let is_popular = jobs.len().max(spans().filter(in_loop).count()) >= MANY_HOLDS;
        let is_awaited = |hold: &Hold| {
            timeline.lanes.iter().any(|lane| {
                lane.slices_during(hold.time()).iter().map(|it| &lane.spans[it.span]).any(|it| {
                    it.kind == Kind::LockWait && it.detail == lock && it.urgency >= Urgency::Normal
                })
            })
        };
        let wanted = holds.iter().filter(|hold| is_popular || is_awaited(hold));
        queued.extend(wanted.map(|&hold| ((hold.lane, hold.record.end), hold)));
    }
    queued
}

/// Whether the work inside is cut up among threads.
pub(crate) fn is_divided(kind: Kind) -> bool {
    matches!(kind, Kind::Loop | Kind::Scope)
}

/// Many short waits for one device, or for jobs of one name, count together.
fn worst_wait<'a>(timeline: &'a Timeline, waits: &[(Fault<'a>, u64)]) -> Option<(Fault<'a>, u64)> {
    let party = |fault| match fault {
        Fault::Wait(_, _, Outsider::LowTier(job)) => (0, Some(timeline.site(job)), 0),
        Fault::Wait(_, _, Outsider::Device { lane, .. }) => (1, None, lane as u64),
        Fault::Wait(_, site, Outsider::Unknown) => (2, Some(site), 0),
        Fault::Convoy { site, .. } => (3, Some(site), 0),
        _ => (4, None, 0),
    };
    let (worst, nanos) =
        *ranked(waits.iter().map(|&(fault, nanos)| (party(fault), nanos))).first()?;
    let longest = waits.iter().filter(|wait| party(wait.0) == worst).max_by_key(|wait| wait.1)?;
    Some((longest.0, nanos))
}

fn worst_work<'a>(
    timeline: &'a Timeline,
    frame: At,
    work: &[(At, u64)],
    overrun: u64,
    budget: u64,
) -> (Fault<'a>, u64) {
    // The jobs of one name in one scope run side by side, so they are one link of a chain.
    let mut firsts = BTreeMap::new();
    let mut link = |at| {
        let job = timeline.job_of(at);
        let scope = timeline.callers(job).nth(1).filter(|_| timeline[job].kind == Kind::Job);
        let scope = scope.map(|it| timeline.fork_of(it).unwrap_or(it));
        let scope = scope.filter(|&it| is_divided(timeline[it].kind));
        *firsts.entry((scope.unwrap_or(job), timeline.site(job))).or_insert(job)
    };
    let links = ranked(work.iter().map(|&(at, nanos)| (link(at), nanos)));
    let total: u64 = links.iter().map(|link| link.1).sum();
    let (job, longest) = links.first().copied().unwrap_or((frame, 0));
    let second = links.get(1).map_or(0, |link| link.1);
    let stands_out = longest >= overrun && longest as f64 >= OUTSTANDING_JOB * second as f64;
    if longest > budget || longest as f64 >= DOMINANT_JOB * total as f64 || stands_out {
        return (Fault::LongJob(job), longest);
    }
    let by_label = ranked(links.iter().map(|&(job, nanos)| (timeline.site(job), nanos)));
    let links = links.iter().filter(|link| link.1 >= longest / 10).count();
    (Fault::Chain { links, longest: by_label[0].0 }, total)
}
