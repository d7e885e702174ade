//! One run of a graph.

use std::any::Any;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::time::{Duration, Instant};

use tactus_profiler::Label;
use tactus_profiler::span::{self, Kind};

use super::plan::Strand;
use super::{Graph, Node};
use crate::fork::{Fork, Work};
use crate::pool::{Context, raise};
use crate::{Inbox, TaskError, current};

/// A strand that takes this many times more or less than planned asks for a new plan.
const SURPRISE_FACTOR: u64 = 3;
/// Differences smaller than this are noise.
const SURPRISE_MARGIN: Duration = Duration::from_micros(10);
/// Bounds what planning costs a graph whose nodes keep changing.
const RUNS_BETWEEN_PLANS: u32 = 8;

impl<C: ?Sized + Sync> Graph<'_, C> {
    /// Runs every node once, each after those that it depends on.
    ///
    /// If a node panics, all that depends on it is skipped, the rest runs, and the error names
    /// the node. The graph can then run again.
    #[track_caller]
    pub fn run(&mut self, context: &C) -> Result<(), TaskError> {
        let label = Label::new("graph");
        Context::with_any(|cx| {
            let width = cx.crew.width();
            let settled = self.plan.runs_since_made >= RUNS_BETWEEN_PLANS;
            let measure = self.plan.width != width || (self.plan.stale && settled);
            self.plan.worth_waking = self.plan.gain >= cx.pool.worth_a_wake();
            let run = Run {
                graph: self,
                context,
                label,
                measure,
                surprised: AtomicBool::new(false),
                failed: AtomicBool::new(false),
                errors: Inbox::new(),
            };
            run.launch(cx);
            let (surprised, error) = (run.surprised.into_inner(), run.errors.take_all().next());
            self.plan.runs_since_made = self.plan.runs_since_made.saturating_add(1);
            self.plan.stale |= surprised;
            if measure {
                self.plan.remake(&self.shape, width);
            }
            error.map_or(Ok(()), Err)
        })
    }
}

/// A group whose items are strands that have become ready.
///
/// The flags are relaxed: counters order them between dependent strands, and the latch for the
/// caller.
struct Run<'r, 'a, C: ?Sized> {
    graph: &'r Graph<'a, C>,
    context: &'r C,
    label: Label,
    measure: bool,
    surprised: AtomicBool,
    failed: AtomicBool,
    errors: Inbox<TaskError>,
}

impl<C: ?Sized + Sync> Run<'_, '_, C> {
    fn launch(&self, cx: &Context) {
        let plan = &self.graph.plan;
        let Some((&first, others)) = plan.roots.split_first() else { return };
        let fork = Fork::new(cx, self);
        let group = fork.group;
        fork.run(plan.strands.len(), || {
            others.iter().rev().for_each(|&root| cx.offer(group, root));
            if plan.worth_waking && !others.is_empty() {
                cx.call_for_help(group);
            }
            // SAFETY: this root was offered to nobody, and `fork` made its group current.
            unsafe { group.execute(cx, first) };
        });
    }

    /// Runs a strand that started at `started`, and returns when it ended.
    ///
    /// # Safety
    ///
    /// This is the strand's only run in this run of the graph.
    unsafe fn run_strand(&self, strand: &Strand, started: Instant) -> Instant {
        let mut nodes = strand.nodes.clone();
        if !(self.measure || self.failed.load(Relaxed) || tactus_profiler::is_on()) {
            let mut rest = self.graph.nodes[nodes.clone()].iter();
            // SAFETY: the caller's promise.
            let all = || rest.by_ref().for_each(|node| unsafe { self.call(node) });
            let Err(payload) = panic::catch_unwind(AssertUnwindSafe(all)) else {
                return Instant::now();
            };
            nodes.start = nodes.end - rest.len();
            self.fail(nodes.start - 1, payload);
        }
        // SAFETY: the caller's promise.
        unsafe { self.run_timed(nodes, started) }
    }

