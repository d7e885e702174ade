//! micropool, whose caller always takes part.
//!
//! Loops are its parallel iterators with `split_per`, which covers `split_by_threads` and
//! `split_per_item` too. Graphs are a loop per layer. Its spin before sleeping is tried longer and
//! off. Spawned tasks are its background tier. It has no scope, no executor and no checkpoint.

use micropool::iter::{ExactParallelSourceExt, IntoExactParallelSource, ParallelIteratorExt};
use micropool::{OwnedTask, ThreadPool, ThreadPoolBuilder};

use super::{Driver, Measured, inexpressible};
use crate::timing::Effort;
use crate::trial::{Experiment, Trial};
use crate::way::{Tuning, Way};
use crate::work::leak;
use crate::workloads::{Backlog, Hitch, Join, Leaf, Trees, Workload};

/// Milliseconds' worth, which outlasts any serial stretch of a frame.
const EAGER_SPIN_CYCLES: usize = 1_000_000;

pub fn ways(experiment: Experiment) -> Vec<Way> {
    match experiment.workload {
        Workload::Scope(_)
        | Workload::PingPong(_)
        | Workload::Hitch(Hitch { checkpoints: true, .. }) => Vec::new(),
        _ => Way::tuned_grains(experiment, &[Tuning::Eager, Tuning::Frugal]),
    }
}

pub fn measure(&Trial { experiment, way, .. }: &Trial, effort: Effort) -> Measured {
    let builder = ThreadPoolBuilder::default().num_threads(experiment.threads.workers());
    let builder = match way.tuning {
        Tuning::Stock => builder,
        Tuning::Eager => builder.idle_spin_cycles(EAGER_SPIN_CYCLES),
        Tuning::Frugal => builder.idle_spin_cycles(0),
    };
    let (pool, grain) = (leak(builder.build()), way.chunk_len());
    let driver = &mut Micropool { pool, grain };
    Ok(match experiment.workload {
        Workload::Loop(looped) => looped.measure(driver, effort),
        Workload::Nest(nest) => nest.measure(driver, effort, |_, body| {
            Micropool { pool, grain: 1 }.for_each(nest.outer, |outer| {
                Micropool { pool, grain }.for_each(nest.inner, |inner| body(outer, inner));
            });
        }),
        Workload::JoinTree(tree) => tree.measure(driver, effort),
        Workload::Graph(graph) => graph.build().measure_by_layers(driver, effort),
        Workload::Tasks(batch) => batch.measure(driver, effort, |work| {
            let tasks = work.spawn_each(|job| pool.spawn_owned(move || work.run(job)));
            tasks.into_iter().for_each(OwnedTask::join);
        }),
        Workload::Hitch(hitch) => hitch.measure(driver, effort, |backlog| queue(pool, backlog)),
        Workload::Scope(_) | Workload::PingPong(_) | Workload::Engine(_) => return inexpressible(),
    })
}

fn queue(pool: &'static ThreadPool, backlog: &'static Backlog) {
    if backlog.is_open() {
        pool.spawn_owned(move || {
            backlog.run_job(|| {});
            queue(pool, backlog);
        });
    }
}

struct Micropool {
    pool: &'static ThreadPool,
    grain: usize,
}

impl Driver for Micropool {
    fn for_each(&mut self, len: usize, body: impl Fn(usize) + Sync) {
        (0..len).into_par_iter().with_thread_pool(self.pool.split_per(self.grain)).for_each(body);
    }
}

impl Join for &ThreadPool {
    fn join(self, a: impl FnOnce() -> u64 + Send, b: impl FnOnce() -> u64 + Send) -> (u64, u64) {
        ThreadPool::join(self, a, b)
    }
}

impl Trees for Micropool {
    fn sum(&mut self, depth: u32, leaf: impl Leaf) -> u64 {
        self.pool.descend(depth, leaf)
    }
}
