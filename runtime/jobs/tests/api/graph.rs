use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use tactus_jobs::{GraphBuilder, TaskError};

use crate::support::*;

#[test]
fn nodes_of_random_graphs_run_once_and_after_their_dependencies() {
    at_every_width(|| {
        for seed in 0..12 {
            let mut random = fastrand::Rng::with_seed(seed);
            let count = random.usize(1..200);
            let runs: Vec<_> = (0..count).map(|_| AtomicUsize::new(0)).collect();
            let mut builder = GraphBuilder::<usize>::new();
            let mut nodes = Vec::new();
            for node in 0..count {
                let needs: Vec<_> =
                    (0..random.usize(..4).min(node)).map(|_| random.usize(..node)).collect();
                let (cost, runs, checks) =
                    (random.choice([0, 0, 300, 8000]).unwrap(), &runs, needs.clone());
                nodes.push(builder.node("node", move |&round| {
                    assert!(checks.iter().all(|&need| runs[need].load(Relaxed) == round + 1));
                    busy(if round % 10 < 5 { cost } else { 0 });
                    assert_eq!(runs[node].fetch_add(1, Relaxed), round);
                }));
                needs.into_iter().for_each(|need| builder.edge(nodes[need], nodes[node]));
            }
            let mut graph = builder.build().unwrap();
            (0..20).for_each(|round| graph.run(&round).unwrap());
            assert!(runs.iter().all(|runs| runs.load(Relaxed) == 20), "seed {seed}");
        }
    });
}

#[test]
fn independent_nodes_run_side_by_side() {
    let mut builder = GraphBuilder::<Gate>::new();
    let start = builder.node("start", |_| ());
    for _ in 0..4 {
        let node = builder.node("meet", |gate| gate.meet(4));
        builder.edge(start, node);
    }
    let gate = Gate::default();
    pool(3, 1).frame(|| builder.build().unwrap().run(&gate)).unwrap();
    assert_eq!(gate.count(), 4);
}

#[test]
fn a_panic_cancels_only_its_dependants_and_the_next_run_is_whole() {
    at_every_width(|| {
        // Enough chains of three that the later runs are fused.
        let ran = AtomicUsize::new(0);
        let mut builder = GraphBuilder::<bool>::new();
        for chain in 0..30 {
            let first =
                builder.node("first", move |&bad| assert!(!(bad && chain == 7) || fail("boom")));
            let [second, third] =
                [(); 2].map(|()| builder.node("later", |_| _ = ran.fetch_add(1, Relaxed)));
            builder.edge(first, second);
            builder.edge(second, third);
        }
        let mut graph = builder.build().unwrap();
        for _ in 0..3 {
            let Err(TaskError::Panicked { label, message }) = graph.run(&true) else { panic!() };
            assert_eq!((label.name, message.as_str(), ran.swap(0, Relaxed)), ("first", "boom", 58));
            graph.run(&false).unwrap();
            assert_eq!(ran.swap(0, Relaxed), 60);
        }
    });
}

#[test]
fn a_cycle_is_named() {
    let mut builder = GraphBuilder::<()>::new();
    let [after, a, b, c] = ["after", "a", "b", "c"].map(|name| builder.node(name, |()| ()));
    [(a, b), (b, c), (c, a), (c, after)].into_iter().for_each(|(from, to)| builder.edge(from, to));
    let error = builder.build().err().unwrap();
    assert_eq!(error.to_string(), "the graph has a cycle: a -> b -> c -> a");
}

#[test]
fn an_empty_graph_runs() {
    assert!(GraphBuilder::<()>::new().build().unwrap().run(&()).is_ok());
}

#[test]
fn shuffled_runs_reach_every_legal_order_and_repeat_by_seed() {
    let mut builder = GraphBuilder::<Log<&str>>::new();
    let [a, b, _] = ["a", "b", "c"].map(|name| builder.node(name, move |log| log.push(name)));
    builder.edge(a, b);
    let mut graph = builder.build().unwrap();
    let mut order = |seed| {
        let log = Log::new();
        graph.run_shuffled(&log, seed).unwrap();
        log.events().concat()
    };
    assert!((0..20).all(|seed| order(seed) == order(seed)));
    assert!(
        std::collections::BTreeSet::from_iter((0..64).map(order)).iter().eq(["abc", "acb", "cab"])
    );
}
