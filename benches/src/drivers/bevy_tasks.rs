//! bevy_tasks, whose caller runs the pool's tasks while it waits in a scope.
//!
//! A loop is a task per chunk, as in its `par_chunk_map`. Graphs try layers and counters. It has no
//! join. Background jobs that yield share the pool. Blind ones get a second pool, as they do in
//! Bevy: in one pool the waiting caller would adopt them, many in a row.

use bevy_tasks::{Scope, Task, TaskPool, TaskPoolBuilder};

use super::{Driver, Measured, inexpressible};
use crate::timing::Effort;
use crate::trial::{Experiment, Trial};
use crate::way::{GraphStyle, Way};
use crate::work::leak;
use crate::workloads::{Backlog, Dag, Workload};

pub fn ways(experiment: Experiment) -> Vec<Way> {
    if let Workload::JoinTree(_) = experiment.workload {
        return Vec::new();
    }
    let mut ways = Way::grains(experiment);
    ways.extend(Way::for_graph(experiment.workload, GraphStyle::Counters));
    ways
}

pub fn measure(&Trial { experiment, way, .. }: &Trial, effort: Effort) -> Measured {
    let new_pool =
        || leak(TaskPoolBuilder::new().num_threads(experiment.threads.workers()).build());
    let pool = new_pool();
    let driver = &mut Bevy { pool, way };
    Ok(match experiment.workload {
        Workload::Loop(looped) => looped.measure(driver, effort),
        Workload::Nest(nest) => nest.measure(driver, effort, |_, body| {
            Bevy { pool, way: Way::default() }.for_each(nest.outer, |outer| {
                Bevy { pool, way }.for_each(nest.inner, |inner| body(outer, inner));
            });
        }),
        Workload::Graph(graph) if way.graph.is_some() => {
            let dag = graph.build();
            dag.measure(driver, effort, |_| {
                pool.scope(|scope| dag.roots().for_each(|root| spawn_node(scope, dag, root)));
            })
        }
        Workload::Graph(graph) => graph.build().measure_by_layers(driver, effort),
        Workload::Scope(batch) => batch.measure(driver, effort, |work| {
            pool.scope(|scope| {
                _ = work.spawn_each(|job| scope.spawn(async move { work.run(job) }))
            });
        }),
        Workload::Tasks(batch) => batch.measure(driver, effort, |work| {
            wait_for(pool, work.spawn_each(|job| pool.spawn(async move { work.run(job) })));
        }),
        Workload::PingPong(game) => game.measure(driver, effort, |players| {
            let results = wait_for(pool, players.map(|player| pool.spawn(player)).into());
            results.try_into().expect("a result for each task")
        }),
        Workload::Hitch(hitch) => {
            let background = if hitch.checkpoints { pool } else { new_pool() };
            hitch.measure(driver, effort, |backlog| queue(background, backlog))
        }
        Workload::JoinTree(_) | Workload::Engine(_) => return inexpressible(),
    })
}

/// Waits inside a scope, where the caller helps. In `block_on` it would only sleep.
fn wait_for<T: Send + 'static>(pool: &TaskPool, tasks: Vec<Task<T>>) -> Vec<T> {
    let gather = async {
        let mut results = Vec::new();
        for task in tasks {
            results.push(task.await);
        }
        results
    };
    pool.scope(|scope| scope.spawn_on_scope(gather)).remove(0)
}

fn queue(pool: &'static TaskPool, backlog: &'static Backlog) {
    if backlog.is_open() {
        let job = async move {
            backlog.run_async_job().await;
            queue(pool, backlog);
        };
        pool.spawn(job).detach();
    }
}

fn spawn_node<'scope>(scope: &'scope Scope<'scope, '_, ()>, dag: &'static Dag, node: usize) {
    scope.spawn(async move { dag.run_from(node, |next| spawn_node(scope, dag, next)) });
}

struct Bevy {
    pool: &'static TaskPool,
    way: Way,
}

impl Driver for Bevy {
    fn for_each(&mut self, len: usize, body: impl Fn(usize) + Sync) {
        let (way, body) = (self.way, &body);
        self.pool.scope(|scope| {
            for chunk in 0..way.chunk_count(len) {
                let items = way.chunk(chunk, len);
                scope.spawn(async move { items.for_each(body) });
            }
        });
    }
}
