//! A trace, indexed for the questions that the analysis asks.

mod dues;
mod lane;
mod stops;
mod time;

use std::collections::{BTreeMap, BTreeSet, HashMap};

pub(crate) use lane::{Lane, Site, Span};
use tactus_profiler::trace::{Kind, Record, Role, Trace};
use time::Stretches;
pub(crate) use time::Time;

/// Names a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct At {
    pub(crate) lane: usize,
    pub(crate) span: usize,
}

/// A time for which a thread had a lock.
#[derive(Clone, Copy)]
pub(crate) struct Hold {
    pub(crate) lane: usize,
    pub(crate) record: Record,
}

impl Hold {
    pub(crate) fn time(self) -> Time {
        Time::new(self.record.start, self.record.end)
    }
}

pub(crate) struct Timeline {
    /// By role, and then by name.
    pub(crate) lanes: Vec<Lane>,
    /// Those of which every frame thread still has all records, in order.
    pub(crate) frames: Vec<At>,
    /// From the first record to the last.
    pub(crate) time: Time,
    pub(crate) has_dropped_frames: bool,
    /// Whether the OS said when threads were off their cores.
    pub(crate) has_cpu_times: bool,
    /// The longest that the whole process can have been stopped, each time that it was.
    pub(crate) stops: Stretches,
    /// By frame.
    dues: HashMap<At, dues::Due>,
    /// By fork, in the order of lane and then time.
    shares: HashMap<At, Vec<At>>,
    /// By share.
    forks: HashMap<At, At>,
    /// The graph, lane and end of each node of the graphs that were shared.
    node_ends: BTreeSet<(At, usize, u64)>,
    /// By id and time: the lane.
    readies: BTreeMap<(u64, u64), usize>,
    /// By lock and start: of the holds that had started by then, the one that ends last.
    holds: BTreeMap<(u64, u64), Hold>,
}

impl std::ops::Index<At> for Timeline {
    type Output = Span;

    fn index(&self, at: At) -> &Span {
        &self.lanes[at.lane].spans[at.span]
    }
}

impl Timeline {
    pub(crate) fn new(trace: &Trace, budget: u64) -> Self {
        let records = || trace.lanes.iter().flat_map(|lane| lane.records.iter().chain(&lane.open));
        let (start, end) = (records().map(|it| it.start).min(), records().map(|it| it.end).max());
        let time = Time::new(start.unwrap_or(0), end.unwrap_or(0));
        let stops = stops::stops(trace);
        let has_cpu_times = records().any(|it| matches!(it.kind, Kind::Stall | Kind::Load));
        let mut lanes: Vec<_> =
            trace.lanes.iter().map(|lane| Lane::new(lane, time.end, &stops)).collect();
        // A thread that only started the recorder, such as a game's main thread, is no frame thread.
        let has_frames = |lane: &Lane| lane.spans.iter().any(|span| span.kind == Kind::Frame);
        if lanes.iter().any(has_frames) {
            let is_bystander =
                |lane: &&mut Lane| lane.role == Role::Coordinator && !has_frames(lane);
            lanes.iter_mut().filter(is_bystander).for_each(|lane| lane.role = Role::Device);
        }
        // Shorter names first, so that `worker-10` follows `worker-9`.
        lanes.sort_by_cached_key(|lane| (lane.role, lane.name.len(), lane.name.clone()));
        let cut = trace.lanes.iter().filter(|lane| lane.role.is_frame_thread() && lane.dropped > 0);
        let whole_from = cut.filter_map(|lane| Some(lane.records.first()?.end)).max();

        let (frames, dues, shares, forks, node_ends, readies, holds) = Default::default();
        let has_dropped_frames = whole_from.is_some();
        let mut timeline = Self {
            lanes,
            frames,
            time,
            has_dropped_frames,
            has_cpu_times,
            stops,
            dues,
            shares,
            forks,
            node_ends,
            readies,
            holds,
        };
        let is_whole = |span: &Span| span.has_ended && span.time.start >= whole_from.unwrap_or(0);
        let mut frames: Vec<_> =
            timeline.spans(|span| span.kind == Kind::Frame && is_whole(span)).collect();
        frames.sort_by_key(|&frame| timeline[frame].time.start);
        timeline.frames = frames;
        timeline.match_shares();
        timeline.node_ends = timeline.shared_nodes().collect();
        timeline.index_notes();
        timeline.set_budget(budget);
        timeline
    }