    /// As [`run_strand`](Self::run_strand), timing each node. Apart, to keep that one's loop tight.
    ///
    /// # Safety
    ///
    /// This is the nodes' only run in this run of the graph.
    #[inline(never)]
    unsafe fn run_timed(&self, nodes: Range<usize>, started: Instant) -> Instant {
        let (shape, is_fused, mut ended) = (&self.graph.shape, nodes.len() > 1, started);
        for index in nodes {
            let node = &self.graph.nodes[index];
            if shape.cancelled[index].load(Relaxed) {
                shape.cancelled[index].store(false, Relaxed);
                self.cancel_successors(index);
                continue;
            }
            let zone = span::open(|| {
                let span = node.label.span(Kind::Node).detail(index as u64).started(ended);
                span.fleeting(is_fused)
            });
            // SAFETY: the caller's promise.
            let call = || unsafe { self.call(node) };
            if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(call)) {
                self.fail(index, payload);
            }
            let before = std::mem::replace(&mut ended, Instant::now());
            zone.close_at(ended);
            shape.nanos[index].store((ended - before).as_nanos() as u64, Relaxed);
        }
        ended
    }

    /// # Safety
    ///
    /// This is the node's only run in this run of the graph.
    #[inline(always)]
    unsafe fn call(&self, node: &Node<C>) {
        // SAFETY: the caller's promise, and `Graph::run` has the graph exclusively.
        let job = unsafe { &mut *node.job.get() };
        // SAFETY: the graph outlives the call.
        unsafe { current::with_job(&node.label, || job(self.context)) };
    }

    #[cold]
    fn fail(&self, node: usize, payload: Box<dyn Any + Send>) {
        let error = TaskError::panicked(&self.graph.nodes[node].label, payload);
        self.errors.push(error);
        self.failed.store(true, Relaxed);
        self.cancel_successors(node);
    }

    #[cold]
    fn cancel_successors(&self, node: usize) {
        let shape = &self.graph.shape;
        shape.successors.of(node).for_each(|next| shape.cancelled[next].store(true, Relaxed));
    }

    /// Counts one dependency of `strand` as met, and tells whether it was the last.
    #[inline]
    fn meets_last_need(strand: &Strand) -> bool {
        // AcqRel: the last thread sees the work of all the others.
        let last = strand.needs == 1 || strand.unmet.fetch_sub(1, AcqRel) == 1;
        if last && strand.needs > 1 {
            strand.unmet.store(strand.needs, Relaxed);
        }
        last
    }
}

impl<C: ?Sized + Sync> Work for Run<'_, '_, C> {
    fn label(&self) -> &Label {
        &self.label
    }

    fn profile(&self) -> (Kind, u32) {
        let (shape, nodes) = (&self.graph.shape, self.graph.nodes.len());
        let from = |node| shape.successors.of(node).map(move |next| (node as u32, next as u32));
        (Kind::Graph, span::shape(shape.hash, nodes as u32, (0..nodes).flat_map(from)))
    }

    unsafe fn run(&self, cx: &Context, item: usize) {
        let plan = &self.graph.plan;
        let group = cx.group.get().expect("an item runs in its group");
        let (mut next, mut now) = (Some(item), Instant::now());
        // A finishing strand runs its most critical ready successor itself, and offers the rest.
        while let Some(index) = next.take() {
            let strand = &plan.strands[index];
            cx.earn(1);
            // SAFETY: a strand is claimed once, or becomes ready once, in each run.
            let ended = unsafe { self.run_strand(strand, now) };
            let took = ended - std::mem::replace(&mut now, ended);
            let (nanos, margin) = (took.as_nanos() as u64, SURPRISE_MARGIN.as_nanos() as u64);
            if nanos.max(strand.nanos) > SURPRISE_FACTOR * nanos.min(strand.nanos) + margin {
                raise(&self.surprised);
            }

            let mut ready =
                plan.successors.of(index).filter(|&s| Self::meets_last_need(&plan.strands[s]));
            next = ready.next().filter(|&s| !cx.hands_to_faster(group, s, plan.strands[s].nanos));
            let offered = ready.map(|other| cx.offer(group, other)).count() > 0;
            let overran =
                !plan.worth_waking && took > cx.pool.worth_a_wake() && cx.deque().len() > 0;
            if overran || (offered && plan.worth_waking) {
                cx.call_for_help(group);
            }
        }
    }
}
