//! Collects nodes and edges, and compiles them to flat arrays.

use std::cell::UnsafeCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use tactus_profiler::Label;

use super::plan::Plan;
use super::{Edges, Graph, Node, Shape};

/// Names a node to the builder that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId {
    builder: usize,
    index: usize,
}

/// The graph's edges lead round in a circle.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the graph has a cycle: {} -> {}", .names.join(" -> "), .names[0])]
pub struct CycleError {
    /// The nodes of one cycle, each of which must run before the next.
    pub names: Vec<&'static str>,
}

/// Builds a [`Graph`].
pub struct GraphBuilder<'a, C: ?Sized = ()> {
    /// Tells its nodes from those of other builders.
    id: usize,
    nodes: Vec<Node<'a, C>>,
    edges: Vec<(usize, usize)>,
}

impl<C: ?Sized> Default for GraphBuilder<'_, C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a, C: ?Sized> GraphBuilder<'a, C> {
    /// An empty graph.
    pub fn new() -> Self {
        static BUILDERS: AtomicUsize = AtomicUsize::new(0);
        // Relaxed: the numbers need only differ.
        Self { id: BUILDERS.fetch_add(1, Relaxed), nodes: Vec::new(), edges: Vec::new() }
    }

    /// Adds a node, under `name` in the profiler and in errors.
    #[track_caller]
    pub fn node(&mut self, name: &'static str, job: impl FnMut(&C) + Send + 'a) -> NodeId {
        self.labelled_node(Label::new(name), job)
    }

    /// As [`node`](Self::node), for a caller that knows a better source line than its own.
    pub fn labelled_node(&mut self, label: Label, job: impl FnMut(&C) + Send + 'a) -> NodeId {
        self.nodes.push(Node { job: UnsafeCell::new(Box::new(job)), label });
        NodeId { builder: self.id, index: self.nodes.len() - 1 }
    }

    /// Makes `after` wait for `before`.
    ///
    /// # Panics
    ///
    /// If either is not a node of this builder.
    #[track_caller]
    pub fn edge(&mut self, before: NodeId, after: NodeId) {
        assert!([before.builder, after.builder] == [self.id; 2], "that node is from another graph");
        self.edges.push((before.index, after.index));
    }

    /// Compiles the graph, or names a cycle in it.
    pub fn build(mut self) -> Result<Graph<'a, C>, CycleError> {
        let count = self.nodes.len();
        assert!(i32::try_from(count.max(self.edges.len())).is_ok(), "the graph is too large");
        self.edges.sort_unstable();
        self.edges.dedup();
        let mut edges = Edges::default();
        let mut rest = self.edges.as_slice();
        for node in 0..count {
            let (own, later) = rest.split_at(rest.partition_point(|edge| edge.0 == node));
            edges.push_list(own.iter().map(|edge| edge.1));
            rest = later;
        }
        let depths = self.depths(&edges)?;

        let mut nodes: Vec<_> = self.nodes.into_iter().enumerate().collect();
        nodes.sort_by_key(|&(added, _)| depths[added]);
        let mut position = vec![0; count];
        nodes.iter().enumerate().for_each(|(at, &(added, _))| position[added] = at);
        let mut successors = Edges::default();
        for &(added, _) in &nodes {
            successors.push_list(edges.of(added).map(|next| position[next]));
        }
        let shape = Shape {
            hash: BuildHasherDefault::<DefaultHasher>::new().hash_one(&successors),
            successors,
            depths: nodes.iter().map(|&(added, _)| depths[added]).collect(),
            nanos: (0..count).map(|_| Default::default()).collect(),
            cancelled: (0..count).map(|_| Default::default()).collect(),
        };
        let nodes = nodes.into_iter().map(|(_, node)| node).collect();
        Ok(Graph { nodes, plan: Plan::unmeasured(&shape), shape })
    }

    fn depths(&self, edges: &Edges) -> Result<Vec<u32>, CycleError> {
        let count = self.nodes.len();
        let (mut depths, mut unmet) = (vec![0; count], vec![0_u32; count]);
        self.edges.iter().for_each(|&(_, after)| unmet[after] += 1);
        let mut ready: Vec<_> = (0..count).filter(|&node| unmet[node] == 0).collect();
        while let Some(node) = ready.pop() {
            for next in edges.of(node) {
                depths[next] = depths[next].max(depths[node] + 1);
                unmet[next] -= 1;
                ready.extend((unmet[next] == 0).then_some(next));
            }
        }
        match unmet.iter().position(|&unmet| unmet > 0) {
            None => Ok(depths),
            Some(stuck) => Err(self.cycle_behind(stuck, |node| unmet[node] > 0)),
        }
    }

    /// Every stuck node waits for another, so walking back from one must end in a cycle.
    fn cycle_behind(&self, start: usize, is_stuck: impl Fn(usize) -> bool) -> CycleError {
        let mut blocker = vec![0; self.nodes.len()];
        self.edges.iter().filter(|edge| is_stuck(edge.0)).for_each(|edge| blocker[edge.1] = edge.0);
        let on_cycle = (0..self.nodes.len()).fold(start, |node, _| blocker[node]);
        let back = |&node: &usize| Some(blocker[node]).filter(|&before| before != on_cycle);
        let mut cycle: Vec<_> = std::iter::successors(Some(on_cycle), back).collect();
        cycle.reverse();
        let earliest = (0..cycle.len()).min_by_key(|&at| cycle[at]).unwrap_or(0);
        cycle.rotate_left(earliest);
        CycleError { names: cycle.into_iter().map(|node| self.nodes[node].label.name).collect() }
    }
}
