//! forte, with the caller a member of the pool throughout, and the worker passed down by hand.
//!
//! A loop halves its range with joins, as forte's own benchmarks do. The eager way adds the two
//! hints that it offers for loops: `share_now` and `WorkloadHint`. Graphs try layers and counters.
//! Its checkpoint is `yield_now`, which runs one other pending job.

use std::ops::Range;
use std::thread;

use forte::{Scope, ThreadPool, Worker, WorkloadHint};

use super::{Driver, Finished, Measured, inexpressible};
use crate::timing::Effort;
use crate::trial::{Experiment, Trial};
use crate::way::{GraphStyle, Tuning, Way, halve};
use crate::work::leak;
use crate::workloads::{Backlog, Dag, Leaf, Trees, Workload};

static POOL: ThreadPool = ThreadPool::new();

pub fn ways(experiment: Experiment) -> Vec<Way> {
    if experiment.workload.loop_len().is_none() {
        return Way::stock();
    }
    let mut ways = Way::tuned_grains(experiment, &[Tuning::Eager]);
    ways.extend(Way::for_graph(experiment.workload, GraphStyle::Counters));
    ways
}

pub fn measure(trial: &Trial, effort: Effort) -> Measured {
    POOL.resize_to(trial.experiment.threads.workers());
    POOL.with_worker(|worker| measure_on(worker, trial, effort))
}

fn measure_on(worker: &Worker, &Trial { experiment, way, .. }: &Trial, effort: Effort) -> Measured {
    let driver = &mut Forte { worker, way };
    Ok(match experiment.workload {
        Workload::Loop(looped) => looped.measure(driver, effort),
        Workload::Nest(nest) => nest.measure(driver, effort, |_, body| {
            run_loop(worker, nest.outer, Way { grain: None, ..way }, |worker, outer| {
                run_loop(worker, nest.inner, way, |_, inner| body(outer, inner));
            });
        }),
        Workload::JoinTree(tree) => tree.measure(driver, effort),
        Workload::Graph(graph) if way.graph.is_some() => {
            let dag = graph.build();
            dag.measure(driver, effort, |_| {
                worker.scope(|scope| dag.roots().for_each(|root| spawn_node(scope, dag, root)));
            })
        }
        Workload::Graph(graph) => graph.build().measure_by_layers(driver, effort),
        Workload::Scope(batch) => batch.measure(driver, effort, |work| {
            worker.scope(|scope| {
                work.spawn_each(|job| scope.spawn(move |_: &Worker| work.run(job)));
            });
        }),
        Workload::Tasks(batch) => {
            let finished = leak(Finished::default());
            batch.measure(driver, effort, |work| {
                work.spawn_each(|job| {
                    worker.spawn(move |_: &Worker| {
                        work.run(job);
                        finished.add_one();
                    });
                });
                finished.wait_for(batch.len, || _ = worker.yield_now());
            })
        }
        Workload::PingPong(game) => game.measure(driver, effort, |players| {
            players.map(|player| worker.spawn(player)).map(|task| worker.block_on(task))
        }),
        // From outside the pool, or the jobs would wait in the caller's own queue.
        Workload::Hitch(hitch) => hitch.measure(driver, effort, |backlog| {
            thread::scope(|outside| _ = outside.spawn(|| queue(backlog)));
        }),
        Workload::Engine(_) => return inexpressible(),
    })
}

fn queue(backlog: &'static Backlog) {
    if backlog.is_open() {
        POOL.spawn(move |worker: &Worker| {
            backlog.run_job(|| _ = worker.yield_now());
            queue(backlog);
        });
    }
}

fn spawn_node<'scope>(scope: &'scope Scope<'scope, '_>, dag: &'static Dag, node: usize) {
    scope.spawn(move |_: &Worker| dag.run_from(node, |next| spawn_node(scope, dag, next)));
}

fn run_loop(worker: &Worker, len: usize, way: Way, body: impl Fn(&Worker, usize) + Sync) {
    let hint = (way.tuning == Tuning::Eager).then(WorkloadHint::new);
    split(worker, 0..len, way.chunk_len(), &|worker, chunk| {
        if hint.is_some() && worker.first_in_tree() {
            worker.share_now();
        }
        chunk.for_each(|index| body(worker, index));
        if let Some(hint) = hint {
            hint.complete_part(worker);
        }
    });
}

fn split(
    worker: &Worker,
    range: Range<usize>,
    grain: usize,
    run_chunk: &(impl Fn(&Worker, Range<usize>) + Sync),
) {
    match halve(&range, grain) {
        // The second closure runs first.
        Some((low, high)) => {
            worker.join(|w| split(w, high, grain, run_chunk), |w| split(w, low, grain, run_chunk));
        }
        None => run_chunk(worker, range),
    }
}

fn descend(worker: &Worker, depth: u32, leaf: impl Leaf) -> u64 {
    if depth == 0 {
        return leaf();
    }
    let half = move |worker: &Worker| descend(worker, depth - 1, leaf);
    let (left, right) = worker.join(half, half);
    left + right
}

struct Forte<'a> {
    worker: &'a Worker,
    way: Way,
}

impl Driver for Forte<'_> {
    fn for_each(&mut self, len: usize, body: impl Fn(usize) + Sync) {
        run_loop(self.worker, len, self.way, |_, index| body(index));
    }
}

impl Trees for Forte<'_> {
    fn sum(&mut self, depth: u32, leaf: impl Leaf) -> u64 {
        descend(self.worker, depth, leaf)
    }
}
