//! Recovers what depends on what from a frame's spans, whichever threads ran them.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use tactus_profiler::trace::{Kind, Role, Urgency};

use super::{Dag, Effort, Node};
use crate::ranked;
use crate::timeline::{At, Time, Timeline};
use crate::waits;

/// In nanoseconds: about what it costs to offer work to another core and to hear back.
const HANDOVER: u64 = 1300;
/// The trace does not count a scope's unnamed jobs, or a graph's fused nodes.
const UNCOUNTED_PARTS: u64 = 256;
/// Spans that lie deeper, through any number of threads, count as plain work.
const DEEPEST: usize = 200;
/// The node with which the frame starts.
const START: usize = 0;

struct Builder<'a> {
    timeline: &'a Timeline,
    frame: Time,
    nodes: Vec<Node>,
    /// The node that ends at each time on each lane.
    ends: BTreeMap<(usize, u64), usize>,
    /// The frame-tier tasks on other threads that nothing has waited for yet, by their end.
    tasks: BTreeSet<(u64, At)>,
    /// Records from a file could make a share part of itself.
    visited: HashSet<At>,
    depth: usize,
}

impl Dag {
    /// If `is_pipelined`, rendering that followed the steps runs beside them, as the last frame's
    /// does in a game with no time to spare.
    pub(crate) fn new(timeline: &Timeline, frame: At, is_pipelined: bool) -> Self {
        let time = timeline[frame].time;
        let outermost = timeline.lanes.iter().enumerate().flat_map(|(lane, own)| {
            let spans = own.slices_during(time).iter().map(move |it| At { lane, span: it.span });
            spans.filter_map(|at| timeline.stack(at).last())
        });
        let is_frame_task = |&at: &At| {
            let span = &timeline[at];
            span.kind == Kind::Task
                && span.urgency >= Urgency::Normal
                && span.time.start >= time.start
                && !timeline.is_in_background(at)
        };
        let tasks = outermost.filter(is_frame_task).map(|at| (timeline[at].time.end, at)).collect();
        let (nodes, ends, visited) = Default::default();
        let mut builder = Builder { timeline, frame: time, nodes, ends, tasks, visited, depth: 0 };
        builder.add(0, Effort::Delay, vec![]);
        let last = builder.sequence(frame, START, is_pipelined);
        // A Normal task that nothing waited for only happened to end in this frame.
        builder.tasks.retain(|&(_, task)| timeline[task].urgency == Urgency::Critical);
        builder.join_tasks(last, time.end);
        builder.lock_bound((0..timeline.lanes.len()).map(|lane| (lane, time)), START);
        Self(builder.nodes)
    }
}

