//! The flight recorder, in memory and in a file.

use std::num::NonZero;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use std::{fs, thread};

use tactus_profiler::trace::{Definition, Ended, Kind, Lane, Record, Role, Trace, TraceError};
use tactus_profiler::{
    Label, OutsideLane, Recorder, RecorderSettings, Recording, message, name_thread_as, plot, span,
    zone,
};

fn start(file: Option<&std::path::Path>, records: u32) -> Recording {
    let (file, records_per_thread) = (file.map(Into::into), NonZero::new(records));
    Recording::start(RecorderSettings { file, records_per_thread, ..Default::default() }).unwrap()
}

fn name<'a>(lane: &'a Lane, record: &Record) -> &'a str {
    match lane.definition(record.site) {
        Some(Definition::Site { name, .. }) => name,
        _ => "",
    }
}

fn of_kind(lane: &Lane, kind: Kind) -> impl Iterator<Item = &Record> {
    lane.records.iter().filter(move |record| record.kind == kind)
}

fn zones(lane: &Lane) -> Vec<(&str, u8)> {
    of_kind(lane, Kind::Zone).map(|record| (name(lane, record), record.depth)).collect()
}

#[test]
fn zones_nest_and_keep_their_source_line() {
    let recording = start(None, 100);
    let (_open, line) = (zone("open"), line!());
    let outer = zone("outer");
    drop((zone("inner"), outer));
    let lane = &recording.snapshot().lanes[0];
    assert_eq!(zones(lane), [("inner", 2), ("outer", 1)]);
    let site = Definition::Site { name: "open".into(), file: file!().into(), line };
    assert_eq!(Vec::from_iter(lane.open.iter().map(|it| lane.definition(it.site))), [Some(&site)]);
}

#[test]
fn a_zone_ends_those_inside_it_and_they_do_not_end_again() {
    let recording = start(None, 100);
    let (outer, inner) = (zone("outer"), zone("inner"));
    drop(outer);
    let later = (zone("later"), zone("within"));
    drop(inner);
    assert_eq!(zones(&recording.snapshot().lanes[0]), [("inner", 1), ("outer", 0)]);
    drop(later);
    assert_eq!(zones(&recording.snapshot().lanes[0])[2..], [("within", 1), ("later", 0)]);
}

#[test]
fn a_ring_past_the_limit_is_refused() {
    let settings =
        RecorderSettings { records_per_thread: Some(NonZero::<u32>::MAX), ..Default::default() };
    assert!(Recording::start(settings).is_err_and(|why| why.to_string().contains("at most")));
}

#[test]
fn a_recorder_covers_only_the_threads_that_it_has_adopted() {
    let recording = start(None, 100);
    let recorder = Recorder::current().unwrap();
    thread::spawn(|| drop(zone("stranger"))).join().unwrap();
    let adopted = thread::spawn(|| {
        recorder.adopt_thread();
        name_thread_as("disk", "io");
        drop(zone("seek"));
    });
    adopted.join().unwrap();
    let [lane] = &recording.snapshot().lanes[..] else { panic!("one thread recorded") };
    assert_eq!((&*lane.name, lane.role, zones(lane)), ("disk", Role::Device, vec![("seek", 0)]));
    drop(recording);
    assert!(Recorder::current().is_none());
}

#[test]
fn a_zone_that_outlives_its_recording_stays_out_of_the_next() {
    let first = start(None, 100);
    let old = (zone("old"), zone("older"));
    drop(first);
    let second = start(None, 100);
    drop((zone("new"), old));
    assert_eq!(zones(&second.snapshot().lanes[0]), [("new", 0)]);
}

