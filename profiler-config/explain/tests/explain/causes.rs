//! Each cause, with exact times.

use tactus_explain::{Cause, LateFrame};
use tactus_profiler::trace::Kind::*;
use tactus_profiler::trace::names::BETWEEN_FRAMES;
use tactus_profiler::trace::{Role, Urgency};

use crate::sketch::{MS, Sketch};

#[track_caller]
fn blames(sketch: Sketch, cause: Cause, culprit: &str, ms: f64, path: &[&str]) -> LateFrame {
    let late = sketch.analyse().last_late_frame().unwrap();
    let found = (late.cause, &*late.culprit, late.culprit_ms, late.critical_path.join(" "));
    assert_eq!(found, (cause, culprit, ms, path.join(" ")), "{late}");
    late
}

#[test]
fn a_frame_that_just_fits_is_not_late() {
    assert!(Sketch::frame(10).analyse().last_late_frame().is_none());
}

#[test]
fn the_path_follows_the_helper_that_ended_last_and_leaves_out_what_ran_beside_it() {
    let sketch = Sketch::frame(33)
        .graph(0..33, &[(0, 1), (0, 2), (1, 3), (2, 3)])
        .with(Node, "input", 0..2, 0)
        .with(Node, "birds", 2..22, 1)
        .span(Spin, "spin", 22..26)
        .span(Park, "parked", 26..31)
        .with(Node, "camera", 31..33, 3)
        .lane("w", Role::Worker)
        .with(Share, "graph", 2..31, 7)
        .with(Node, "cloth", 2..31, 2);
    blames(sketch, Cause::LongJob, "cloth", 29.0, &["input", "cloth", "camera"]);
}

#[test]
fn one_job_that_stands_out_of_a_full_frame_is_a_long_job() {
    let usual = (0..8).fold(Sketch::frame(13), |it, at| it.span(Job, "usual", at..at + 1));
    let late = usual.span(Job, "spike", 8..13).span(Zone, "sort", 9..13);
    let late = blames(late, Cause::LongJob, "spike", 5.0, &["usual", "spike"]);
    assert!(late.explanation.contains("4.0 ms of it in `sort`"), "{late}");
}

#[test]
fn a_job_that_sleeps_in_the_os_is_long_and_not_preempted() {
    let sketch = Sketch::frame(30).span(Job, "read config", 0..30).with(Stall, "", 1..30, MS);
    let late = blames(sketch, Cause::LongJob, "read config", 29.0, &["read config"]);
    assert!(late.explanation.contains("asleep in the OS for 28.0 ms"), "{late}");
}

#[test]
fn short_jobs_in_a_row_are_a_chain_even_across_threads() {
    let sketch = Sketch::frame(16)
        .span(Job, "a", 0..2)
        .ready(50, 2)
        .with(Wait, "b", 2..13, 51)
        .span(Job, "d", 13..16)
        .lane("w1", Role::Worker)
        .span(Park, "parked", 0..2)
        .with(Task, "b", 2..7, 50)
        .ready(52, 7)
        .lane("w2", Role::Worker)
        .span(Park, "parked", 0..7)
        .with(Task, "c", 7..13, 52)
        .ready(51, 13);
    blames(sketch, Cause::SerialChain, "b", 16.0, &["a", "b", "c", "d"]);
}

fn waiting_for_a_lock(holder: Role) -> Sketch {
    Sketch::frame(17)
        .span(Job, "minimap", 0..17)
        .with(LockWait, "tiles", 8..16, 99)
        .lane("other", holder)
        .span(Task, "erode", 1..16)
        .with(Hold, "tiles", 2..16, 99)
}

#[test]
fn who_holds_a_lock_decides_the_cause() {
    let path = ["minimap", "erode"];
    blames(waiting_for_a_lock(Role::Background), Cause::Inversion, "erode", 8.0, &path);
    blames(waiting_for_a_lock(Role::Device), Cause::DeviceWait, "other", 8.0, &path);
    blames(waiting_for_a_lock(Role::Worker), Cause::Convoy, "tiles", 8.0, &["minimap"]);
}

