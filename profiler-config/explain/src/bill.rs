//! Divides a critical path among preemption, stops, waits and work.

use std::collections::{BTreeMap, BTreeSet};

use tactus_profiler::trace::names::BETWEEN_FRAMES;
use tactus_profiler::trace::{Kind, Urgency};

use crate::path::{Doing, Leg};
use crate::ranked;
use crate::timeline::{At, Hold, Time, Timeline};
use crate::verdict::Fault;

/// A lock that work which could run side by side takes this often is a queue, even on one thread.
const MANY_HOLDS: usize = 16;
/// In nanoseconds. A timer that is later than this means a stop, and not a busy machine.
const LONGEST_OVERSLEEP: u64 = 100_000_000;

/// Amounts of the path, in nanoseconds.
#[derive(Default)]
pub(crate) struct Bill<'a> {
    /// By lane.
    pub(crate) preempted: Vec<(usize, u64)>,
    pub(crate) waits: Vec<(Fault<'a>, u64)>,
    /// By span.
    pub(crate) work: Vec<(At, u64)>,
    /// The one of `waits` in which the program's own code held up the frame's start.
    pub(crate) between: u64,
    pub(crate) stopped: u64,
    /// The part of `stopped` that only a late timer shows.
    pub(crate) overslept: u64,
    /// The part of `stopped` in which the frame was waiting anyway.
    pub(crate) stopped_in_waits: u64,
    /// Idleness for which no other thread could be found.
    pub(crate) unexplained: u64,
}

impl<'a> Bill<'a> {
    pub(crate) fn new(timeline: &'a Timeline, frame: At, path: &[Leg]) -> Self {
        let (mut bill, queued) = (Self::default(), queued_holds(timeline, timeline[frame].time));
        let convoy = |lock, site| Fault::Convoy { lock, site };
        for &Leg { time, lane, doing } in path {
            let own = timeline.lanes[lane].own_time(time);
            match doing {
                // Low priority, and a device's slowness, are the very reasons not to wait for them.
                Doing::WaitFor(wait, outsider) => {
                    let fault = Fault::Wait(timeline[wait].kind, timeline.site(wait), outsider);
                    let stopped = timeline.stops.total(time);
                    bill.waits.push((fault, time.len() - stopped));
                    bill.stopped += stopped;
                    bill.stopped_in_waits += stopped;
                    continue;
                }
                Doing::Delay => bill.add_delay(timeline, lane, time),
                Doing::Handover => bill.unexplained += own,
                Doing::Queue(wait) => {
                    bill.waits.push((convoy(timeline[wait].detail, timeline.site(wait)), own));
                }
                Doing::Work(at) if let Some(task) = timeline.background_task(at) => {
                    bill.waits.push((Fault::Overdue(task), own));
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
            let preempted = timeline.lanes[lane].preempted.total(time);
            bill.preempted.push((lane, preempted));
            bill.stopped += time.len() - own - preempted;
        }
        bill
    }

    pub(crate) fn preempted_total(&self) -> u64 {
        self.preempted.iter().map(|part| part.1).sum()
    }

    /// Adds the thread's own time between a frame's being due and its start.
    fn add_delay(&mut self, timeline: &Timeline, lane: usize, time: Time) {
        let (own, mut overslept, mut spans) = (&timeline.lanes[lane], 0, Vec::new());
        for slice in own.slices_during(time) {
            let (at, nanos) =
                (At { lane, span: slice.span }, own.own_time(slice.time.within(time)));
            if timeline[at].kind == Kind::Park && timeline.site(at).name == BETWEEN_FRAMES {
                overslept += nanos;
            } else {
                let job = timeline.job_of(at);
                // A zone around the whole loop says nothing of what held it up.
                let is_around_frame = |it: At| timeline[it].time.end > time.end;
                let span = timeline.stack(at).take_while(|&it| !is_around_frame(it)).last();
                let span = if is_around_frame(job) { span } else { Some(job) };
                spans.extend(span.map(|span| (span, nanos)));
            }
        }
        if overslept > LONGEST_OVERSLEEP {
            (self.stopped, self.overslept) = (self.stopped + overslept, overslept);
        } else {
            self.preempted.push((lane, overslept));
        }
        self.between = own.own_time(time).saturating_sub(overslept);
        let labels = ranked(spans.iter().map(|&(span, nanos)| (timeline.site(span), nanos)));
        let label = labels.first().filter(|label| label.1 > self.between / 3).map(|label| label.0);
        let span = spans.iter().map(|it| it.0).find(|&span| Some(timeline.site(span)) == label);
        self.waits.push((Fault::Between(span), self.between));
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
