//! Finds jobs that are too small to pay for themselves, or long enough to hitch.

use std::collections::BTreeMap;

use serde::Serialize;
use tactus_profiler::trace::{Kind, Role, Urgency};

use crate::timeline::{At, Site, Timeline};
use crate::{ms, percentile};

/// In nanoseconds. Queueing a job and moving it to another core costs a good part of this.
const TINY: u64 = 1000;
/// Fewer tiny jobs than this in each frame cost nothing that matters.
const MANY_PER_FRAME: usize = 20;

/// All runs of one job.
#[derive(Clone, Debug, Serialize)]
pub struct JobSize {
    /// Its name.
    pub name: String,
    /// The `file:line` that made it.
    pub source: String,
    /// How often it ran. Each poll of a task counts.
    pub runs: usize,
    /// Its median run, without waits and preemption.
    pub median_ms: f64,
    /// Its longest, likewise.
    pub longest_ms: f64,
}

/// The tiny jobs, most frequent first; and those that took half of `budget`, longest first.
pub(crate) fn outliers(timeline: &Timeline, budget: u64) -> [Vec<JobSize>; 2] {
    let mut jobs = BTreeMap::<&Site, Vec<At>>::new();
    let is_job = |kind| matches!(kind, Kind::Job | Kind::Task | Kind::Node);
    for at in timeline.spans(|span| is_job(span.kind) && span.has_ended) {
        if timeline.lanes[at.lane].role <= Role::Background {
            jobs.entry(timeline.site(at)).or_default().push(at);
        }
    }
    let running = |&at: &At| {
        let lane = &timeline.lanes[at.lane];
        let slices = lane.slices_during(timeline[at].time).iter();
        let working = slices.filter(|slice| !lane.spans[slice.span].kind.is_idle());
        working.map(|slice| lane.own_time(slice.time)).sum::<u64>()
    };
    let (mut tiny, mut long) = (Vec::new(), Vec::new());
    for (site, runs) in jobs {
        let times: Vec<_> = runs.iter().map(running).collect();
        let [median, longest] =
            [50, 100].map(|at| percentile(times.iter().copied(), at).unwrap_or(0));
        let size = JobSize {
            name: site.name.clone(),
            source: site.source.clone(),
            runs: runs.len(),
            median_ms: ms(median),
            longest_ms: ms(longest),
        };
        // A graph fuses its own tiny nodes, and background work may be as long as it likes.
        let is_many = runs.len() >= MANY_PER_FRAME * timeline.frames.len().max(1);
        let hitches = |(&at, &time): (&At, &u64)| {
            timeline[at].urgency >= Urgency::Normal
                && time > budget / 2
                && !timeline.is_in_background(at)
        };
        if median < TINY && is_many && timeline[runs[0]].kind != Kind::Node {
            tiny.push(size.clone());
        }
        long.extend(runs.iter().zip(&times).any(hitches).then_some(size));
    }
    tiny.sort_by_key(|job| std::cmp::Reverse(job.runs));
    long.sort_by(|a, b| b.longest_ms.total_cmp(&a.longest_ms));
    [tiny, long]
}