#[test]
fn a_preempted_holder_is_still_an_inversion_only_if_its_tier_is_lower() {
    let stalled = |role| waiting_for_a_lock(role).preempted(8..16);
    blames(stalled(Role::Background), Cause::Inversion, "erode", 8.0, &["minimap", "erode"]);
    blames(stalled(Role::Worker), Cause::Preempted, "another process", 8.0, &["minimap"]);
}

#[test]
fn a_thread_that_keeps_winning_the_lock_is_in_a_convoy_though_it_never_waits() {
    let winner = (0..5).fold(Sketch::frame(20).with(Scope, "scope", 0..20, 7), |it, at| {
        it.span(Job, "hit", 4 * at..4 * at + 4).with(Hold, "scores", 4 * at + 1..4 * at + 4, 99)
    });
    let loser = winner.lane("w", Role::Worker).with(Share, "scope", 0..20, 7);
    blames(loser.with(LockWait, "scores", 0..20, 99), Cause::Convoy, "scores", 15.0, &["hit"]);
}

#[test]
fn who_ends_a_wait_decides_the_cause() {
    let waiting = |role| {
        let frame = Sketch::frame(21).span(Job, "spawn", 0..21).with(Wait, "mesh", 1..21, 51);
        frame.lane("other", role).span(Job, "backup", 0..19).span(Job, "mesh", 19..21).ready(51, 21)
    };
    blames(waiting(Role::Background), Cause::Inversion, "mesh", 20.0, &["spawn", "mesh"]);
    blames(waiting(Role::Device), Cause::DeviceWait, "other", 20.0, &["spawn", "backup"]);
    let helper = waiting(Role::Device).lane("helper-0", Role::Helper).span(Job, "mesh", 2..20);
    blames(helper, Cause::DeviceWait, "helper-0", 20.0, &["spawn", "mesh"]);
}

#[test]
fn a_task_that_was_made_for_the_background_is_an_inversion_wherever_it_runs() {
    let own = |id| Sketch::frame(21).span(Zone, "commit", 0..21).with(Task, "paths", 1..21, id);
    blames(own(60), Cause::LongJob, "paths", 20.0, &["commit", "paths"]);
    blames(own(61), Cause::Inversion, "paths", 20.0, &["commit", "paths"]);
    let waiting = Sketch::frame(21).with(Wait, "paths", 0..21, 50).lane("w", Role::Worker);
    let helped = waiting.with(Task, "paths", 0..21, 61).ready(50, 21);
    blames(helped, Cause::Inversion, "paths", 21.0, &["paths"]);
}

#[test]
fn a_task_that_awaits_a_device_passes_the_blame_on() {
    let frame = Sketch::frame(21).span(Job, "spawn", 0..21).with(Wait, "load", 1..21, 51);
    let worker = frame.lane("w", Role::Worker).span(Park, "parked", 0..19);
    let io = worker.with(Task, "load", 19..21, 50).ready(51, 21).lane("io", Role::Device);
    let sketch = io.span(Job, "read", 0..19).ready(50, 19);
    blames(sketch, Cause::DeviceWait, "io", 18.0, &["spawn", "read", "load"]);
}

#[test]
fn preemption_is_the_cause_only_if_the_frame_would_have_fitted() {
    let job = |ms: u64| Sketch::frame(50 + ms).span(Job, "ai", 0..50 + ms).preempted(1..51);
    blames(job(10), Cause::Preempted, "another process", 50.0, &["ai"]);
    assert_eq!(blames(job(11), Cause::LongJob, "ai", 11.0, &["ai"]).preempted_ms, 50.0);
    assert!(job(10).analyse().check_budget().is_ok() && job(11).analyse().check_budget().is_err());
    let crowded = job(10).with(Load, "", 0..60, 120 * MS);
    blames(crowded, Cause::Preempted, "the game's other threads", 50.0, &["ai"]);
}

#[test]
fn a_preempted_thread_does_not_hide_what_would_have_been_late_anyway() {
    let beside = |ms: u64| {
        let main = Sketch::frame(41).with(Join, "join", 0..41, 7).span(Job, "ui", 0..41);
        let worker = main.preempted(1..41).lane("w", Role::Worker).with(Share, "join", 0..ms, 7);
        worker.span(Half, "join", 0..ms).span(Job, "ai", 0..ms)
    };
    blames(beside(9), Cause::Preempted, "another process", 40.0, &["ui"]);
    blames(beside(30), Cause::LongJob, "ai", 30.0, &["ui"]);
}

