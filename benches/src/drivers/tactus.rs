//! Tactus, as a game drives it: the default configuration, frames, and no grain or hint.

use std::io;

use tactus_jobs::{GraphBuilder, Jobs, Spawner, Tier, checkpoint, for_each};
use tactus_profiler::{RecorderSettings, Recording};

use super::{Driver, Measured, Scheduler, inexpressible};
use crate::timing::Effort;
use crate::trial::{Threads, Trial};
use crate::work::leak;
use crate::workloads::{Backlog, Join, Leaf, Trees, Workload};

pub fn measure(trial: &Trial, effort: Effort) -> Measured {
    let threads = trial.experiment.threads;
    let recorder = RecorderSettings { workers: threads.workers(), ..RecorderSettings::default() };
    // First, since it covers the threads that start after it.
    let _recording = (trial.scheduler == Scheduler::TactusRecorded)
        .then(|| Recording::start(recorder))
        .transpose()?;
    let jobs = start(threads)?;
    jobs.coordinate(|| measure_on(leak(jobs.spawner()), trial.experiment.workload, effort))
}

fn start(threads: Threads) -> io::Result<Jobs> {
    match threads {
        Threads::PerCore => Jobs::new(),
        Threads::Crowded(_) => Jobs::with_workers(threads.workers()),
    }
}

fn measure_on(jobs: &'static Spawner, workload: Workload, effort: Effort) -> Measured {
    let driver = &mut Tactus(jobs);
    Ok(match workload {
        Workload::Loop(looped) => looped.measure(driver, effort),
        Workload::Nest(nest) => nest.measure(driver, effort, |_, body| {
            for_each(0..nest.outer, |outer| for_each(0..nest.inner, |inner| body(outer, inner)));
        }),
        Workload::JoinTree(tree) => tree.measure(driver, effort),
        Workload::Graph(graph) => {
            let (dag, mut builder, mut ids) = (graph.build(), GraphBuilder::new(), Vec::new());
            for (number, node) in dag.nodes.iter().enumerate() {
                ids.push(builder.node("node", move |()| dag.run(number)));
                node.predecessors.iter().for_each(|&from| builder.edge(ids[from], ids[number]));
            }
            let mut graph = builder.build()?;
            dag.measure(driver, effort, |_| graph.run(&()).expect("no node panics"))
        }
        Workload::Scope(batch) => batch.measure(driver, effort, |work| {
            tactus_jobs::scope(|scope| work.spawn_each(|job| scope.spawn(move || work.run(job))));
        }),
        Workload::Tasks(batch) => batch.measure(driver, effort, |work| {
            let tasks =
                work.spawn_each(|job| jobs.run(Tier::Normal, "task", move || work.run(job)));
            tasks.into_iter().for_each(|task| task.wait().expect("no task fails"));
        }),
        Workload::PingPong(game) => game.measure(driver, effort, |players| {
            players
                .map(|player| jobs.run_async(Tier::Normal, "player", player))
                .map(|task| task.wait().expect("no task fails"))
        }),
        Workload::Hitch(hitch) => hitch.measure(driver, effort, |backlog| queue(jobs, backlog)),
        Workload::Engine(_) => return inexpressible(),
    })
}

fn queue(jobs: &'static Spawner, backlog: &'static Backlog) {
    if backlog.is_open() {
        drop(jobs.run(Tier::Background, "backlog", move || {
            backlog.run_job(checkpoint);
            queue(jobs, backlog);
        }));
    }
}

struct Tactus(&'static Spawner);

impl Driver for Tactus {
    fn for_each(&mut self, len: usize, body: impl Fn(usize) + Sync) {
        for_each(0..len, body);
    }

    fn frame<R>(&mut self, body: impl FnOnce(&mut Self) -> R) -> R {
        self.0.frame(|| body(self))
    }
}

#[derive(Clone, Copy)]
struct TactusJoin;

impl Join for TactusJoin {
    fn join(self, a: impl FnOnce() -> u64 + Send, b: impl FnOnce() -> u64 + Send) -> (u64, u64) {
        tactus_jobs::join(a, b)
    }
}

impl Trees for Tactus {
    fn sum(&mut self, depth: u32, leaf: impl Leaf) -> u64 {
        TactusJoin.descend(depth, leaf)
    }
}
