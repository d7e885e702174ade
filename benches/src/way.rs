//! The choices that a peer leaves to its user. Each is tried, and the best counts.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::trial::Experiment;
use crate::workloads::Workload;

/// From one chunk per thread, which costs least, to many, which balance best.
const CHUNKS_PER_THREAD: [usize; 4] = [1, 4, 16, 512];

/// The hitch rows take too long to try every grain. Their items are heavy, so a fine one is cheap.
const HITCH_CHUNKS_PER_THREAD: usize = 64;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Way {
    /// Items in a chunk of a loop, where that is set by hand.
    pub grain: Option<usize>,
    pub tuning: Tuning,
    pub graph: Option<GraphStyle>,
    pub ecs: Option<EcsStyle>,
}

/// Where a peer's own settings put it between latency and idle CPU time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Tuning {
    #[default]
    Stock,
    /// Workers stay awake longer, or are offered work sooner.
    Eager,
    /// Workers go to sleep sooner.
    Frugal,
}

/// How a graph runs when it is not one loop per layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum GraphStyle {
    /// Each node counts its predecessors, and the last of them spawns it.
    Counters,
    /// As the scheduler's own kind of graph.
    Native,
}

/// How bevy_ecs's multi-threaded executor is driven.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum EcsStyle {
    /// A pool thread for each core, and plain loops within systems.
    Plain,
    /// The same, with parallel loops.
    ParIter,
    /// Plain loops, with a core left for the caller.
    SmallPool,
}

impl Way {
    /// The only way of a scheduler that is given no settings.
    pub fn stock() -> Vec<Self> {
        vec![Self::default()]
    }

    /// One way for each grain worth trying. None is so coarse that a thread gets no chunk.
    pub fn grains(Experiment { workload, threads }: Experiment) -> Vec<Self> {
        let Some(len) = workload.loop_len() else { return Self::stock() };
        let chunk_counts = match workload {
            Workload::Hitch(_) => &[HITCH_CHUNKS_PER_THREAD][..],
            _ if workload.measures_cpu_time() => &CHUNKS_PER_THREAD[..2],
            _ => &CHUNKS_PER_THREAD,
        };
        let grain = |chunks| Some(len.div_ceil(chunks * threads.count()));
        let mut ways: Vec<_> =
            chunk_counts.iter().map(|n| Self { grain: grain(n), ..Self::default() }).collect();
        ways.dedup();
        ways
    }

    /// Each of the [`grains`](Self::grains) as it is, and with any of `tunings` that could help.
    pub fn tuned_grains(experiment: Experiment, tunings: &[Tuning]) -> Vec<Self> {
        let stock = Self::grains(experiment);
        let tuning = match experiment.workload {
            Workload::Hitch(_) => return stock,
            workload if workload.measures_cpu_time() => Tuning::Frugal,
            _ => Tuning::Eager,
        };
        let tuned = stock.iter().filter(|_| tunings.contains(&tuning));
        stock.iter().copied().chain(tuned.map(|&way| Self { tuning, ..way })).collect()
    }

    /// The way with `style`, if the workload is a graph.
    pub fn for_graph(workload: Workload, style: GraphStyle) -> Option<Self> {
        matches!(workload, Workload::Graph(_))
            .then_some(Self { graph: Some(style), ..Self::default() })
    }

    /// The grain, for a peer that has no default of its own.
    pub fn chunk_len(self) -> usize {
        self.grain.unwrap_or(1)
    }

    pub fn chunk_count(self, len: usize) -> usize {
        len.div_ceil(self.chunk_len())
    }

    /// The items in chunk number `chunk` of a loop of `len`.
    #[inline]
    pub fn chunk(self, chunk: usize, len: usize) -> Range<usize> {
        chunk * self.chunk_len()..len.min((chunk + 1) * self.chunk_len())
    }
}

/// The two halves of `range`, unless it is within `grain`.
#[inline]
pub fn halve(range: &Range<usize>, grain: usize) -> Option<(Range<usize>, Range<usize>)> {
    let middle = range.start.midpoint(range.end);
    (range.len() > grain).then_some((range.start..middle, middle..range.end))
}

impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", format!("{:?}", self.tuning).to_lowercase())?;
        if let Some(style) = self.graph {
            write!(f, " {}", format!("{style:?}").to_lowercase())?;
        }
        if let Some(style) = self.ecs {
            write!(f, " {}", format!("{style:?}").to_lowercase())?;
        }
        self.grain.map_or(Ok(()), |grain| write!(f, " /{grain}"))
    }
}
