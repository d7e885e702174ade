//! ForkUnion, with the caller included. It has flat loops only, so a graph is a loop per layer.
//!
//! The static variant is `for_slices`, which crosses into C once per thread, not per item. The
//! dynamic one is `for_n_dynamic` over chunks. Its workers never park, but the frugal way uses its
//! `sleep` between paced frames.

use forkunion::{ThreadPool, Topology};

use super::{Driver, Measured, inexpressible};
use crate::timing::Effort;
use crate::trial::{Experiment, Trial};
use crate::way::{Tuning, Way};
use crate::workloads::Workload;

/// How often a sleeping worker looks for work. The caller spins for as long as it oversleeps.
const NAP_MICROS: usize = 200;

pub fn static_ways(experiment: Experiment) -> Vec<Way> {
    let mut ways = dynamic_ways(experiment);
    ways.iter_mut().for_each(|way| way.grain = None);
    ways.dedup();
    ways
}

pub fn dynamic_ways(experiment: Experiment) -> Vec<Way> {
    match experiment.workload {
        Workload::Loop(_) | Workload::Graph(_) => Way::tuned_grains(experiment, &[Tuning::Frugal]),
        _ => Vec::new(),
    }
}

pub fn measure(&Trial { experiment, way, .. }: &Trial, effort: Effort) -> Measured {
    let describe = |error| format!("ForkUnion did not start: {error:?}");
    let topology = Topology::new().map_err(describe)?;
    let pool = ThreadPool::try_spawn(&topology, experiment.threads.count()).map_err(describe)?;
    let driver = &mut ForkUnion { pool, way };
    Ok(match experiment.workload {
        Workload::Loop(looped) => looped.measure(driver, effort),
        Workload::Graph(graph) => graph.build().measure_by_layers(driver, effort),
        _ => return inexpressible(),
    })
}

struct ForkUnion {
    pool: ThreadPool,
    /// Static when it has no grain.
    way: Way,
}

impl Driver for ForkUnion {
    fn for_each(&mut self, len: usize, body: impl Fn(usize) + Sync) {
        let Self { pool, way } = self;
        if way.grain.is_some() {
            forkunion::for_n_dynamic(pool, way.chunk_count(len), |chunk| {
                way.chunk(chunk.task_index, len).for_each(&body);
            });
        } else {
            forkunion::for_slices(pool, len, |first, count| {
                (first.task_index..first.task_index + count).for_each(&body);
            });
        }
    }

    fn rest(&mut self) {
        if self.way.tuning == Tuning::Frugal {
            self.pool.sleep(NAP_MICROS);
        }
    }
}