impl Builder<'_> {
    fn add(&mut self, nanos: u64, effort: Effort, needs: Vec<usize>) -> usize {
        self.nodes.push(Node { nanos, effort, needs });
        self.nodes.len() - 1
    }

    /// Serial work, cut where it queues a task.
    fn work(&mut self, lane: usize, time: Time, mut last: usize) -> usize {
        let (own, mut start) = (&self.timeline.lanes[lane], time.start);
        let cuts = own.notes_during(time).iter().filter(|note| note.kind == Kind::Ready);
        for end in cuts.map(|note| note.end).chain([time.end]) {
            last = self.add(own.own_time(Time::new(start, end)), Effort::Parts(1), vec![last]);
            self.ends.insert((lane, end), last);
            start = end;
        }
        last
    }

    /// Adds a span whose parts run in order, and returns its last node.
    fn sequence(&mut self, at: At, mut last: usize, is_pipelined: bool) -> usize {
        let timeline = self.timeline;
        let last_of = |kind| timeline.children(at).filter(|&it| timeline[it].kind == kind).last();
        let beside = is_pipelined.then(|| last_of(Kind::Render).zip(last_of(Kind::Step))).flatten();
        let mut now = timeline[at].time.start;
        for child in timeline.children(at) {
            last = self.work(at.lane, Time::new(now, timeline[child].time.start), last);
            now = timeline[child].time.end;
            if timeline[child].kind != Kind::Half && beside.is_none_or(|it| it.0 != child) {
                last = self.part(child, last);
            }
            if let Some((render, _)) = beside.filter(|it| it.1 == child) {
                let rendered = self.part(render, START);
                last = self.add(HANDOVER, Effort::Handover, vec![last, rendered]);
            }
        }
        self.work(at.lane, Time::new(now, timeline[at].time.end), last)
    }

    fn part(&mut self, at: At, last: usize) -> usize {
        let (timeline, span) = (self.timeline, &self.timeline[at]);
        if self.depth == DEEPEST || !self.visited.insert(at) {
            return self.work(at.lane, span.time, last);
        }
        self.depth += 1;
        let end = match span.kind {
            // A share belongs to the fork that it helps.
            Kind::Spin | Kind::Park | Kind::Share => last,
            Kind::Wait | Kind::LockWait => match waits::outsider_of(timeline, at) {
                Some((_, until)) => {
                    let time = Time::new(span.time.start, until);
                    self.add(time.len() - timeline.stops.total(time), Effort::Delay, vec![last])
                }
                None if span.kind == Kind::Wait => self.join_tasks(last, span.time.end),
                None => last,
            },
            // Its waiter ran it, but another thread could have, from when it was queued.
            Kind::Task => {
                let queued = self.queuer(at).unwrap_or(last);
                let done = self.sequence(at, queued, false);
                self.add(0, Effort::Delay, vec![last, done])
            }
            kind if kind.is_fork() => self.fork(at, last),
            _ => self.sequence(at, last, false),
        };
        self.depth -= 1;
        end
    }

    fn queuer(&mut self, task: At) -> Option<usize> {
        let task = &self.timeline[task];
        let (lane, at) =
            self.timeline.ready(task.detail, Time::new(self.frame.start, task.time.start))?;
        if self.timeline.lanes[lane].role >= Role::Device {
            return Some(self.add(at - self.frame.start, Effort::Delay, vec![START]));
        }
        Some(self.ends.range((lane, 0)..=(lane, at)).next_back().map_or(START, |end| *end.1))
    }

    /// Has what follows `last` wait for the tasks that had ended by `time`.
    fn join_tasks(&mut self, last: usize, time: u64) -> usize {
        let mut needs = vec![last];
        while let Some(&(_, task)) = self.tasks.first().filter(|task| task.0 <= time) {
            self.tasks.pop_first();
            needs.push(self.part(task, START));
        }
        self.add(0, Effort::Delay, needs)
    }

    fn fork(&mut self, fork: At, start: usize) -> usize {
        let (timeline, span) = (self.timeline, &self.timeline[fork]);
        let parts = || timeline.parts_of(fork);
        let children = || parts().flat_map(|part| timeline.children(part));
        let own_time = |at: At| timeline.lanes[at.lane].own_time(timeline[at].time);
        let loose =
            parts().map(own_time).sum::<u64>().saturating_sub(children().map(own_time).sum());
        let mut ends = vec![self.lock_bound(parts().map(|it| (it.lane, timeline[it].time)), start)];
        let of_kind = |kind| children().filter(move |&child| timeline[child].kind == kind);
        let number = span.detail >> 32;
        match span.kind {
            Kind::Join => {
                ends.push(self.sequence(fork, start, false));
                ends.extend(of_kind(Kind::Half).map(|half| self.part(half, start)));
            }
            Kind::Graph => {
                let edges = timeline.lanes[fork.lane].edges.get(number as usize);
                let nodes = of_kind(Kind::Node).map(|node| (timeline[node].detail, node)).collect();
                ends.extend(self.graph(nodes, edges.and_then(Option::as_deref), start));
                ends.push(self.add(loose, Effort::Parts(UNCOUNTED_PARTS), vec![start]));
            }
            kind => {
                let count = if kind == Kind::Loop { number } else { UNCOUNTED_PARTS };
                ends.push(self.add(loose, Effort::Parts(count), vec![start]));
                ends.extend(children().map(|child| self.part(child, start)));
            }
        }
        self.add(HANDOVER, Effort::Handover, ends)
    }

    /// Returns each node's end. With no edges on record, the nodes run in order.
    fn graph(
        &mut self,
        nodes: BTreeMap<u64, At>,
        edges: Option<&[(u32, u32)]>,
        start: usize,
    ) -> Vec<usize> {
        let Some(mut edges) = edges else {
            return vec![nodes.values().fold(start, |last, &node| self.part(node, last))];
        };
        // A node that was too short to record still passes its dependencies on.
        let waiting = edges.iter().map(|edge| u64::from(edge.1));
        let mut ends = BTreeMap::new();
        for index in nodes.keys().copied().chain(waiting).collect::<BTreeSet<_>>() {
            let own;
            (own, edges) = edges.split_at(edges.partition_point(|it| u64::from(it.1) <= index));
            let needs = own.iter().filter_map(|edge| ends.get(&u64::from(edge.0)).copied());
            let ready = self.add(0, Effort::Delay, needs.chain([start]).collect());
            ends.insert(index, nodes.get(&index).map_or(ready, |&node| self.part(node, ready)));
        }
        ends.into_values().collect()
    }

    /// No number of cores does this work in less time than its busiest lock is held.
    fn lock_bound(&mut self, parts: impl Iterator<Item = (usize, Time)>, start: usize) -> usize {
        let timeline = self.timeline;
        let holds = parts.flat_map(|(lane, time)| {
            let urgent =
                timeline.holds_on(lane, time).filter(|it| it.record.urgency >= Urgency::Normal);
            urgent.map(move |it| {
                (it.record.detail, timeline.lanes[lane].own_time(it.time().within(time)))
            })
        });
        self.add(ranked(holds).first().map_or(0, |lock| lock.1), Effort::Delay, vec![start])
    }
}
