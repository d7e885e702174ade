//! No scheduler: the same work as plain calls on one thread.

use super::{Driver, Measured, inexpressible};
use crate::timing::Effort;
use crate::trial::{Experiment, Trial};
use crate::way::Way;
use crate::workloads::{Hitch, Join, Leaf, Trees, Workload};

pub fn ways(experiment: Experiment) -> Vec<Way> {
    match experiment.workload {
        Workload::Tasks(_)
        | Workload::PingPong(_)
        | Workload::Hitch(Hitch { checkpoints: true, .. }) => Vec::new(),
        // Empty jobs leave nothing but the scheduling.
        Workload::Scope(batch) if batch.steps == 0 => Vec::new(),
        _ => Way::stock(),
    }
}

pub fn measure(trial: &Trial, effort: Effort) -> Measured {
    let driver = &mut Serial;
    Ok(match trial.experiment.workload {
        Workload::Loop(looped) => looped.measure(driver, effort),
        Workload::Nest(nest) => nest.measure(driver, effort, |_, body| {
            (0..nest.outer).for_each(|outer| (0..nest.inner).for_each(|inner| body(outer, inner)));
        }),
        Workload::JoinTree(tree) => tree.measure(driver, effort),
        Workload::Graph(graph) => graph.build().measure_by_layers(driver, effort),
        Workload::Scope(batch) => {
            batch.measure(driver, effort, |work| _ = work.spawn_each(|job| work.run(job)))
        }
        // The frame alone, as the reference.
        Workload::Hitch(hitch) => hitch.measure(driver, effort, |_| {}),
        Workload::Tasks(_) | Workload::PingPong(_) | Workload::Engine(_) => return inexpressible(),
    })
}

#[derive(Clone, Copy)]
struct Serial;

impl Driver for Serial {
    fn for_each(&mut self, len: usize, body: impl Fn(usize) + Sync) {
        (0..len).for_each(body);
    }
}

impl Join for Serial {
    fn join(self, a: impl FnOnce() -> u64 + Send, b: impl FnOnce() -> u64 + Send) -> (u64, u64) {
        (a(), b())
    }
}

impl Trees for Serial {
    fn sum(&mut self, depth: u32, leaf: impl Leaf) -> u64 {
        self.descend(depth, leaf)
    }
}