#[test]
fn a_frame_is_timed_from_when_it_was_due() {
    let frame = Sketch::frame(2).span(Zone, "autosave", 3..40).with(Due, "", 10..40, 10 * MS);
    let sketch = frame.with(Frame, "frame", 40..43, 2).span(Job, "ai", 40..43);
    assert_eq!(sketch.analyse().report(None).frame_ms.unwrap().max, 3.0);
    assert_eq!(blames(sketch, Cause::BetweenFrames, "autosave", 30.0, &["ai"]).ms, 33.0);
}

#[test]
fn a_late_timer_is_the_machines_fault_and_a_very_late_one_may_be_a_stop() {
    let woken = |at: u64| {
        let parked = Sketch::frame(2).span(Park, BETWEEN_FRAMES, 2..at).with(Stall, "", 2..at, 0);
        parked.with(Due, "", 10..at, 10 * MS).with(Frame, "frame", at..at + 3, 2)
    };
    blames(woken(30), Cause::Preempted, "another process", 20.0, &["frame"]);
    let unsure = blames(woken(210), Cause::Stopped, "the whole process", 200.0, &["frame"]);
    let signalled = woken(210).with(Continued, "", 210..210, 0);
    let sure = blames(signalled, Cause::Stopped, "the whole process", 200.0, &["frame"]);
    assert!(unsure.unsure.is_some() && sure.unsure.is_none());
}

#[test]
fn a_due_job_on_a_background_thread_is_an_inversion_even_if_that_thread_had_no_core() {
    let waiting = Sketch::frame(41).with(Wait, "paths", 0..41, 50).lane("b", Role::Background);
    let mut sketch = waiting.with(Task, "paths", 0..41, 61).preempted(1..40).ready(50, 41);
    sketch.0.lanes[1].records.iter_mut().for_each(|record| record.urgency = Urgency::Critical);
    blames(sketch, Cause::Inversion, "paths", 41.0, &["frame", "paths"]);
}

#[test]
fn a_loop_is_an_overload_only_if_it_kept_the_threads_busy() {
    let helped_until = |ms: u64| {
        let main = Sketch::frame(30).span(Job, "ai", 0..30).with(Loop, "loop", 0..30, 7 | 99 << 32);
        main.lane("w", Role::Worker).with(Share, "loop", 0..ms, 7).span(Park, "parked", ms..30)
    };
    blames(helped_until(30), Cause::Overload, "ai", 30.0, &["ai"]);
    let uneven = blames(helped_until(2), Cause::LongJob, "ai", 30.0, &["ai"]);
    assert!(uneven.advice.contains("A few items"), "{uneven}");
}

#[test]
fn a_background_job_is_named_if_it_can_have_had_the_core() {
    let on_core = |core: u64, load: u64| {
        let main =
            Sketch::frame(28).with(Core, "", 0..0, 0).span(Job, "ai", 0..28).preempted(8..28);
        let other = main.with(Load, "", 0..28, load * MS).lane("b", Role::Background);
        other.with(Core, "", 0..0, core).span(Task, "erode", 0..28).preempted(20..28)
    };
    assert!(blames(on_core(0, 28), Cause::Preempted, "erode", 20.0, &["ai"]).unsure.is_none());
    blames(on_core(1, 28), Cause::Preempted, "another process", 20.0, &["ai"]);
    // The process used no more than the frame's own thread did.
    blames(on_core(0, 8), Cause::Preempted, "another process", 20.0, &["ai"]);
}

#[test]
fn a_worker_that_never_got_its_core_is_preemption_though_it_is_off_the_path() {
    let frame = Sketch::frame(16).span(Job, "ai", 0..16).with(Loop, "loop", 0..16, 1000 << 32);
    let starved = frame.lane("w", Role::Worker).span(Park, "parked", 0..16).preempted(0..16);
    blames(starved, Cause::Preempted, "another process", 16.0, &["ai"]);
}