#[test]
fn a_long_message_is_cut_between_letters_and_a_bad_value_is_not_plotted() {
    let recording = start(None, 100);
    message(format_args!("x{}", "é".repeat(500)));
    [f64::NAN, 2.5, f64::INFINITY].into_iter().for_each(|value| plot("depth", value));
    let lane = &recording.snapshot().lanes[0];
    let pieces = of_kind(lane, Kind::Message).chain(of_kind(lane, Kind::MoreText));
    let text = String::from_utf8(pieces.flat_map(|it| it.detail.to_le_bytes()).collect()).unwrap();
    assert_eq!(text, format!("x{}\0", "é".repeat(119)));
    assert!(of_kind(lane, Kind::Plot).map(|it| f64::from_bits(it.detail)).eq([2.5]));
}

#[test]
fn a_snapshot_of_a_ring_that_is_being_overwritten_has_no_gap_or_torn_record() {
    let (recording, stop) = (start(None, 64), &AtomicBool::new(false));
    let recorder = Recorder::clone(&recording);
    let mut snapshots = Vec::new();
    thread::scope(|scope| {
        scope.spawn(|| {
            recorder.adopt_thread();
            (0..).take_while(|_| !stop.load(Relaxed)).for_each(span::ready);
        });
        while recording.snapshot().lanes.first().is_none_or(|lane| lane.dropped == 0) {}
        snapshots.extend((0..3000).map(|_| recording.snapshot()));
        stop.store(true, Relaxed);
    });
    for lane in snapshots.iter().map(|trace| &trace.lanes[0]) {
        let numbers: Vec<_> = of_kind(lane, Kind::Ready).map(|record| record.detail).collect();
        assert!(lane.records.len() <= 64 && numbers.windows(2).all(|it| it[1] == it[0] + 1));
    }
    assert_eq!(recording.snapshot().lanes[0].records.len(), 64);
}

#[test]
fn names_and_graphs_without_end_fill_the_table_and_harm_nothing() {
    let recording = start(None, 100);
    let shapes = (0..2000).map(|hash| span::shape(hash, 99, (1..99).map(|node| (0, node))));
    assert!(matches!(shapes.collect::<Vec<_>>()[..], [1, 2, .., 0]));
    drop(zone("after the graphs"));
    assert_eq!(zones(&recording.snapshot().lanes[0]), [("after the graphs", 0)]);
    (0..5000).for_each(|number| drop(zone(format!("zone {number}").leak())));
    assert_eq!(zones(&recording.snapshot().lanes[0]).last(), Some(&("", 0)));
}

#[test]
fn a_helpers_finished_work_has_its_own_lane_and_times() {
    let (recording, started) = (start(None, 100), Instant::now());
    let mut helper = OutsideLane::new("helper-0");
    helper.record(Label::new("decode"), started..started + Duration::from_millis(7));
    let [lane] = &recording.snapshot().lanes[..] else { panic!("one lane") };
    let job = &lane.records[0];
    assert_eq!(
        (lane.role, name(lane, job), job.end - job.start),
        (Role::Helper, "decode", 7_000_000)
    );
}

