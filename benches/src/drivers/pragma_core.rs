//! pragma_core, whose caller helps while it waits.
//!
//! Loops are `parallel_for_chunks` with a fixed grain, which its docs advise for costly items.
//! Graphs try its `FrameGraph`, layers and counters. Its idle spin is tried longer and off.
//! Background jobs use its Background priority; those that yield are its async tasks.

use pragma_core::prelude::*;

use super::{Driver, Measured, inexpressible};
use crate::timing::Effort;
use crate::trial::{Experiment, Trial};
use crate::way::{GraphStyle, Tuning, Way};
use crate::work::leak;
use crate::workloads::{Backlog, Dag, Join, Leaf, Trees, Workload};

/// Milliseconds' worth, which outlasts any serial stretch of a frame.
const EAGER_SPIN_ROUNDS: u32 = 100_000;

const NO_PANIC: &str = "no job panics";

pub fn ways(experiment: Experiment) -> Vec<Way> {
    let mut ways = Way::tuned_grains(experiment, &[Tuning::Eager, Tuning::Frugal]);
    for style in [GraphStyle::Native, GraphStyle::Counters] {
        let stock = Way::for_graph(experiment.workload, style);
        ways.extend(stock.into_iter().flat_map(|way| [way, Way { tuning: Tuning::Eager, ..way }]));
    }
    ways
}

pub fn measure(&Trial { experiment, way, .. }: &Trial, effort: Effort) -> Measured {
    let config = PoolConfig::default().with_workers(experiment.threads.workers().max(1));
    let pool = leak(ThreadPool::new(match way.tuning {
        Tuning::Stock => config,
        Tuning::Eager => config.with_idle_spin(EAGER_SPIN_ROUNDS),
        Tuning::Frugal => config.with_idle_spin(0),
    })?);
    let grain = way.chunk_len();
    let driver = &mut Pragma { pool, grain };
    Ok(match experiment.workload {
        Workload::Loop(looped) => looped.measure(driver, effort),
        Workload::Nest(nest) => nest.measure(driver, effort, |_, body| {
            Pragma { pool, grain: 1 }.for_each(nest.outer, |outer| {
                Pragma { pool, grain }.for_each(nest.inner, |inner| body(outer, inner));
            });
        }),
        Workload::JoinTree(tree) => tree.measure(driver, effort),
        Workload::Graph(graph) => {
            let dag = graph.build();
            match way.graph {
                None => dag.measure_by_layers(driver, effort),
                Some(GraphStyle::Counters) => dag.measure(driver, effort, |_| {
                    pool.scope(|scope| dag.roots().for_each(|root| spawn_node(scope, dag, root)))
                        .expect(NO_PANIC);
                }),
                Some(GraphStyle::Native) => {
                    let (mut graph, mut world) = (frame_graph(dag)?, Resources::new());
                    dag.measure(driver, effort, |_| graph.run(pool, &mut world).expect(NO_PANIC))
                }
            }
        }
        Workload::Scope(batch) => batch.measure(driver, effort, |work| {
            pool.scope(|scope| work.spawn_each(|job| scope.spawn(move || work.run(job))))
                .expect(NO_PANIC);
        }),
        Workload::Tasks(batch) => batch.measure(driver, effort, |work| {
            let tasks = work.spawn_each(|job| pool.spawn(Priority::Normal, move || work.run(job)));
            tasks.into_iter().for_each(|task| task.join().expect(NO_PANIC));
        }),
        Workload::PingPong(game) => {
            let executor = Executor::new(pool, AsyncConfig::default())?;
            game.measure(driver, effort, |players| {
                let tasks = players.map(|player| executor.spawn_async(player));
                tasks.map(|task| task.wait().expect(NO_PANIC))
            })
        }
        Workload::Hitch(hitch) if hitch.checkpoints => {
            let executor = leak(Executor::new(pool, AsyncConfig::default())?);
            hitch.measure(driver, effort, |backlog| queue_async(executor, backlog))
        }
        Workload::Hitch(hitch) => hitch.measure(driver, effort, |backlog| queue(pool, backlog)),
        Workload::Engine(_) => return inexpressible(),
    })
}

fn frame_graph(dag: &'static Dag) -> Result<FrameGraph, GraphError> {
    let mut builder = FrameGraph::builder();
    for (number, node) in dag.nodes.iter().enumerate() {
        builder.task(
            number.to_string(),
            |task| node.predecessors.iter().fold(task, |task, from| task.after(from.to_string())),
            move |_| dag.run(number),
        );
    }
    builder.build()
}

fn spawn_node(scope: Scope<'_, '_>, dag: &'static Dag, node: usize) {
    scope.spawn(move || dag.run_from(node, |next| spawn_node(scope, dag, next)));
}

fn queue(pool: &'static ThreadPool, backlog: &'static Backlog) {
    if backlog.is_open() {
        drop(pool.spawn(Priority::Background, move || {
            backlog.run_job(|| {});
            queue(pool, backlog);
        }));
    }
}

fn queue_async(executor: &'static Executor, backlog: &'static Backlog) {
    if backlog.is_open() {
        let job = async move {
            backlog.run_async_job().await;
            queue_async(executor, backlog);
        };
        executor.spawn_async(job).detach();
    }
}

struct Pragma {
    pool: &'static ThreadPool,
    grain: usize,
}

impl Driver for Pragma {
    fn for_each(&mut self, len: usize, body: impl Fn(usize) + Sync) {
        // It loops only over slices. One of units allocates nothing.
        let run_chunk = |start, chunk: &mut [()]| (start..start + chunk.len()).for_each(&body);
        (self.pool.parallel_for_chunks(&mut vec![(); len], Grain::Fixed(self.grain), run_chunk))
            .expect(NO_PANIC);
    }
}

impl Join for &ThreadPool {
    fn join(self, a: impl FnOnce() -> u64 + Send, b: impl FnOnce() -> u64 + Send) -> (u64, u64) {
        ThreadPool::join(self, a, b).expect(NO_PANIC)
    }
}

impl Trees for Pragma {
    fn sum(&mut self, depth: u32, leaf: impl Leaf) -> u64 {
        self.pool.descend(depth, leaf)
    }
}
