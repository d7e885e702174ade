//! One lane's records, as a tree of spans and lists of the rest.

use std::collections::BTreeSet;

use tactus_profiler::trace::{self, Definition, Kind, Record, Role, Urgency};

use super::time::{Stretches, Time, during};

/// Spans that nest deeper are left out, which bounds every recursion over them.
const DEEPEST: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Site {
    pub(crate) name: String,
    /// `file:line`
    pub(crate) source: String,
}

pub(crate) struct Span {
    pub(crate) kind: Kind,
    pub(crate) urgency: Urgency,
    pub(crate) site: u32,
    pub(crate) time: Time,
    pub(crate) detail: u64,
    pub(crate) parent: Option<usize>,
    pub(crate) depth: usize,
    /// The index after its last descendant.
    pub(crate) after: usize,
    pub(crate) has_ended: bool,
}

/// A stretch in which one span is the innermost.
#[derive(Clone, Copy)]
pub(crate) struct Slice {
    pub(crate) time: Time,
    pub(crate) span: usize,
}

#[derive(Default)]
pub(crate) struct Lane {
    pub(crate) name: String,
    pub(crate) role: Role,
    /// By a record's number for it. Zero, and the numbers of shapes, have no name.
    pub(crate) sites: Vec<Site>,
    /// Likewise, each sorted by the node that waits.
    pub(crate) edges: Vec<Option<Vec<(u32, u32)>>>,
    /// Parents before their children, and otherwise by time.
    pub(crate) spans: Vec<Span>,
    pub(crate) slices: Vec<Slice>,
    /// Off its core, and wanting one.
    pub(crate) preempted: Stretches,
    /// Asleep in the OS.
    pub(crate) blocked: Stretches,
    /// Stopped with the whole process.
    pub(crate) stopped: Stretches,
    /// Each time that it was found on another core, and that core.
    cores: Vec<(u64, u64)>,
    /// All other records, in the order in which it ended.
    pub(crate) notes: Vec<Record>,
}

impl Lane {
    /// Spans that are open last until `end`.
    pub(super) fn new(raw: &trace::Lane, end: u64, stops: &Stretches) -> Self {
        let mut lane = Self { name: raw.name.clone(), role: raw.role, ..Self::default() };
        for definition in std::iter::once(None).chain(raw.definitions.iter().map(Some)) {
            lane.define(definition);
        }
        let mut records = raw.records.clone();
        records.sort_by_key(|record| record.end);
        let open = raw.open.iter().map(|&record| (Record { end, ..record }, false));
        let (mut spans, mut last_stall) = (Vec::new(), 0);
        for (record, has_ended) in records.into_iter().map(|record| (record, true)).chain(open) {
            match record.kind {
                kind if kind.is_span() => spans.push((record, has_ended)),
                Kind::Stall => {
                    // A thread that has slept waits for a core afterwards.
                    let woken = record.end.saturating_sub(record.detail).max(record.start);
                    let stopped = stops.ending_in(Time::new(last_stall, record.end));
                    let stopped_at = woken.saturating_sub(stopped).max(record.start);
                    last_stall = record.end;
                    lane.blocked.push(Time::new(record.start, stopped_at));
                    lane.stopped.push(Time::new(stopped_at, woken));
                    lane.preempted.push(Time::new(woken, record.end));
                }
                Kind::Core if has_ended => lane.cores.push((record.end, record.detail)),
                _ if has_ended => lane.notes.push(record),
                _ => {}
            }
        }
        spans.sort_by_key(|(record, _)| (record.start, record.depth, record.end));
        lane.nest(spans);
        lane
    }

    fn define(&mut self, definition: Option<&Definition>) {
        let unnamed = || Site { name: "(unnamed)".into(), source: String::new() };
        let (site, edges) = match definition {
            Some(Definition::Site { name, file, line }) => {
                (Site { name: name.clone(), source: format!("{file}:{line}") }, None)
            }
            Some(Definition::Shape { edges, .. }) => {
                let mut edges = edges.clone();
                edges.sort_by_key(|edge| edge.1);
                (unnamed(), Some(edges))
            }
            None => (unnamed(), None),
        };
        self.sites.push(site);
        self.edges.push(edges);
    }