    fn match_shares(&mut self) {
        let key = |span: &Span| (span.detail as u32, span.time.start);
        let forks: BTreeMap<_, _> =
            self.spans(|span| span.kind.is_fork()).map(|at| (key(&self[at]), at)).collect();
        let shares: Vec<_> = self.spans(|span| span.kind == Kind::Share).collect();
        for share in shares {
            let (id, start) = key(&self[share]);
            let latest = forks.range((id, 0)..=(id, start)).next_back().map(|fork| *fork.1);
            if let Some(fork) = latest.filter(|&fork| self[fork].time.end > start) {
                self.shares.entry(fork).or_default().push(share);
                self.forks.insert(share, fork);
            }
        }
    }

    fn shared_nodes(&self) -> impl Iterator<Item = (At, usize, u64)> {
        let graphs = self.shares.keys().copied().filter(|&fork| self[fork].kind == Kind::Graph);
        graphs.flat_map(move |graph| {
            let nodes = self.parts_of(graph).flat_map(|part| self.children(part));
            let nodes = nodes.filter(|&at| self[at].kind == Kind::Node);
            nodes.map(move |at| (graph, at.lane, self[at].time.end))
        })
    }

    fn index_notes(&mut self) {
        for (lane, notes) in self.lanes.iter().map(|lane| &lane.notes).enumerate() {
            for &record in notes {
                let key = (record.detail, record.start);
                match record.kind {
                    Kind::Ready => _ = self.readies.insert(key, lane),
                    Kind::Hold | Kind::SharedHold => {
                        _ = self.holds.insert(key, Hold { lane, record })
                    }
                    _ => {}
                }
            }
        }
        let mut longest = None::<Hold>;
        for hold in self.holds.values_mut() {
            let Record { detail, end, .. } = hold.record;
            let outlasts = |other: &Hold| other.record.detail == detail && other.record.end > end;
            *hold = *longest.insert(longest.filter(outlasts).unwrap_or(*hold));
        }
    }

    pub(crate) fn spans(&self, wanted: impl Fn(&Span) -> bool) -> impl Iterator<Item = At> {
        let of_lane =
            |(lane, own): (_, &Lane)| (0..own.spans.len()).map(move |span| At { lane, span });
        self.lanes.iter().enumerate().flat_map(of_lane).filter(move |&at| wanted(&self[at]))
    }

    pub(crate) fn site(&self, at: At) -> &Site {
        self.lanes[at.lane].site(self[at].site)
    }

    /// What timelines call it.
    pub(crate) fn title(&self, at: At) -> String {
        format!("{}{}", self[at].kind.prefix(), self.site(at).name)
    }

    pub(crate) fn children(&self, at: At) -> impl Iterator<Item = At> {
        let (spans, after) = (&self.lanes[at.lane].spans, self[at].after);
        let inside = move |span: usize| (span < after).then_some(span);
        std::iter::successors(inside(at.span + 1), move |&span| inside(spans[span].after))
            .map(move |span| At { span, ..at })
    }

    /// The span and those around it on its lane, innermost first.
    pub(crate) fn stack(&self, at: At) -> impl Iterator<Item = At> {
        std::iter::successors(Some(at), |&at| Some(At { span: self[at].parent?, ..at }))
    }

    /// As [`stack`](Self::stack), going on from a share to the fork that it helps.
    pub(crate) fn callers(&self, at: At) -> impl Iterator<Item = At> {
        let caller = |&at: &At| self.fork_of(at).or_else(|| self.stack(at).nth(1));
        // Bounded, as records from a file could form a ring.
        std::iter::successors(Some(at), caller).take(256)
    }

