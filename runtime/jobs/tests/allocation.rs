//! Counts the whole process's allocations, so it is one test in a binary of its own.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicIsize, AtomicUsize};

use tactus_jobs::{
    Event, GraphBuilder, Jobs, ParallelSlice, Tier, any, for_each, join, reduce, scope,
};

/// Which thread first needs a deeper record or a longer queue is up to the OS, so no fixed number of
/// runs warms them all. Work is warm once this many runs in a row allocate nothing. That is more
/// than lie between two measurements of a loop, or two plans of a graph.
const QUIET_RUNS: usize = 100;
const MOST_RUNS: usize = 3000;

// Statistics that order nothing.
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
static BLOCKS_IN_USE: AtomicIsize = AtomicIsize::new(0);

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        BLOCKS_IN_USE.fetch_add(1, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        BLOCKS_IN_USE.fetch_sub(1, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn falls_quiet(mut work: impl FnMut()) -> bool {
    let mut quiet_runs = 0;
    (0..MOST_RUNS).any(|_| {
        let before = ALLOCATIONS.load(Relaxed);
        work();
        quiet_runs = if ALLOCATIONS.load(Relaxed) == before { quiet_runs + 1 } else { 0 };
        quiet_runs == QUIET_RUNS
    })
}

fn compute(steps: usize) -> usize {
    (0..steps).fold(1, |x, _| black_box(x ^ 3))
}

fn tree(depth: u32) {
    match depth {
        0 => _ = compute(200),
        _ => _ = join(|| tree(depth - 1), || tree(depth - 1)),
    }
}

/// Checks each kind of borrowed work, inside whatever `around` opens.
fn check_borrowed_work(place: &str, around: impl Fn(&mut dyn FnMut())) {
    let (mut values, mut builder) = (vec![100; 1000], GraphBuilder::<()>::new());
    let nodes =
        Vec::from_iter((0..100).map(|n| builder.node("node", move |()| _ = compute(n * 20))));
    (1..100).for_each(|n| builder.edge(nodes[n / 3], nodes[n]));
    let mut graph = builder.build().unwrap();
    let check = |name: &str, work: &mut dyn FnMut()| {
        assert!(falls_quiet(|| around(work)), "{name} keeps allocating {place}");
    };
    check("nothing", &mut || ());
    check("a join", &mut || tree(8));
    check("a loop", &mut || values.par_for_each(|steps| _ = compute(*steps)));
    check("a nested loop", &mut || for_each(0..8, |_| for_each(0..50, |_| _ = compute(200))));
    check("a reduction", &mut || _ = reduce(&values, |&steps| compute(steps), |a, b| a + b));
    check("a graph", &mut || graph.run(&()).unwrap());
    check("a scope", &mut || {
        let large = [1_u8; 200];
        scope(|scope| {
            (0..300).for_each(|_| scope.spawn(|| _ = compute(200)));
            scope.spawn_named("large", move || _ = black_box(large));
            for_each(0..4, |_| scope.spawn(|| ()));
        });
    });
}

fn check_that_finished_waits_leave_nothing_behind() {
    let (jobs, quit) = (Jobs::with_workers(1).unwrap(), Event::new("quit"));
    let coordinator = jobs.on_thread("coordinator").unwrap();
    let blocks_after = |frames| {
        for _ in 0..frames {
            jobs.frame(|| {
                any([quit.handle(), coordinator.run(Tier::Normal, "work", || ())]).wait()
            })
            .unwrap();
        }
        BLOCKS_IN_USE.load(Relaxed)
    };
    let (warm, later) = (blocks_after(100), blocks_after(2000));
    assert!(later - warm < 100, "{warm} blocks grew to {later}");
}

#[test]
fn warm_work_allocates_nothing_and_finished_work_keeps_nothing() {
    assert!(!falls_quiet(|| drop(black_box(Box::new(0)))), "the allocator does not count");
    check_borrowed_work("with no scheduler", |work| work());
    for workers in [0, 1, 3] {
        let jobs = Jobs::with_workers(workers).unwrap();
        check_borrowed_work(&format!("in frames with {workers} workers"), |work| jobs.frame(work));
    }
    check_that_finished_waits_leave_nothing_behind();
}