    fn nest(&mut self, spans: Vec<(Record, bool)>) {
        let (mut stack, mut sliced_to) = (Vec::<usize>::new(), 0);
        for (Record { kind, urgency, site, start, end, detail, .. }, has_ended) in spans {
            self.slice(&mut stack, &mut sliced_to, start);
            let (parent, depth) = (stack.last().copied(), stack.len());
            let end = parent.map_or(end, |parent| end.min(self.spans[parent].time.end));
            if depth < DEEPEST {
                let time = Time::new(start, end);
                stack.push(self.spans.len());
                let after = self.spans.len() + 1;
                let span =
                    Span { kind, urgency, site, time, detail, parent, depth, after, has_ended };
                self.spans.push(span);
            }
        }
        self.slice(&mut stack, &mut sliced_to, u64::MAX);
    }

    /// Adds the slices up to `until`, and takes the spans that end by then off the stack.
    fn slice(&mut self, stack: &mut Vec<usize>, sliced_to: &mut u64, until: u64) {
        while let Some(&span) = stack.last() {
            let own = self.spans[span].time;
            let time = Time::new(*sliced_to, until).within(own);
            self.slices.extend((time.len() > 0).then_some(Slice { time, span }));
            *sliced_to = time.end;
            if own.end > until {
                break;
            }
            self.spans[span].after = self.spans.len();
            stack.pop();
        }
    }

    pub(crate) fn site(&self, number: u32) -> &Site {
        self.sites.get(number as usize).unwrap_or(&self.sites[0])
    }

    pub(crate) fn slices_during(&self, time: Time) -> &[Slice] {
        during(&self.slices, time, |slice| slice.time)
    }

    /// The last slice that starts before `time`.
    pub(crate) fn slice_before(&self, time: u64) -> Option<Slice> {
        let after = self.slices.partition_point(|slice| slice.time.start < time);
        self.slices[..after].last().copied()
    }

    /// The notes that end in `time`, its bounds included.
    pub(crate) fn notes_during(&self, time: Time) -> &[Record] {
        let later = &self.notes[self.notes.partition_point(|note| note.end < time.start)..];
        &later[..later.partition_point(|note| note.end <= time.end)]
    }

    /// The part of `time` in which the thread was neither preempted nor stopped.
    pub(crate) fn own_time(&self, time: Time) -> u64 {
        time.len().saturating_sub(self.preempted.total(time) + self.stopped.total(time))
    }

    /// About how much CPU time the part of `slice` in `time` had. The trace does not say when in a
    /// slice its thread was off its core, so that is spread evenly.
    pub(crate) fn cpu_time_of(&self, slice: Slice, time: Time) -> u64 {
        let whole = self.own_time(slice.time).saturating_sub(self.blocked.total(slice.time));
        let part = slice.time.within(time).len() as f64 / slice.time.len() as f64;
        (whole as f64 * part) as u64
    }

    /// About how much CPU time the thread had in its spans during `time`, spinning included.
    pub(crate) fn cpu_time(&self, time: Time) -> u64 {
        let is_awake = |slice: &&Slice| {
            let span = &self.spans[slice.span];
            span.kind != Kind::Park && (span.has_ended || !span.kind.is_idle())
        };
        self.slices_during(time).iter().filter(is_awake).map(|&it| self.cpu_time_of(it, time)).sum()
    }

    /// The part of `time` in which the thread had work to compute, or was waiting for a core.
    pub(crate) fn wanted_core(&self, time: Time) -> u64 {
        let wanted = |slice: &Slice| {
            let time = slice.time.within(time);
            if self.spans[slice.span].kind.is_idle() {
                self.preempted.total(time)
            } else {
                time.len().saturating_sub(self.blocked.total(time) + self.stopped.total(time))
            }
        };
        self.slices_during(time).iter().map(wanted).sum()
    }

    /// The cores on which it was seen last before `time`, during it, and as its span then ended.
    pub(crate) fn cores_during(&self, time: Time) -> BTreeSet<u64> {
        let end = self.slice_before(time.end).map_or(time.end, |it| it.time.end.max(time.end));
        let first = self.cores.partition_point(|seen| seen.0 <= time.start).saturating_sub(1);
        self.cores[first..].iter().take_while(|seen| seen.0 <= end).map(|seen| seen.1).collect()
    }

    /// How long it worked during `time`, without spinning, parking and waiting.
    pub(crate) fn busy(&self, time: Time) -> u64 {
        let working = |slice: &&Slice| !self.spans[slice.span].kind.is_idle();
        self.slices_during(time).iter().filter(working).map(|it| it.time.within(time).len()).sum()
    }
}
