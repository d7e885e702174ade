//! Traces that are old, partial or nonsense.

use serde_json::Value;
use tactus_explain::{Analysis, Cause, Trace};
use tactus_profiler::trace::Kind::*;
use tactus_profiler::trace::{Ended, Record, Role};

use crate::sketch::{MS, Sketch};

#[test]
fn a_trace_of_format_version_1_still_opens() {
    let report =
        Analysis::new(&Trace::from_bytes(include_bytes!("lab-v1.trace")).unwrap()).report(None);
    let [late] = &report.late_frames[..] else { panic!("{report}") };
    assert_eq!((late.frame, late.cause, &*late.culprit), (11, Cause::DeviceWait, "io"));
    assert_eq!((report.frames, report.ended), (12, "normally"));
    assert!(report.plots.contains_key("utilisation") && report.messages[0].contains("11 is late"));
}

#[test]
fn a_trace_of_format_version_2_still_opens() {
    let trace = Trace::from_bytes(include_bytes!("lab-v2.trace")).unwrap();
    let late = Vec::from_iter(Analysis::new(&trace).late_frames());
    let own = late.iter().filter(|late| late.cause != Cause::Preempted);
    let own = Vec::from_iter(own.map(|late| (late.cause, &*late.culprit)));
    assert_eq!(own, [(Cause::LongJob, "forecast crowd"), (Cause::Stopped, "the whole process")]);
}

#[test]
fn frames_of_which_any_frame_thread_has_lost_a_part_are_left_out_and_counted() {
    let frames =
        (1..5).fold(Sketch::frame(20), |it, at| it.with(Frame, "f", 20 * at..20 * at + 20, at + 1));
    let mut sketch = frames.lane("w", Role::Worker).span(Job, "oldest", 45..50);
    sketch.0.lanes[1].dropped = 1000;
    let report = sketch.analyse().report(None);
    assert_eq!((report.frames, report.dropped_frames, report.late_frames[0].frame), (2, 3, 4));
    assert!(report.to_string().contains("dropped 3 earlier frames"));
}

#[test]
fn thousands_of_late_frames_give_a_short_text_a_bounded_table_and_a_true_median() {
    let (mut sketch, mut start) = (Sketch::frame(0), 0);
    let records = &mut sketch.0.lanes[0].records;
    let frame = records.pop().unwrap();
    // An even stride through these would meet only the long ones.
    for (number, ms) in (1..=4000).zip([40, 20, 20, 20].into_iter().cycle()) {
        records.push(Record { start, end: start + ms * MS, detail: number, ..frame });
        start += 50 * MS;
    }
    let analysis = sketch.analyse();
    let report = analysis.report(None);
    assert_eq!((report.late_frames.len(), report.predicted_ms), (4000, Some(20.0)));
    let (text, page) = (report.to_string(), analysis.to_html(&report));
    assert!(text.lines().count() < 30 && text.contains("and 3989 more"), "{text}");
    assert_eq!([page.matches("<tr><td>").count(), page.matches("<td>40.0").count()], [1000; 2]);
}

#[test]
fn a_thread_that_only_started_the_recorder_does_not_dilute_utilisation() {
    let sketch = Sketch::frame(8).lane("launcher", Role::Coordinator).span(Zone, "start", 0..1);
    assert_eq!(sketch.analyse().report(None).utilisation, 1.0);
}

#[test]
fn a_crash_says_what_each_thread_was_in() {
    let mut sketch = Sketch::frame(30).span(Job, "boss", 1..30).span(LockWait, "loot", 5..30);
    let main = &mut sketch.0.lanes[0];
    main.open = std::mem::take(&mut main.records);
    main.open.iter_mut().for_each(|record| record.end = record.start);
    sketch.0.ended = Ended::Abruptly;
    let report = sketch.lane("io", Role::Device).span(Job, "read", 0..9).analyse().report(None);
    let text = report.to_string();
    assert_eq!((report.ended, report.frames), ("abruptly", 0));
    assert!(
        text.contains("main: in `frame` > `boss` > `wait for lock loot`, for at least 4.0 ms"),
        "{text}"
    );
    assert!(text.contains("io: idle"), "{text}");
}

#[test]
fn any_records_at_all_give_a_report_a_page_and_an_export() {
    #[rustfmt::skip]
    let kinds = [
        Zone, Job, Task, Node, Frame, Step, Render, Loop, Scope, Join, Graph, Share, Half, Spin, Park,
        Wait, LockWait, Hold, SharedHold, Ready, Stall, Load, Plot, Message, MoreText,
        Due, Continued, Core,
    ];
    let roles = [Role::Coordinator, Role::Worker, Role::Worker, Role::Background, Role::Device];
    for seed in 0..400 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let mut sketch = Sketch::frame(40).graph(0..dice.u64(..40), &[(0, 1), (1, 3)]);
        for role in roles {
            for _ in 0..dice.usize(..30) {
                let (start, name) = (dice.u64(..45), dice.choice(["a", "b", ""]).unwrap());
                let detail = dice.choice([0, 1, 3, 7, 7 | 2 << 32, u64::MAX]).unwrap();
                let length = dice.u64(..7).pow(2);
                sketch =
                    sketch.with(dice.choice(kinds).unwrap(), name, start..start + length, detail);
            }
            sketch = sketch.lane("other", role);
        }
        let analysis = sketch.analyse();
        let report = analysis.report(Some(dice.usize(1..9)));
        assert!(report.late_frames.iter().all(|late| late.preempted_ms <= late.ms), "seed {seed}");
        assert!(analysis.to_html(&report).contains("<svg"), "seed {seed}");
        let mut export = Vec::new();
        analysis.write_chrome_json(&mut export).unwrap();
        let export: Value = serde_json::from_slice(&export).unwrap();
        let on_path = |event: &&Value| event["args"]["thread"].is_string();
        let legs = export["traceEvents"].as_array().unwrap().iter().filter(on_path);
        let (covered, late): (f64, f64) = (
            legs.map(|leg| leg["dur"].as_f64().unwrap() / 1e3).sum(),
            report.late_frames.iter().map(|late| late.ms).sum(),
        );
        assert!((covered - late).abs() < 1e-6, "seed {seed}: the paths must cover their frames");
    }
}
