//! One lane's records, as a tree of spans and lists of the rest.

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
    /// All that is not a span or a stall, in the order in which it ended.
    pub(crate) notes: Vec<Record>,
}

impl Lane {
    /// Spans that are open last until `end`.
    pub(super) fn new(raw: &trace::Lane, end: u64) -> Self {
        let mut lane = Self { name: raw.name.clone(), role: raw.role, ..Self::default() };
        for definition in std::iter::once(None).chain(raw.definitions.iter().map(Some)) {
            lane.define(definition);
        }
        let mut records = raw.records.clone();
        records.sort_by_key(|record| record.end);
        let open = raw.open.iter().map(|&record| (Record { end, ..record }, false));
        let mut spans = Vec::new();
        for (record, has_ended) in records.into_iter().map(|record| (record, true)).chain(open) {
            match record.kind {
                kind if kind.is_span() => spans.push((record, has_ended)),
                Kind::Stall => {
                    // A thread that has slept waits for a core afterwards.
                    let woken = record.end.saturating_sub(record.detail).max(record.start);
                    lane.blocked.push(Time::new(record.start, woken));
                    lane.preempted.push(Time::new(woken, record.end));
                }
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

    /// The part of `time` in which the thread was not preempted.
    pub(crate) fn own_time(&self, time: Time) -> u64 {
        time.len() - self.preempted.total(time)
    }

    /// How long it worked during `time`, without spinning, parking and waiting.
    pub(crate) fn busy(&self, time: Time) -> u64 {
        let working = |slice: &&Slice| !self.spans[slice.span].kind.is_idle();
        self.slices_during(time).iter().filter(working).map(|it| it.time.within(time).len()).sum()
    }
}
