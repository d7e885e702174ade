//! Groups a graph's nodes into strands by their measured cost.
//!
//! A strand is a run of neighbours in depth order that one thread does in one go. Cutting a
//! topological order into runs cannot make a cycle.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crossbeam_utils::CachePadded;

use super::{Edges, Shape};

/// Graphs this small are never fused: scheduling costs them little, and a node that is usually
/// tiny may be long in the very frame that matters.
const SMALLEST_FUSED: usize = 33;
// In nanoseconds.
/// A shorter strand costs more to hand to another thread than it gains.
const SHORTEST_STRAND: u64 = 2_000;
/// A longer strand saves nothing more, and balances worse.
const LONGEST_STRAND: u64 = 20_000;
/// What reading the clock adds to a node's measurement.
const CLOCK_COST: u64 = 30;
/// Strands per thread at each depth, so that threads can even out their differences.
const STRANDS_PER_THREAD: u64 = 2;

pub(super) struct Strand {
    pub(super) nodes: Range<usize>,
    pub(super) nanos: u64,
    /// How many strands it waits for.
    pub(super) needs: u32,
    /// How many of those have yet to finish in this run. Re-armed as it fires.
    pub(super) unmet: CachePadded<AtomicU32>,
}

/// Its arrays are kept from one plan to the next, so planning again allocates nothing.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) strands: Vec<Strand>,
    /// Each strand's successors, the most critical first.
    pub(super) successors: Edges,
    /// Strands that wait for nothing, the most critical first.
    pub(super) roots: Vec<usize>,
    /// Twice the work that lies off the critical path.
    pub(super) gain: std::time::Duration,
    /// Whether that pays for waking a helper.
    pub(super) worth_waking: bool,
    /// Whether the next run should time each node.
    pub(super) stale: bool,
    pub(super) runs_since_made: u32,
    /// The number of threads that it was made for.
    pub(super) width: usize,
    /// Per node: the earliest time at which it can start, and its strand.
    starts: Vec<u64>,
    strand_of: Vec<usize>,
    /// Per strand: the length of the longest path from its start to the graph's end.
    paths: Vec<u64>,
    /// Per strand: the last strand that was found to precede it.
    preceded_by: Vec<usize>,
}

impl Plan {
    /// Assumes that every node is long.
    pub(super) fn unmeasured(shape: &Shape) -> Self {
        shape.nanos.iter().for_each(|nanos| nanos.store(4 * LONGEST_STRAND, Relaxed));
        let mut plan = Self::default();
        plan.remake(shape, 0);
        plan.stale = true;
        plan
    }

    pub(super) fn remake(&mut self, shape: &Shape, width: usize) {
        let nanos = |node: usize| shape.nanos[node].load(Relaxed).saturating_sub(CLOCK_COST).max(2);
        self.starts.clear();
        self.starts.resize(shape.depths.len(), 0);
        for node in 0..shape.depths.len() {
            let end = self.starts[node] + nanos(node);
            shape
                .successors
                .of(node)
                .for_each(|next| self.starts[next] = self.starts[next].max(end));
        }
        self.cut(shape, width, nanos);
        self.link(shape);
        self.rank();
        (self.stale, self.runs_since_made, self.width) = (false, 0, width);
    }

    fn cut(&mut self, shape: &Shape, width: usize, nanos: impl Fn(usize) -> u64) {
        self.strands.clear();
        self.strand_of.clear();
        let may_fuse = shape.depths.len() >= SMALLEST_FUSED;
        let (mut first, mut after_tiny_level) = (0, false);
        for level in shape.depths.chunk_by(PartialEq::eq) {
            let nodes = first..first + level.len();
            first = nodes.end;
            let total: u64 = nodes.clone().map(&nanos).sum();
            let target = total / (STRANDS_PER_THREAD * width.max(1) as u64);
            let target = target.clamp(SHORTEST_STRAND, LONGEST_STRAND);
            // Levels that are too small to share, or that nobody is there to share, run as one.
            let tiny = total < SHORTEST_STRAND || width == 1;
            for node in nodes.clone() {
                let fits = |strand: &&mut Strand| {
                    if node == nodes.start || tiny {
                        return tiny
                            && (after_tiny_level || node > nodes.start)
                            && self.starts[node]
                                <= self.starts[strand.nodes.start] + strand.nanos + LONGEST_STRAND;
                    }
                    // A node that could start much earlier or later would be held up, or hold up.
                    strand.nanos + nanos(node) / 2 <= target
                        && self.starts[node].abs_diff(self.starts[strand.nodes.start])
                            <= LONGEST_STRAND
                };
                match self.strands.last_mut().filter(|_| may_fuse).filter(fits) {
                    Some(strand) => {
                        strand.nodes.end += 1;
                        strand.nanos += nanos(node);
                    }
                    None => self.strands.push(Strand {
                        nodes: node..node + 1,
                        nanos: nanos(node),
                        needs: 0,
                        unmet: Default::default(),
                    }),
                }
                self.strand_of.push(self.strands.len() - 1);
            }
            after_tiny_level = tiny;
        }
    }

    fn link(&mut self, shape: &Shape) {
        self.successors.targets.clear();
        self.successors.ends.clear();
        self.preceded_by.clear();
        self.preceded_by.extend(0..self.strands.len());
        for strand in 0..self.strands.len() {
            let nodes = self.strands[strand].nodes.clone();
            self.preceded_by[strand] = strand;
            let next = nodes.flat_map(|node| shape.successors.of(node)).map(|n| self.strand_of[n]);
            let new =
                |&next: &usize| std::mem::replace(&mut self.preceded_by[next], strand) != strand;
            self.successors.push_list(next.filter(new));
            self.successors.of(strand).for_each(|next| self.strands[next].needs += 1);
        }
        self.strands.iter().for_each(|strand| strand.unmet.store(strand.needs, Relaxed));
    }

    fn rank(&mut self) {
        self.paths.clear();
        self.paths.resize(self.strands.len(), 0);
        let paths = &mut self.paths;
        for strand in (0..self.strands.len()).rev() {
            let span = self.successors.span(strand);
            let next = &mut self.successors.targets[span];
            next.sort_unstable_by_key(|&next| (std::cmp::Reverse(paths[next as usize]), next));
            paths[strand] =
                self.strands[strand].nanos + next.first().map_or(0, |&n| paths[n as usize]);
        }
        self.roots.clear();
        self.roots.extend((0..self.strands.len()).filter(|&at| self.strands[at].needs == 0));
        self.roots.sort_unstable_by_key(|&root| (std::cmp::Reverse(paths[root]), root));
        let work: u64 = self.strands.iter().map(|strand| strand.nanos).sum();
        let span = self.roots.first().map_or(0, |&root| paths[root]);
        self.gain = std::time::Duration::from_nanos(2 * (work - span));
    }
}
