//! Frames that would have fitted, had something else not had their core.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use tactus_explain::Cause::*;
use tactus_jobs::Jobs;
use tactus_profiler::{Label, OutsideLane, zone};

use super::waits::{dial, started};
use super::{Shell, cpus, is, pin};
use crate::burn::{burn, burn_in};

/// Runs frames that fit their budget, until one has lost about as much time as it took.
fn until_preempted(jobs: &Jobs) {
    let frame = || {
        let start = Instant::now();
        jobs.frame(|| burn_in("steer", 8.0));
        start.elapsed().as_millis()
    };
    while frame() < 14 {}
}

/// A job that computes, with no checkpoint or zone, until the flag is set.
fn busy_until_told() -> (Arc<AtomicBool>, impl FnOnce() + Send + 'static) {
    let is_done = Arc::new(AtomicBool::new(false));
    (is_done.clone(), move || while !is_done.load(Relaxed) {})
}

corpus! {
    other_programs: is(Preempted, "another process", "not at fault").on_one_core(), |jobs| {
        let _others = [Shell::busy(), Shell::busy()];
        until_preempted(jobs);
    };

    other_programs_while_a_background_job_sleeps:
        is(Preempted, "another process", "not at fault").on_one_core(),
        |jobs| {
            let (_others, (finish, told)) = (Shell::busy(), std::sync::mpsc::channel::<()>());
            let sleeper = started(jobs, "doze", move || _ = told.recv());
            until_preempted(jobs);
            drop(finish);
            sleeper.wait().unwrap();
        };

    a_device_that_computes: is(Preempted, "compress", "own work").on_one_core().sure_or_not(), |jobs| {
        let ((is_done, work), (has_started, started)) = (busy_until_told(), std::sync::mpsc::channel());
        let device = tactus_platform::ThreadSpec::new("packer", tactus_platform::Role::Io);
        let compress = move |_: &_| (zone("compress"), has_started.send(()), work()).2;
        let device = tactus_platform::spawn(device, compress).unwrap();
        started.recv().unwrap();
        until_preempted(jobs);
        is_done.store(true, Relaxed);
        device.join().unwrap();
    };

    a_helper_process: is(Preempted, "decode", "own work").on_one_core().sure_or_not(), |jobs| {
        let (mut lane, start, helper) = (OutsideLane::new("helper-0"), Instant::now(), Shell::busy());
        // By then the shell has started its loop.
        burn(10.0);
        until_preempted(jobs);
        lane.record_process(helper.0.id(), Label::new("decode"), start..Instant::now());
    };

    a_helper_process_that_sleeps: is(Preempted, "another process", "not at fault").on_one_core(), |jobs| {
        let (mut lane, helper) = (OutsideLane::new("helper-0"), Shell::repeat("sleep 1"));
        let (_other, start) = (Shell::busy(), Instant::now());
        burn(30.0);
        until_preempted(jobs);
        lane.record_process(helper.0.id(), Label::new("download"), start..Instant::now());
    };

    a_thread_that_is_not_recorded:
        is(Preempted, "the game's other threads", "threads of its own").on_one_core().sure_or_not(),
        |jobs| {
            let ((first, one), (second, two)) = (busy_until_told(), busy_until_told());
            let threads = [std::thread::spawn(one), std::thread::spawn(two)];
            until_preempted(jobs);
            [first, second].iter().for_each(|is_done| is_done.store(true, Relaxed));
            threads.into_iter().for_each(|thread| thread.join().unwrap());
        };
}

#[test]
fn a_job_on_another_core_is_not_blamed() {
    let [here, there, ..] = cpus()[..] else { return eprintln!("skipped: this needs two cores") };
    let answer = is(Preempted, "another process", "not at fault").with_workers(&[0]).sure_or_not();
    let program = |jobs: &Jobs| {
        let ((is_done, work), (has_moved, moved)) = (busy_until_told(), std::sync::mpsc::channel());
        let (device, _) = dial(move || {
            pin(0, there);
            burn(1.0);
            let _zone = zone("compress");
            has_moved.send(()).unwrap();
            work();
        });
        moved.recv().unwrap();
        pin(0, here);
        let _others = [Shell::busy(), Shell::busy()];
        // The recorder notes this thread's new core.
        burn(1.0);
        drop(zone("move"));
        until_preempted(jobs);
        is_done.store(true, Relaxed);
        device.join().unwrap();
    };
    let path = concat!(module_path!(), "::a_job_on_another_core_is_not_blamed");
    super::alone(path, || answer.check(program));
}
