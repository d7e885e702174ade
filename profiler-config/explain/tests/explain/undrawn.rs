//! Frames that the GPU was behind for, with exact times.

use tactus_profiler::trace::Kind::*;
use tactus_profiler::trace::Role;
use tactus_profiler::trace::names::{
    DRAW_FRAME, GPU_THREAD, LATENCY, SKIPPED_FRAMES, UNDRAWN_FRAMES,
};

use crate::sketch::Sketch;

/// Ten short frames, 10 ms apart, with the running total of undrawn ones at some times. What follows
/// goes on the GPU thread's lane.
fn losing(totals: &[(u64, f64)]) -> Sketch {
    let frames = (1..10)
        .fold(Sketch::frame(2), |it, at| it.with(Frame, "frame", 10 * at..10 * at + 2, at + 1));
    let plot = |it: Sketch, &(at, total): &(u64, f64)| {
        it.with(Plot, UNDRAWN_FRAMES, at..at, total.to_bits())
    };
    totals.iter().fold(frames, plot).lane(GPU_THREAD, Role::Device)
}

fn blamed(sketch: &Sketch) -> Vec<String> {
    let all = sketch.analyse().undrawn().into_iter();
    all.map(|it| format!("{} from {}: {}", it.frames, it.first_frame, it.culprit)).collect()
}

#[test]
fn each_loss_goes_to_what_the_gpu_thread_did_just_before() {
    let sketch = losing(&[(21, 1.0), (31, 2.0), (65, 5.0), (91, 6.0)])
        .span(Zone, DRAW_FRAME, 1..32)
        .span(Zone, "present", 4..32)
        .span(Zone, "bake", 40..66)
        .span(Zone, DRAW_FRAME, 70..95)
        .preempted(72..90);
    assert_eq!(blamed(&sketch), ["3 from 8: bake", "2 from 3: draw frame", "1 from 10: preempted"]);

    let analysis = sketch.analyse();
    let report = analysis.report(None);
    assert!(report.late_frames.is_empty() && analysis.check_budget().is_ok());
    for page in [report.to_string(), analysis.to_html(&report).replace("<code>", "`")] {
        for words in
            ["too far behind to show 6 frames", "mostly in `present", "a `Chore", "Draw less"]
        {
            assert!(page.contains(words), "{words} in {page}");
        }
    }
}

#[test]
fn slots_that_passed_with_no_frame_are_counted_apart_and_so_are_frames_shown() {
    let mut sketch = losing(&[(21, 1.0)]).span(Zone, DRAW_FRAME, 0..90);
    sketch.0.lanes.reverse();
    let shown = [25, 55, 85].into_iter().fold(sketch, |it, at| it.span(Plot, LATENCY, at..at));
    let analysis = shown.with(Plot, SKIPPED_FRAMES, 45..45, 40_f64.to_bits()).analyse();
    let [reason] = &analysis.undrawn()[..] else { panic!("one reason") };
    assert_eq!((reason.frames, reason.skipped), (1, 40));
    assert_eq!(analysis.shown_per_second().map(f64::round), Some(33.0));
}

#[test]
fn a_parked_or_missing_gpu_thread_is_not_blamed_for_a_zone() {
    let mut sketch = losing(&[(21, 1.0)]).span(Park, "parked", 0..30);
    assert_eq!(blamed(&sketch), ["1 from 3: unknown"]);
    sketch.0.lanes.pop();
    assert_eq!(blamed(&sketch), ["1 from 3: unknown"]);
}

#[test]
fn losses_that_the_recorder_has_dropped_are_not_counted() {
    let mut sketch = losing(&[(21, 500.0), (31, 502.0)]).span(Zone, DRAW_FRAME, 0..40);
    sketch.0.lanes[0].dropped = 1;
    assert_eq!(blamed(&sketch), ["3 from 3: draw frame"]);
}

#[test]
fn a_game_that_plots_nonsense_under_that_name_gets_a_report() {
    let sketch = losing(&[(5, f64::MAX), (6, -1.0), (7, f64::MAX), (8, f64::NAN)]);
    assert!(sketch.analyse().report(None).to_string().contains("never shown"));
    assert!(!losing(&[]).analyse().report(None).to_string().contains("GPU"));
}
