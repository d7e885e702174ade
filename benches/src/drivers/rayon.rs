//! rayon, with the caller as a thread of the global pool, so that no call crosses threads to start.
//!
//! Loops try rayon's adaptive splitting and fixed grains. Graphs try layers and counters. In
//! `rayon_yield` the checkpoint is `yield_now`, which runs one other pending job. It has no executor.

use rayon::prelude::*;
use rayon::{Scope, ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use tactus_platform::{Role, ThreadSpec};

use super::{Driver, Finished, Measured, Scheduler, inexpressible};
use crate::timing::Effort;
use crate::trial::{Experiment, Trial};
use crate::way::{GraphStyle, Way};
use crate::work::leak;
use crate::workloads::{Backlog, Dag, Hitch, Join, Leaf, Trees, Workload};

pub fn ways(experiment: Experiment) -> Vec<Way> {
    let mut ways = Way::grains(experiment);
    match experiment.workload {
        Workload::PingPong(_) | Workload::Hitch(Hitch { checkpoints: true, .. }) => ways.clear(),
        Workload::Loop(_) | Workload::Nest(_) | Workload::Graph(_) => ways.push(Way::default()),
        _ => {}
    }
    ways.extend(Way::for_graph(experiment.workload, GraphStyle::Counters));
    ways
}

/// Background jobs that yield get a column of their own, since they do far less work.
pub fn yielding_ways(experiment: Experiment) -> Vec<Way> {
    match experiment.workload {
        Workload::Hitch(Hitch { checkpoints: true, .. }) => Way::grains(experiment),
        _ => Vec::new(),
    }
}

/// With background jobs in a second pool, a yield would find no frame work to run.
pub fn idle_pool_ways(experiment: Experiment) -> Vec<Way> {
    match experiment.workload {
        Workload::Hitch(Hitch { checkpoints: false, .. }) => Way::grains(experiment),
        _ => Vec::new(),
    }
}

pub fn measure(trial: &Trial, effort: Effort) -> Measured {
    let threads = trial.experiment.threads.count();
    ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
    let driver = &mut Rayon { grain: trial.way.grain };
    Ok(match trial.experiment.workload {
        Workload::Loop(looped) => looped.measure(driver, effort),
        Workload::Nest(nest) => nest.measure(driver, effort, |&mut rayon, body| {
            (0..nest.outer).into_par_iter().for_each(|outer| {
                { rayon }.for_each(nest.inner, |inner| body(outer, inner));
            });
        }),
        Workload::JoinTree(tree) => tree.measure(driver, effort),
        Workload::Graph(graph) if trial.way.graph.is_some() => {
            let dag = graph.build();
            dag.measure(driver, effort, |_| {
                rayon::scope(|scope| dag.roots().for_each(|root| spawn_node(scope, dag, root)));
            })
        }
        Workload::Graph(graph) => graph.build().measure_by_layers(driver, effort),
        Workload::Scope(batch) => batch.measure(driver, effort, |work| {
            rayon::scope(|scope| work.spawn_each(|job| scope.spawn(move |_| work.run(job))));
        }),
        Workload::Tasks(batch) => {
            let finished = leak(Finished::default());
            batch.measure(driver, effort, |work| {
                work.spawn_each(|job| {
                    rayon::spawn(move || {
                        work.run(job);
                        finished.add_one();
                    });
                });
                finished.wait_for(batch.len, yield_now);
            })
        }
        Workload::Hitch(hitch) if trial.scheduler == Scheduler::RayonIdle => {
            let pool = idle_pool(threads)?;
            hitch.measure(driver, effort, |backlog| pool.spawn(move || run_backlog(backlog)))
        }
        Workload::Hitch(hitch) => {
            hitch.measure(driver, effort, |backlog| rayon::spawn(move || run_backlog(backlog)))
        }
        Workload::PingPong(_) | Workload::Engine(_) => return inexpressible(),
    })
}

/// A pool whose threads have the background role's priority, `SCHED_IDLE` on Linux.
fn idle_pool(threads: usize) -> Result<ThreadPool, ThreadPoolBuildError> {
    let start = |worker: rayon::ThreadBuilder| {
        let spec = ThreadSpec::new("rayon-idle", Role::Background);
        let running = tactus_platform::spawn(spec, |_| worker.run())?;
        running.thread().report().refused.map_or(Ok(()), |why| Err(std::io::Error::other(why)))
    };
    ThreadPoolBuilder::new().num_threads(threads).spawn_handler(start).build()
}

/// Runs one job, and queues the next in the same pool.
fn run_backlog(backlog: &'static Backlog) {
    backlog.run_job(yield_now);
    if backlog.is_open() {
        rayon::spawn(move || run_backlog(backlog));
    }
}

fn yield_now() {
    rayon::yield_now();
}

fn spawn_node(scope: &Scope<'_>, dag: &'static Dag, node: usize) {
    scope.spawn(move |scope| dag.run_from(node, |next| spawn_node(scope, dag, next)));
}

#[derive(Clone, Copy)]
struct Rayon {
    grain: Option<usize>,
}

impl Driver for Rayon {
    fn for_each(&mut self, len: usize, body: impl Fn(usize) + Sync) {
        let indices = (0..len).into_par_iter();
        match self.grain {
            Some(grain) => indices.with_min_len(grain).with_max_len(grain).for_each(&body),
            None => indices.for_each(&body),
        }
    }
}

#[derive(Clone, Copy)]
struct RayonJoin;

impl Join for RayonJoin {
    fn join(self, a: impl FnOnce() -> u64 + Send, b: impl FnOnce() -> u64 + Send) -> (u64, u64) {
        rayon::join(a, b)
    }
}

impl Trees for Rayon {
    fn sum(&mut self, depth: u32, leaf: impl Leaf) -> u64 {
        RayonJoin.descend(depth, leaf)
    }
}
