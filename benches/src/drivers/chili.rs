//! chili, which has only a join: a loop halves its range, and a graph is a loop per layer.
//!
//! One scope is kept between calls, since making one takes a lock and an allocation. It is dropped
//! between paced frames, which lets the heartbeat thread sleep.

use std::num::NonZero;
use std::ops::Range;
use std::time::Duration;

use chili::{Config, Scope, ThreadPool};

use super::{Driver, Measured, inexpressible};
use crate::timing::Effort;
use crate::trial::{Experiment, Trial};
use crate::way::{Tuning, Way, halve};
use crate::work::leak;
use crate::workloads::{Leaf, Trees, Workload};

/// Work is shared only at a heartbeat, and many of the loops end before a stock one comes.
const EAGER_HEARTBEAT: Duration = Duration::from_micros(10);

pub fn ways(experiment: Experiment) -> Vec<Way> {
    match experiment.workload {
        Workload::Loop(_) | Workload::Nest(_) | Workload::JoinTree(_) | Workload::Graph(_) => {
            Way::tuned_grains(experiment, &[Tuning::Eager])
        }
        _ => Vec::new(),
    }
}

pub fn measure(trial: &Trial, effort: Effort) -> Measured {
    let thread_count = NonZero::new(trial.experiment.threads.count());
    let mut config = Config { thread_count, ..Config::default() };
    if trial.way.tuning == Tuning::Eager {
        config.heartbeat_interval = EAGER_HEARTBEAT;
    }
    let (pool, grain) = (leak(ThreadPool::with_config(config)), trial.way.chunk_len());
    let driver = &mut Chili { pool, scope: None, grain };
    Ok(match trial.experiment.workload {
        Workload::Loop(looped) => looped.measure(driver, effort),
        Workload::Nest(nest) => nest.measure(driver, effort, |chili, body| {
            split(chili.scope(), 0..nest.outer, 1, &|scope, outer| {
                split(scope, 0..nest.inner, grain, &|_, inner| body(outer, inner));
            });
        }),
        Workload::JoinTree(tree) => tree.measure(driver, effort),
        Workload::Graph(graph) => graph.build().measure_by_layers(driver, effort),
        _ => return inexpressible(),
    })
}

fn split(
    scope: &mut Scope<'_>,
    range: Range<usize>,
    grain: usize,
    body: &(impl Fn(&mut Scope<'_>, usize) + Sync),
) {
    match halve(&range, grain) {
        // The second closure runs first.
        Some((low, high)) => {
            scope.join(|s| split(s, high, grain, body), |s| split(s, low, grain, body));
        }
        None => range.for_each(|index| body(scope, index)),
    }
}

fn descend(scope: &mut Scope<'_>, depth: u32, leaf: impl Leaf) -> u64 {
    if depth == 0 {
        return leaf();
    }
    let half = move |scope: &mut Scope<'_>| descend(scope, depth - 1, leaf);
    let (left, right) = scope.join(half, half);
    left + right
}

struct Chili {
    pool: &'static ThreadPool,
    scope: Option<Scope<'static>>,
    grain: usize,
}

impl Chili {
    fn scope(&mut self) -> &mut Scope<'static> {
        self.scope.get_or_insert_with(|| self.pool.scope())
    }
}

impl Driver for Chili {
    fn for_each(&mut self, len: usize, body: impl Fn(usize) + Sync) {
        let grain = self.grain;
        split(self.scope(), 0..len, grain, &|_, index| body(index));
    }

    fn rest(&mut self) {
        self.scope = None;
    }
}

impl Trees for Chili {
    fn sum(&mut self, depth: u32, leaf: impl Leaf) -> u64 {
        descend(self.scope(), depth, leaf)
    }
}
