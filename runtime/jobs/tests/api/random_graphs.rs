//! Random graphs of nodes, with random tiers, costs and panics, against a serial model.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;
use tactus_jobs::{Graph, GraphBuilder, Jobs, block_on};

use crate::support::*;

/// What each node does in one run, and what it has done.
struct Round {
    costs: Vec<u64>,
    panics: Vec<bool>,
    runs: Vec<AtomicUsize>,
    /// Nodes that started before something that they need had finished.
    early: AtomicUsize,
}

/// `needs` lists each node's dependencies, all of them earlier nodes. They are added in any order.
fn build(needs: &[Vec<usize>], random: &mut Rng) -> Graph<'static, Round> {
    let (mut builder, mut order) = (GraphBuilder::new(), Vec::from_iter(0..needs.len()));
    random.shuffle(&mut order);
    let mut ids = vec![None; needs.len()];
    for node in order {
        let needs = needs[node].clone();
        ids[node] = Some(builder.node("node", move |round: &Round| {
            if needs.iter().any(|&need| round.runs[need].load(Relaxed) == 0) {
                round.early.fetch_add(1, Relaxed);
            }
            busy(round.costs[node]);
            round.runs[node].fetch_add(1, Relaxed);
            if round.panics[node] {
                fail("planned");
            }
        }));
    }
    for (node, needs) in needs.iter().enumerate() {
        needs.iter().for_each(|&need| builder.edge(ids[need].unwrap(), ids[node].unwrap()));
    }
    builder.build().unwrap()
}

fn check(jobs: &Jobs, seed: u64) {
    let mut random = Rng::with_seed(seed);
    let count = random.usize(1..200);
    let needs: Vec<Vec<_>> = (0..count)
        .map(|node| (0..random.usize(..4).min(node)).map(|_| random.usize(..node)).collect())
        .collect();
    let costs: Vec<_> = (0..count).map(|_| random.choice([0, 0, 300, 8000]).unwrap()).collect();
    let mut graph = build(&needs, &mut random);
    // Enough runs, and changes of cost, for the graph to be planned again.
    for run in 0..20 {
        let may_panic = random.bool();
        let round = Round {
            costs: if run % 10 < 5 { costs.clone() } else { vec![0; count] },
            panics: (0..count).map(|_| may_panic && random.u8(..30) == 0).collect(),
            runs: (0..count).map(|_| AtomicUsize::new(0)).collect(),
            early: AtomicUsize::new(0),
        };
        let shuffled = random.u8(..5) == 0;
        let job = jobs.run(random.choice(TIERS).unwrap(), "run", move || {
            let result = if shuffled { graph.run_shuffled(&round, run) } else { graph.run(&round) };
            (graph, round, result)
        });
        let (same, round, result) =
            if random.bool() { jobs.frame(|| job.wait()) } else { block_on(job) }.unwrap();
        graph = same;

        let mut expected = Vec::new();
        for needs in &needs {
            let runs = needs.iter().all(|&need| expected[need] == 1 && !round.panics[need]);
            expected.push(usize::from(runs));
        }
        let runs = Vec::from_iter(round.runs.into_iter().map(AtomicUsize::into_inner));
        assert_eq!((runs, round.early.into_inner()), (expected, 0), "seed {seed}, run {run}");
        assert_eq!(result.is_err(), round.panics.contains(&true), "seed {seed}, run {run}");
    }
}

#[test]
fn nodes_run_once_in_order_unless_something_that_they_need_panics() {
    for workers in 0..=16 {
        let jobs = pool(workers, 1 + workers % 3);
        (0..4).for_each(|case| check(&jobs, workers as u64 * 100 + case));
    }
}
