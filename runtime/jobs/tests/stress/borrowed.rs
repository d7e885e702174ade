//! Scenarios whose work borrows from its caller: joins, scopes, loops and graphs.

use std::thread;

use fastrand::Rng;
use tactus_jobs::{
    GraphBuilder, ParallelSlice, PerWorker, Scope, Spawner, for_each, join, lock, map, reduce,
    scope,
};

use super::support::Plain;

pub fn forks(_: &Spawner, random: &mut Rng) {
    let mut values = vec![0; random.usize(..3000)];
    fork_over(&mut values, random.u64(..));
    assert!(values.iter().all(|&value| value == 1));
}

/// Adds one to each value, through joins, scopes and loops nested at random.
pub fn fork_over(values: &mut [usize], seed: u64) {
    let mut random = Rng::with_seed(seed);
    let (seeds, half) = ([random.u64(..), random.u64(..)], values.len() / 2);
    match random.u8(..4) {
        _ if values.len() < 8 => values.iter_mut().for_each(|value| *value += 1),
        0 => values.par_chunks(half / 3, |at, part| fork_over(part, seeds[0] ^ at as u64)),
        1 => scope(|scope| scatter(scope, values, seeds[0])),
        _ => {
            let (left, right) = values.split_at_mut(half);
            join(|| fork_over(left, seeds[0]), || fork_over(right, seeds[1]));
        }
    }
}

/// Spawns from the scope's jobs, and as strays: from inside a join, and from a foreign thread.
fn scatter<'scope>(scope: &'scope Scope<'scope, '_>, values: &'scope mut [usize], seed: u64) {
    let mut random = Rng::with_seed(seed);
    let (left, right) = values.split_at_mut(values.len() / 2);
    let seeds = [random.u64(..), random.u64(..)];
    let left = move || scope.spawn(move || fork_over(left, seeds[0]));
    let right = move || match right.len() {
        ..8 => fork_over(right, seeds[1]),
        _ => scope.spawn(move || scatter(scope, right, seeds[1])),
    };
    match random.u8(..100) {
        0 => thread::scope(|threads| _ = (threads.spawn(left), right())),
        1..40 => _ = join(left, right),
        _ => _ = (left(), right()),
    }
}

pub fn loops(_: &Spawner, random: &mut Rng) {
    let len = random.usize(1..5000);
    let (squares, mut sums) = (map(0..len, |n| Box::new(n * n)), map(0..len, |n| n));
    let (mut visits, sevens) = (PerWorker::<usize>::new(), lock::Mutex::new("sevens", 0));
    for_each((&mut sums, &squares, 0..len), |(sum, square, n)| {
        *sum += **square;
        visits.with(|visits| *visits += 1);
        n.is_multiple_of(7).then(|| *sevens.lock() += 1);
    });
    assert_eq!(reduce(&sums, |&sum| sum, |a, b| a + b), Some((len - 1) * len * (len + 1) / 3));
    assert_eq!(visits.iter_mut().map(|visits| *visits).sum::<usize>(), len);
    assert_eq!(sevens.into_inner(), len.div_ceil(7));
}

pub fn graph(_: &Spawner, random: &mut Rng) {
    let runs = Plain::many(random.usize(1..60));
    let (mut builder, mut nodes) = (GraphBuilder::<usize>::new(), Vec::new());
    for node in 0..runs.len() {
        let before: Vec<_> =
            (0..node.min(random.usize(..4))).map(|_| random.usize(..node)).collect();
        let (runs, inputs, size) = (&runs, before.clone(), random.usize(..100));
        nodes.push(builder.node("node", move |&run| {
            assert!(inputs.iter().all(|&input| runs[input].get() == run));
            fork_over(&mut vec![0; size], run as u64);
            assert_eq!(runs[node].bump(), run);
        }));
        before.iter().for_each(|&before| builder.edge(nodes[before], nodes[node]));
    }
    let mut graph = builder.build().unwrap();
    (1..=4).for_each(|run| graph.run(&run).unwrap());
    assert!(runs.iter().all(|runs| runs.get() == 4));
}
