use std::sync::Arc;

use tactus_jobs::{map, reduce};

use crate::support::*;

#[test]
fn a_map_keeps_its_order() {
    at_every_width(|| {
        for len in [0, 1, 2, 1000, 70_000] {
            assert!(map(0..len, |n| n * 3).into_iter().eq((0..len).map(|n| n * 3)));
            assert_eq!(map(0..len, |_| ()).len(), len);
        }
        assert_eq!(map(&["a", "b", "c"], |text| text.repeat(2)), ["aa", "bb", "cc"]);
    });
}

#[test]
fn a_panic_drops_the_results_made_so_far() {
    at_every_width(|| {
        let result = Arc::new(());
        let make = |n| if n == 700 { fail("item") } else { result.clone() };
        assert_eq!(panic_message(|| _ = map(0..1000, make)), "item");
        assert_eq!(panic_message(|| _ = reduce(0..1000, make, |first, _| first)), "item");
        assert_eq!(Arc::strong_count(&result), 1);
    });
}

#[test]
fn a_sum_of_floats_has_the_same_bits_at_every_width() {
    let mut random = fastrand::Rng::with_seed(1);
    let values: Vec<_> = (0..100_003).map(|_| (random.f32() * 20.0).exp()).collect();
    let sum = || reduce(&values, |&value| value, |a, b| a + b).unwrap().to_bits();
    let alone = sum();
    at_every_width(|| (0..5).for_each(|_| assert_eq!(sum(), alone)));
}

#[test]
fn a_reduction_keeps_its_order() {
    at_every_width(|| {
        for len in [0, 1, 255, 256, 257, 1000] {
            let joined = reduce(0..len, |n| format!("{n} "), |a, b| a + &b);
            assert_eq!(joined, (0..len).map(|n| format!("{n} ")).reduce(|a, b| a + &b));
        }
    });
}

#[test]
fn large_values_reduce() {
    at_every_width(|| {
        let add = |a: [usize; 512], b: [usize; 512]| std::array::from_fn(|at| a[at] + b[at]);
        assert_eq!(reduce(0..600, |n| [n; 512], add), Some([179_700; 512]));
    });
}
