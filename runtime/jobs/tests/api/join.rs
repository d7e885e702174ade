use tactus_jobs::join;

use crate::support::*;

fn fibonacci(n: u32) -> u64 {
    if n < 2 {
        return n.into();
    }
    let (a, b) = join(|| fibonacci(n - 1), || fibonacci(n - 2));
    a + b
}

#[test]
fn a_tree_of_joins_gives_the_same_result_at_every_width() {
    at_every_width(|| assert_eq!(fibonacci(24), 46_368));
}

#[test]
fn the_halves_run_side_by_side() {
    let jobs = pool(1, 1);
    for _ in 0..200 {
        let gate = Gate::default();
        let meet = || (gate.meet(2), thread_name()).1;
        assert_eq!(jobs.enter(|| join(meet, meet)), (thread_name(), "worker-1".into()));
    }
}

#[test]
fn a_panic_in_either_half_reaches_the_caller() {
    at_every_width(|| {
        assert_eq!(panic_message(|| _ = join(|| fail("first"), || ())), "first");
        assert_eq!(panic_message(|| _ = join(|| (), || fail("second"))), "second");
        assert_eq!(fibonacci(10), 55);
    });
}

#[test]
fn a_panicking_caller_waits_for_the_half_that_borrows_from_it() {
    let (started, mut finished) = (Gate::default(), false);
    let second = || {
        started.open();
        busy(5_000_000);
        finished = true;
    };
    let first = || {
        started.wait();
        fail("first")
    };
    assert_eq!(panic_message(|| _ = pool(1, 1).enter(|| join(first, second))), "first");
    assert!(finished);
}

#[test]
fn many_outside_threads_can_call_in_at_once() {
    let (jobs, all_inside) = (pool(2, 1), Gate::default());
    std::thread::scope(|threads| {
        for _ in 0..8 {
            threads
                .spawn(|| assert_eq!(jobs.enter(|| (all_inside.meet(8), fibonacci(20)).1), 6765));
        }
    });
}
