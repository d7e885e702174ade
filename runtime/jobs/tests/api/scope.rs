use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use tactus_jobs::{Scope, for_each, join, scope};

use crate::support::*;

#[test]
fn every_job_runs_once() {
    at_every_width(|| {
        let mut runs = vec![0_u8; 50_000];
        scope(|scope| runs.iter_mut().for_each(|runs| scope.spawn(|| *runs += 1)));
        assert!(runs.iter().all(|&runs| runs == 1));
    });
}

#[test]
fn jobs_can_spawn_jobs() {
    fn branch<'s>(scope: &'s Scope<'s, '_>, depth: u32, leaves: &'s AtomicUsize) {
        match depth {
            0 => _ = leaves.fetch_add(1, Relaxed),
            _ => (0..3).for_each(|_| scope.spawn(move || branch(scope, depth - 1, leaves))),
        }
    }
    at_every_width(|| {
        let leaves = AtomicUsize::new(0);
        scope(|scope| branch(scope, 8, &leaves));
        assert_eq!(leaves.into_inner(), 6561);
    });
}

#[test]
fn jobs_can_be_spawned_from_nested_work_and_from_other_threads() {
    at_every_width(|| {
        let ran = AtomicUsize::new(0);
        scope(|outer| {
            let spawn = || outer.spawn(|| _ = ran.fetch_add(1, Relaxed));
            for_each(0..100, |_| spawn());
            outer.spawn(move || _ = join(spawn, spawn));
            scope(|inner| inner.spawn(spawn));
            std::thread::scope(|threads| _ = threads.spawn(spawn));
        });
        assert_eq!(ran.into_inner(), 104);
    });
}

#[test]
fn large_and_over_aligned_closures_arrive_whole() {
    #[repr(align(256))]
    struct Aligned(u8);
    at_every_width(|| {
        let (large, aligned, log) = ([7_u8; 1000], Aligned(9), &Log::new());
        scope(|scope| {
            scope.spawn(move || log.push(large.iter().map(|&n| usize::from(n)).sum()));
            scope.spawn_named("aligned", move || {
                log.push(std::ptr::from_ref(&aligned).addr() % 256 + usize::from(aligned.0));
            });
        });
        assert_eq!(log.events().iter().sum::<usize>(), 7009);
    });
}

#[test]
fn all_workers_are_woken_for_jobs_that_need_them() {
    let jobs = pool(7, 1);
    for _ in 0..50 {
        let gate = Gate::default();
        jobs.enter(|| scope(|scope| (0..8).for_each(|_| scope.spawn(|| gate.meet(8)))));
        assert_eq!(gate.count(), 8);
    }
}

#[test]
fn the_other_jobs_finish_before_a_panic_reaches_the_caller() {
    at_every_width(|| {
        let ran = AtomicUsize::new(0);
        let job = |n| if n % 10 == 3 { fail("job") } else { _ = ran.fetch_add(1, Relaxed) };
        let message = panic_message(|| scope(|s| (0..100).for_each(|n| s.spawn(move || job(n)))));
        assert_eq!((message, ran.into_inner()), ("job", 90));
    });
}
