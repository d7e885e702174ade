//! Graphs of jobs that are built once and run many times.

mod builder;
mod dot;
mod plan;
mod run;
mod shuffle;

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicBool, AtomicU64};

pub use builder::{CycleError, GraphBuilder, NodeId};
use tactus_profiler::Label;

/// Jobs with dependencies, each of which gets a `&C` on every [`run`](Self::run).
///
/// ```
/// use std::sync::Mutex;
/// use tactus_jobs::GraphBuilder;
///
/// let mut builder = GraphBuilder::<Mutex<Vec<&str>>>::new();
/// let draw = builder.node("draw", |log| log.lock().unwrap().push("draw"));
/// let step = builder.node("step", |log| log.lock().unwrap().push("step"));
/// builder.edge(step, draw);
/// let mut graph = builder.build()?;
///
/// let log = Mutex::default();
/// tactus_jobs::Jobs::new()?.frame(|| graph.run(&log))?;
/// assert_eq!(log.into_inner()?, ["step", "draw"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// A large graph measures its nodes, and runs neighbours that are too small to schedule as one
/// job. So nodes with no edge between them may run at the same time, but must not rely on it.
pub struct Graph<'a, C: ?Sized = ()> {
    /// By depth, so every edge points forward.
    nodes: Box<[Node<'a, C>]>,
    shape: Shape,
    plan: plan::Plan,
}

type Job<'a, C> = Box<dyn FnMut(&C) + Send + 'a>;

struct Node<'a, C: ?Sized> {
    /// Called only by the one thread that runs this node in a run.
    job: UnsafeCell<Job<'a, C>>,
    label: Label,
}

// SAFETY: a job is `Send`, and is used by one thread at a time.
unsafe impl<C: ?Sized> Sync for Node<'_, C> {}

/// What the plan is made from, with one entry per node. The run's own ordering covers the atomics.
struct Shape {
    successors: Edges,
    /// Of the edges, so that a trace holds them once.
    hash: u64,
    /// The length of the longest path that leads to the node.
    depths: Box<[u32]>,
    nanos: Box<[AtomicU64]>,
    /// Set when something that the node depends on has panicked in this run.
    cancelled: Box<[AtomicBool]>,
}

/// Lists of indices, one after another in one array.
#[derive(Default, Hash)]
struct Edges {
    targets: Vec<u32>,
    /// Where each list ends in `targets`.
    ends: Vec<u32>,
}

impl Edges {
    #[inline]
    fn span(&self, source: usize) -> std::ops::Range<usize> {
        source.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
            ..self.ends[source] as usize
    }

    #[inline]
    fn of(&self, source: usize) -> impl DoubleEndedIterator<Item = usize> + Clone {
        self.targets[self.span(source)].iter().map(|&target| target as usize)
    }

    fn push_list(&mut self, targets: impl IntoIterator<Item = usize>) {
        self.targets.extend(targets.into_iter().map(|target| target as u32));
        self.ends.push(self.targets.len() as u32);
    }
}
