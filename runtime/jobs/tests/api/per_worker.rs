use tactus_jobs::{PerWorker, for_each};

use crate::support::*;

#[test]
fn every_thread_has_a_value_of_its_own() {
    let (mut counts, gate) = (PerWorker::<usize>::new(), Gate::default());
    pool(3, 1).enter(|| for_each(0..4, |_| counts.with(|count| (gate.meet(4), *count += 1).1)));
    assert_eq!(Vec::from_iter(counts.iter_mut().map(|count| *count)), [1; 4]);
}

#[test]
fn nested_uses_lose_nothing() {
    at_every_width(|| {
        let mut found = PerWorker::<Vec<usize>>::new();
        for_each(0..40, |outer| {
            found.with(|list| {
                for_each(1..50, |inner| found.with(|list| list.push(outer * 50 + inner)));
                list.push(outer * 50);
            });
        });
        let mut found: Vec<_> = found.iter_mut().flat_map(std::mem::take).collect();
        found.sort_unstable();
        assert!(found.into_iter().eq(0..2000));
    });
}
