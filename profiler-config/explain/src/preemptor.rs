//! Finds what had the core of a frame thread that was preempted.
//!
//! The OS does not say. The evidence is the CPU time that the game's other threads and its helpers
//! used meanwhile, and the cores on which its threads were seen.

use std::collections::BTreeSet;

use tactus_profiler::trace::{Kind, Record, Role};

use crate::ranked;
use crate::timeline::{At, Lane, Time, Timeline};

/// In nanoseconds. The CPU time of a thread on another core may be this far out of date.
const TICK: u64 = 4_000_000;
/// In nanoseconds. Work that was seen on the same core is named if it had this much of it, or
/// one part in [`TRIFLE`] of the lost time.
const NOTABLE_IF_SEEN: u64 = 2_000_000;
const TRIFLE: u64 = 10;
/// Work that only may have been there must have had one part in this many.
const PART_IF_UNSEEN: u64 = 3;

#[derive(Clone, Copy)]
pub(crate) enum Preemptor {
    /// A job of the game or of a helper, and about how much CPU time it had.
    Job(At, u64),
    /// Threads of the game that the trace does not cover.
    Unrecorded,
    AnotherProcess,
}

/// With whether the evidence leaves no other answer. `victim` is a lane that lost `lost` in `frame`.
pub(crate) fn preemptor(
    timeline: &Timeline,
    frame: At,
    victim: usize,
    lost: u64,
    cores: u32,
) -> (Preemptor, bool) {
    let (time, own) = (timeline.since_due(frame), &timeline.lanes[victim]);
    let (own_cores, has_run) = (own.cores_during(time), own.cpu_time(time));
    let is_crowded = timeline.frame_threads().count() > cores as usize;
    // A job with no zones inside may have had its time before or after this frame.
    let most =
        others_cpu_time(timeline, frame).map_or(u64::MAX, |it| it + timeline.delay(frame).len());
    let (mut suspects, mut seen) = (Vec::new(), BTreeSet::new());
    for (index, lane) in timeline.lanes.iter().enumerate() {
        if index == victim || (lane.role.is_frame_thread() && !is_crowded) {
            continue;
        }
        let is_counted = !lane.role.is_frame_thread() && lane.role != Role::Helper;
        let (used, its_cores) = (lane.cpu_time(time), lane.cores_during(time));
        let are_known = !own_cores.is_empty() && !its_cores.is_empty();
        let is_seen = cores == 1 || (own_cores.len() == 1 && own_cores == its_cores);
        let never_gave_way = used >= time.len() / 10 * 9 && has_run >= time.len() / 4;
        if !is_seen && (never_gave_way || (are_known && own_cores.is_disjoint(&its_cores))) {
            continue;
        }
        seen.extend(is_seen.then_some(index));
        let jobs = ranked(jobs(timeline, index, time).map(|it| (timeline.site(it.0), it.1)));
        let Some(&(site, _)) = jobs.first() else { continue };
        let job = self::jobs(timeline, index, time).find(|it| timeline.site(it.0) == site);
        let used = jobs.iter().map(|job| job.1).sum::<u64>();
        suspects.extend(job.map(|job| (job.0, if is_counted { used.min(most) } else { used })));
    }

    let notable = |is_seen: bool| {
        if is_seen { NOTABLE_IF_SEEN.min(lost / TRIFLE) } else { lost / PART_IF_UNSEEN }
    };
    let total: u64 = suspects.iter().map(|suspect| suspect.1).sum();
    let unrecorded = unrecorded_cpu_time(timeline, frame, cores);
    // If the game had nearly all of every core, no other process can have taken that much.
    let had_every_core = load(timeline, frame).is_some_and(|used| {
        used.saturating_add(lost / 2) >= timeline[frame].time.len().saturating_mul(cores.into())
    });
    match ranked(suspects).first() {
        Some(&(job, used)) if total >= notable(seen.contains(&job.lane)) && total >= unrecorded => {
            let is_there = seen.contains(&job.lane) || had_every_core;
            (Preemptor::Job(job, used.min(lost)), is_there && total >= lost / 2)
        }
        _ if unrecorded > notable(cores == 1) => (Preemptor::Unrecorded, had_every_core),
        _ => (Preemptor::AnotherProcess, total + unrecorded < lost / TRIFLE),
    }
}

/// About how much CPU time each job on `lane` had during `time`, in pieces.
fn jobs(timeline: &Timeline, lane: usize, time: Time) -> impl Iterator<Item = (At, u64)> {
    let own = &timeline.lanes[lane];
    let working = own.slices_during(time).iter().filter(|it| !own.spans[it.span].kind.is_idle());
    working.map(move |&slice| {
        (timeline.job_of(At { lane, span: slice.span }), own.cpu_time_of(slice, time))
    })
}

/// The CPU time that the whole process used while `frame` was open.
fn load(timeline: &Timeline, frame: At) -> Option<u64> {
    let notes = timeline.lanes[frame.lane].notes_during(timeline[frame].time);
    let is_own =
        |note: &&Record| note.kind == Kind::Load && note.start == timeline[frame].time.start;
    // The bound keeps sums from overflowing.
    notes.iter().rfind(is_own).map(|load| load.detail.min(1 << 56))
}

/// The part of that which was not the frame threads'.
fn others_cpu_time(timeline: &Timeline, frame: At) -> Option<u64> {
    let own = timeline.frame_threads().map(|lane| lane.cpu_time(timeline[frame].time));
    Some(load(timeline, frame)?.saturating_sub(own.sum()))
}

/// The part that no lane accounts for, or zero if that is within the error of measuring it.
pub(crate) fn unrecorded_cpu_time(timeline: &Timeline, frame: At, cores: u32) -> u64 {
    let is_other = |lane: &&Lane| matches!(lane.role, Role::Background | Role::Device);
    let recorded =
        timeline.lanes.iter().filter(is_other).map(|it| it.cpu_time(timeline[frame].time));
    let rest = others_cpu_time(timeline, frame).unwrap_or(0).saturating_sub(recorded.sum());
    if cores == 1 || rest > TICK { rest } else { 0 }
}