#[test]
fn the_file_is_whole_at_every_moment_and_shrinks_when_finished() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/game.trace");
    let recording = start(Some(&path), 0);
    drop(zone("done"));
    let open = zone("under way");
    let crashed = Trace::open(&path).unwrap();
    let lane = &crashed.lanes[0];
    assert_eq!((crashed.ended, zones(lane)), (Ended::Abruptly, vec![("done", 0)]));
    assert_eq!(name(lane, &lane.open[0]), "under way");
    assert_eq!(Trace::from_bytes(&crashed.to_bytes()).unwrap(), crashed);

    drop(open);
    recording.finish().unwrap();
    let finished = Trace::open(&path).unwrap();
    assert_eq!((finished.ended, zones(&finished.lanes[0]).len()), (Ended::Normally, 2));
    assert!(fs::metadata(&path).unwrap().len() < 4096);
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn a_recording_that_is_dropped_ends_normally_unless_by_a_panic() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.trace");
    for (panics, ended) in [(false, Ended::Normally), (true, Ended::Abruptly)] {
        let outcome = std::panic::catch_unwind(|| {
            let _recording = start(Some(&path), 100);
            drop(zone("work"));
            assert!(!panics, "the game fails");
        });
        let trace = Trace::open(&path).unwrap();
        assert_eq!((outcome.is_err(), trace.ended), (panics, ended));
        assert_eq!(zones(&trace.lanes[0]), [("work", 0)]);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn a_thread_at_idle_priority_leaves_the_file_alone_and_is_saved_at_the_end() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.trace");
    let recording = start(Some(&path), 100);
    let recorder = Recorder::clone(&recording);
    let idler = thread::spawn(|| {
        let priority = libc::sched_param { sched_priority: 0 };
        // SAFETY: `priority` outlives the call.
        assert_eq!(unsafe { libc::sched_setscheduler(0, libc::SCHED_IDLE, &priority) }, 0);
        recorder.adopt_thread();
        drop(zone("idle"));
    });
    idler.join().unwrap();
    let live = Trace::open(&path).unwrap();
    assert_eq!((live.lanes.len(), live.missing_lanes), (0, 1));
    recording.finish().unwrap();
    assert_eq!(zones(&Trace::open(&path).unwrap().lanes[0]), [("idle", 0)]);
}

#[test]
#[cfg(unix)]
fn a_second_game_with_the_same_file_does_not_take_the_first_ones_pages() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.trace");
    let first = start(Some(&path), 0);
    drop(zone("before"));
    start(Some(&path), 0).finish().unwrap();
    drop(zone("after"));
    assert_eq!(zones(&first.snapshot().lanes[0]), [("before", 0), ("after", 0)]);
}

#[test]
fn a_file_that_is_foreign_newer_cut_or_changed_says_so() {
    let recording = start(None, 100);
    (0..20).for_each(|_| drop(zone("work")));
    let bytes = recording.snapshot().to_bytes();
    let error = |bytes: &[u8]| Trace::from_bytes(bytes).unwrap_err();
    assert!(matches!(error(b""), TraceError::Foreign));
    assert!(matches!(error(b"{\"traceEvents\": []}"), TraceError::Foreign));
    assert!(matches!(error(&[&bytes[..8], &[3], &bytes[9..]].concat()), TraceError::Version(3)));
    for length in 8..bytes.len() {
        assert!(matches!(error(&bytes[..length]), TraceError::Truncated { .. }), "{length}");
    }
    let mut dice = fastrand::Rng::with_seed(0);
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        // Bit 7 keeps the version from turning into the one before.
        changed[at] ^= if at == 8 { 0x80 } else { dice.u8(1..) };
        assert!(Trace::from_bytes(&changed).is_err(), "byte {at}");
    }
}

#[test]
fn damage_to_the_file_of_a_crash_never_yields_a_false_record() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.trace");
    let _recording = start(Some(&path), 30);
    name_thread_as("disk", "io");
    (0..100).for_each(|_| drop(zone("work")));
    let (bytes, whole) = (fs::read(&path).unwrap(), Trace::open(&path).unwrap());
    let used: Vec<_> = (0..bytes.len()).filter(|&at| at < 200 || bytes[at] != 0).collect();
    let (mut dice, mut refused) = (fastrand::Rng::with_seed(0), 0);
    for _ in 0..300 {
        let mut changed = bytes.clone();
        changed[*dice.choice(&used).unwrap()] ^= 1 << dice.u8(..8);
        let Ok(trace) = Trace::from_bytes(&changed).map_err(|_| refused += 1) else { continue };
        let mut strangers = trace.lanes.iter().flat_map(|lane| &lane.records);
        // A wrong count can bring back the one record that had just been dropped.
        let oldest = whole.lanes[0].records[0].end;
        assert!(strangers.all(|it| it.end <= oldest || whole.lanes[0].records.contains(it)));
    }
    assert!(refused > 100, "{refused}");
}
