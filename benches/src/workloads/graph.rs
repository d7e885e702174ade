//! Prebuilt graphs, and the two ways to run one on a scheduler that has none.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};

use serde::{Deserialize, Serialize};

use crate::drivers::Driver;
use crate::timing::Effort;
use crate::trial::Figures;
use crate::work::{Ledger, compute, leak};

/// A lattice node precedes the columns this far to the right in the next layer, wrapping round.
const LATTICE_OFFSETS: [usize; 3] = [0, 7, 19];

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shape {
    Lattice {
        layers: usize,
        width: usize,
    },
    Chain {
        len: usize,
    },
    /// One node, then `width` nodes, then one.
    Fan {
        width: usize,
    },
}

impl Shape {
    /// The number of nodes in each layer.
    pub fn widths(self) -> Vec<usize> {
        match self {
            Self::Lattice { layers, width } => vec![width; layers],
            Self::Chain { len } => vec![1; len],
            Self::Fan { width } => vec![1, width, 1],
        }
    }

    fn successors(self, column: usize, next_layer: Range<usize>) -> Vec<usize> {
        match self {
            Self::Lattice { width, .. } => {
                LATTICE_OFFSETS.map(|offset| next_layer.start + (column + offset) % width).into()
            }
            Self::Chain { .. } | Self::Fan { .. } => next_layer.collect(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Graph {
    pub shape: Shape,
    /// Of each node.
    pub steps: u32,
    /// Whether a peer may ignore the edges and run one loop per layer.
    pub allows_layers: bool,
}

impl Graph {
    pub fn build(self) -> &'static Dag {
        let mut len = 0;
        let next_layer = |width| {
            len += width;
            len - width..len
        };
        let layers: Vec<_> = self.shape.widths().into_iter().map(next_layer).collect();
        let mut nodes: Vec<Node> = (0..len).map(|_| Node::default()).collect();
        for [layer, next] in layers.array_windows() {
            for (column, node) in layer.clone().enumerate() {
                let successors = self.shape.successors(column, next.clone());
                for &successor in &successors {
                    nodes[successor].predecessors.push(node);
                }
                nodes[node].successors = successors;
            }
        }
        let unmet = nodes.iter().map(|node| node.predecessors.len().into()).collect();
        leak(Dag { steps: self.steps, layers, nodes, unmet, ledger: Ledger::default() })
    }
}

#[derive(Default)]
pub struct Node {
    pub predecessors: Vec<usize>,
    successors: Vec<usize>,
}

/// A built [`Graph`]. Nodes are numbered layer by layer.
pub struct Dag {
    pub nodes: Vec<Node>,
    steps: u32,
    layers: Vec<Range<usize>>,
    /// For each node, the predecessors that [`run_from`](Self::run_from) has yet to run.
    unmet: Vec<AtomicUsize>,
    ledger: Ledger,
}

impl Dag {
    /// `run` runs the whole graph once.
    pub fn measure<D: Driver>(
        &self,
        driver: &mut D,
        effort: Effort,
        mut run: impl FnMut(&mut D),
    ) -> Figures {
        let nanos = driver.time_frames(effort, &mut run);
        self.ledger.audit(self.nodes.len(), 1, || driver.frame(run));
        Figures::of(nanos)
    }

    /// Measures one parallel loop per layer: more ordering than the edges ask, but no counters.
    pub fn measure_by_layers(&self, driver: &mut impl Driver, effort: Effort) -> Figures {
        self.measure(driver, effort, |driver| {
            for layer in &self.layers {
                match layer.len() {
                    1 => self.run(layer.start),
                    width => driver.for_each(width, |column| self.run(layer.start + column)),
                }
            }
        })
    }

    #[inline(never)]
    pub fn run(&self, node: usize) {
        self.ledger.require(|| self.nodes[node].predecessors.iter().copied());
        if self.steps > 0 {
            compute(self.steps);
        }
        self.ledger.record(node);
    }

    pub fn roots(&self) -> Range<usize> {
        self.layers[0].clone()
    }

    /// Runs `node`, goes on with one successor that this makes ready, and spawns the others.
    pub fn run_from(&self, node: usize, spawn: impl Fn(usize)) {
        let mut next = Some(node);
        while let Some(node) = next.take() {
            self.run(node);
            for &successor in &self.nodes[node].successors {
                // Pairs with itself in the other predecessors.
                if self.unmet[successor].fetch_sub(1, AcqRel) == 1 {
                    self.unmet[successor].store(self.nodes[successor].predecessors.len(), Relaxed);
                    next.replace(successor).into_iter().for_each(&spawn);
                }
            }
        }
    }
}