    /// The job that a span is part of, or else the outermost zone, or else the span itself.
    pub(crate) fn job_of(&self, at: At) -> At {
        let of_kind = |kinds: &'static [Kind]| {
            self.callers(at).filter(move |&caller| kinds.contains(&self[caller].kind))
        };
        let job = of_kind(&[Kind::Job, Kind::Task, Kind::Node]).next();
        job.or_else(|| of_kind(&[Kind::Zone]).last())
            .or_else(|| of_kind(&[Kind::Loop, Kind::Render, Kind::Step, Kind::Frame]).next())
            .unwrap_or(at)
    }

    /// The job that `lane` was in at `time`, or that it had just left.
    pub(crate) fn job_at(&self, lane: usize, time: u64) -> Option<At> {
        Some(self.job_of(At { lane, span: self.lanes[lane].slice_before(time)?.span }))
    }

    /// The task that a span is part of, if that was made for the Background tier.
    pub(crate) fn background_task(&self, at: At) -> Option<At> {
        self.callers(at).find(|&it| self[it].kind == Kind::Task && self[it].detail % 2 == 1)
    }

    /// Whether a span is such a task's work, away from the frame threads. However far it was raised,
    /// it is then no part of a frame.
    pub(crate) fn is_in_background(&self, at: At) -> bool {
        !self.lanes[at.lane].role.is_frame_thread() && self.background_task(at).is_some()
    }

    fn shares_of(&self, fork: At) -> &[At] {
        self.shares.get(&fork).map_or(&[], Vec::as_slice)
    }

    /// A fork, and other threads' shares of it.
    pub(crate) fn parts_of(&self, fork: At) -> impl Iterator<Item = At> {
        std::iter::once(fork).chain(self.shares_of(fork).iter().copied())
    }

    /// The last share of `fork` that `lane` began before `time`.
    pub(crate) fn last_share(&self, fork: At, lane: usize, time: u64) -> Option<At> {
        let shares = self.shares_of(fork);
        let after = shares.partition_point(|&it| (it.lane, self[it].time.start) < (lane, time));
        shares[..after].last().copied().filter(|share| share.lane == lane)
    }

    /// When `lane` had last ended a node of `graph`, by `time`, if that graph was shared.
    pub(crate) fn last_node_end(&self, graph: At, lane: usize, time: u64) -> Option<u64> {
        Some(self.node_ends.range((graph, lane, 0)..=(graph, lane, time)).next_back()?.2)
    }

    pub(crate) fn fork_of(&self, share: At) -> Option<At> {
        (self[share].kind == Kind::Share).then(|| self.forks.get(&share).copied())?
    }

    /// The lane that last made `id` ready during `time`, and when.
    pub(crate) fn ready(&self, id: u64, time: Time) -> Option<(usize, u64)> {
        let (&(_, at), &lane) =
            self.readies.range((id, time.start)..=(id, time.end)).next_back()?;
        Some((lane, at))
    }

    /// The hold of `lock` that reaches furthest into `time`.
    pub(crate) fn last_hold(&self, lock: u64, time: Time) -> Option<Hold> {
        let hold = *self.holds.range((lock, 0)..(lock, time.end)).next_back()?.1;
        hold.time().overlaps(time).then_some(hold)
    }

    /// The exclusive holds that `lane` ended during `time`.
    pub(crate) fn holds_on(&self, lane: usize, time: Time) -> impl Iterator<Item = Hold> {
        let notes = self.lanes[lane].notes_during(time).iter();
        notes.filter(|note| note.kind == Kind::Hold).map(move |&record| Hold { lane, record })
    }

    pub(crate) fn frame_threads(&self) -> impl Iterator<Item = &Lane> {
        self.lanes.iter().filter(|lane| lane.role.is_frame_thread())
    }
}
