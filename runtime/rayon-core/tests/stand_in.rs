//! The stand-in alone, and on a scheduler that runs all offered work on other threads.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Barrier, Mutex};
use std::{panic, thread};

use rayon_core::{
    Crew, Offer, Scheduler, ThreadPoolBuilder, broadcast, current_num_threads, in_place_scope,
    join_context,
};

struct Elsewhere;

impl Scheduler for Elsewhere {
    fn join(&self, first: &mut dyn FnMut(), second: &mut (dyn FnMut() + Send)) {
        thread::scope(|scope| {
            scope.spawn(second);
            first();
        });
    }

    fn scope(&self, body: &mut dyn FnMut(Offer), job: &(dyn Fn(Offer) + Sync)) {
        fn offer<'s>(scope: &'s thread::Scope<'s, '_>, job: &'s (dyn Fn(Offer) + Sync)) {
            scope.spawn(move || job(&|| offer(scope, job)));
        }
        thread::scope(|scope| body(&|| offer(scope, job)));
    }
}

fn crew(threads: usize) -> Crew {
    Crew { scheduler: &Elsewhere, threads }
}

#[test]
fn a_half_knows_that_it_moved_and_keeps_its_crew() {
    let half = |context: rayon_core::FnContext| (context.migrated(), current_num_threads());
    assert_eq!(crew(3).enter(|| join_context(half, half)), ((false, 3), (true, 3)));
    assert_eq!(crew(1).enter(|| join_context(half, half)), ((false, 1), (false, 1)));
    assert_eq!(join_context(half, half), ((false, 1), (false, 1)));
}

#[test]
fn a_broadcast_answers_once_for_each_thread_in_order() {
    let calls = || broadcast(|call| (call.index(), call.num_threads()));
    assert_eq!(crew(3).enter(calls), [(0, 3), (1, 3), (2, 3)]);
    assert_eq!(crew(0).enter(calls), [(0, 1)]);
}

#[test]
fn alone_a_scope_runs_its_body_and_then_its_jobs_oldest_first() {
    let order = Mutex::new(Vec::new());
    let note = |name| order.lock().unwrap().push(name);
    in_place_scope(|scope| {
        scope.spawn(|scope| {
            scope.spawn(|_| note("nested"));
            note("first");
        });
        scope.spawn(|_| note("second"));
        note("body");
    });
    assert_eq!(*order.lock().unwrap(), ["body", "first", "second", "nested"]);
}

#[test]
fn nested_jobs_start_while_the_body_runs_and_end_before_the_scope() {
    let (meeting, threads_seen) = (Barrier::new(2), AtomicUsize::new(0));
    let meet = || {
        meeting.wait();
        threads_seen.fetch_add(current_num_threads(), Relaxed);
    };
    crew(4).enter(|| {
        in_place_scope(|scope| {
            scope.spawn(|scope| scope.spawn(|_| meet()));
            meet();
        });
    });
    assert_eq!(threads_seen.into_inner(), 8);
}

#[test]
fn a_panic_leaves_the_crew() {
    assert!(panic::catch_unwind(|| crew(2).enter(|| panic!("in the body"))).is_err());
    assert_eq!(current_num_threads(), 1);
}

#[test]
fn no_pool_can_be_built() {
    let refusal = ThreadPoolBuilder::new().num_threads(2).build_global().unwrap_err();
    assert!(refusal.to_string().contains("starts no pool"));
}
