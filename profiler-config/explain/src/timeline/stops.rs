//! Finds when the whole process was stopped.
//!
//! A trace says only when it went on. It stopped at the earliest when any thread last recorded.

use std::collections::BTreeSet;

use tactus_profiler::trace::{Kind, Role, Trace};

use super::time::{Stretches, Time};

/// In nanoseconds. Other threads may record for this long before the signal's handler has run.
const HANDLER_DELAY: u64 = 10_000_000;

pub(super) fn stops(trace: &Trace) -> Stretches {
    let threads = || trace.lanes.iter().filter(|lane| lane.role != Role::Helper);
    let records = || threads().flat_map(|lane| lane.records.iter().chain(&lane.open));
    let continued = records().filter(|record| record.kind == Kind::Continued);
    let continued: BTreeSet<_> = continued.map(|record| record.start).collect();
    let mut stops = Stretches::default();
    if continued.is_empty() {
        return stops;
    }
    let starts = records().filter(|record| record.kind.is_span()).map(|record| record.start);
    let mut events = Vec::from_iter(starts.chain(records().map(|record| record.end)));
    events.sort_unstable();
    for at in continued {
        let first = events.partition_point(|&event| event < at.saturating_sub(HANDLER_DELAY));
        let near = events[first.saturating_sub(1)..].windows(2).take_while(|pair| pair[0] < at);
        let silences = near.map(|pair| Time::new(pair[0], pair[1].min(at)));
        if let Some(longest) = silences.max_by_key(|silence| silence.len()) {
            stops.push(longest);
        }
    }
    stops
}
