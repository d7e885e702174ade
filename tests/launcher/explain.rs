//! Traces of real runs, and the `explain` command.

use std::fs;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use serde_json::Value;
use tactus::explain::{Analysis, Cause, Trace};
use tactus::jobs::{Jobs, pause, scope};
use tactus::prelude::{App, Later, Res, ResMut, Save, Settings, Time};
use tactus::profiler::{RecorderSettings, Recording, message, name_thread_as, plot};

use crate::support::*;

/// Those that every game has, with or without a GPU.
pub const PLOTS: [&str; 9] = [
    "frame ms",
    "utilisation",
    "critical queue",
    "normal queue",
    "background queue",
    "io queue",
    "bytes in flight",
    "audio fill ms",
    "latency ms",
];

/// Markup, JSON, a terminal's escape and a change of direction.
const ODD: &str = "</svg><img src=x onerror=alert(1)>&amp;\"\\\x1b[2J\u{202e}\n";

/// One late frame in which all that a game can name is called [`ODD`].
fn record_odd_names(folder: &Folder) {
    let settings = RecorderSettings { file: Some(folder.path("t")), ..Default::default() };
    let recording = Recording::start(settings).unwrap();
    recording.set_budget(Some(Duration::from_millis(2)));
    name_thread_as(ODD, "coordinator");
    let job = || std::thread::sleep(Duration::from_millis(30));
    Jobs::with_workers(0).unwrap().frame(|| scope(|scope| scope.spawn_named(ODD, job)));
    plot(ODD, 1.0);
    message(ODD);
    // Left unfinished, so that threads and messages are printed too.
    std::mem::forget(recording);
}

#[test]
fn a_run_of_300_frames_is_explained_whole() {
    for sample in ["barrels", "factory", "lab"] {
        let folder = Folder::new();
        folder
            .run(&format!("run {sample} --headless --gpu none --hz 0 --frames 300 --trace t"))
            .ok();
        let report = folder.run("explain t --cores 4 --json").json();
        assert_eq!((&report["frames"], &report["dropped_frames"]), (&300.into(), &0.into()));
        let ms = |key: &str| report[key].as_f64().unwrap();
        assert!(0.0 < ms("span_ms") && ms("span_ms") <= ms("predicted_ms") * 1.5, "{sample}");
        assert!(ms("predicted_ms") >= ms("work_ms") / 4.0, "{sample}");
    }
}

#[test]
fn a_trace_with_no_workers_shows_that_factory_would_use_more_cores() {
    let folder = Folder::new();
    folder.run("run factory --headless --gpu none --hz 0 --workers 0 --frames 60 --trace t").ok();
    let analysis = Analysis::new(&Trace::open(folder.path("t")).unwrap());
    let gain = analysis.predict_ms(1).unwrap() / analysis.predict_ms(2).unwrap();
    assert!((1.6..2.01).contains(&gain), "{gain}");
}

#[test]
fn a_headless_frame_that_waits_for_an_overdue_result_is_an_inversion() {
    let survey = || async {
        for _ in 0..100 {
            pause().await;
            std::thread::sleep(Duration::from_millis(2));
        }
    };
    for workers in [0, 1] {
        let ask = move |mut later: Later<()>, time: Res<Time>| {
            if time.tick() == 1 {
                later.request_async("survey", 1, survey());
            }
        };
        let (folder, game) = (Folder::new(), App::new("test").requests::<()>().system("ask", ask));
        let (frames, workers, trace) = (Some(4), Some(workers), Some(folder.path("t")));
        let usual = Settings { headless: true, gpu: false, ..Settings::default() };
        game.run_with(Settings { frames, workers, trace, ..usual }).unwrap();
        let analysis = Analysis::new(&Trace::open(folder.path("t")).unwrap());
        let late = analysis.late_frames().find(|late| late.culprit == "survey").unwrap();
        assert!(late.cause == Cause::Inversion && late.advice.contains("more ticks"), "{late}");
    }
}

#[test]
fn each_stop_of_a_game_is_a_late_frame_in_the_report_and_in_explain() {
    let folder = Folder::new();
    let run = "run lab --case convoy --fixed --headless --gpu none --trace t --report r";
    let mut game = Running::start(&mut folder.tactus(run));
    let pid = game.child().id();
    let signal = |name| Ended::of(&mut folder.command("kill", &format!("-{name} {pid}"))).ok();
    let frames = || Some(Analysis::new(&Trace::open(folder.path("t")).ok()?).frames().len());
    let run_on = || {
        let before = until("the trace is there", frames);
        until("frames have run", || frames().filter(|&frames| frames > before + 3));
    };
    for _ in 0..3 {
        run_on();
        signal("STOP");
        std::thread::sleep(Duration::from_millis(300));
        signal("CONT");
    }
    run_on();
    signal("TERM");
    game.end().ok();

    let explained = folder.run("explain t --json").json();
    let late = explained["late_frames"].as_array().unwrap();
    assert_eq!(folder.json("r")["late_frames"], late.len());
    let stops = late.iter().filter(|frame| frame["cause"] == "stopped");
    assert_eq!(stops.filter(|frame| frame["ms"].as_f64() > Some(250.0)).count(), 3, "{late:#?}");
    assert!(Analysis::new(&Trace::open(folder.path("t")).unwrap()).check_budget().is_err());
}

#[test]
fn a_save_that_takes_long_to_copy_is_the_culprit() {
    static COPIED: AtomicBool = AtomicBool::new(false);
    #[derive(Default, serde::Serialize, serde::Deserialize)]
    struct Large(u64);
    impl Clone for Large {
        fn clone(&self) -> Self {
            std::thread::sleep(Duration::from_millis(100));
            COPIED.store(true, Relaxed);
            Self(self.0)
        }
    }
    let count = |mut save: ResMut<Save<Large>>| {
        while !COPIED.load(Relaxed) {
            save.update(|large| large.0 += 1);
        }
    };
    let (folder, game) = (Folder::new(), App::new("test").save::<Large>("large"));
    let (saves, trace) = (Some(folder.path("saves")), Some(folder.path("t")));
    let usual = Settings { headless: true, gpu: false, frames: Some(1), ..Settings::default() };
    game.system("count", count).run_with(Settings { saves, trace, ..usual }).unwrap();
    let late = Analysis::new(&Trace::open(folder.path("t")).unwrap()).last_late_frame().unwrap();
    assert!(late.culprit == "copy save" && late.advice.contains("large state"), "{late}");
}

#[test]
fn helpers_and_devices_are_on_the_timeline() {
    let folder = Folder::new();
    folder.run("run city --headless --gpu none --count 100 --frames 30 --trace t").ok();
    let trace = Trace::open(folder.path("t")).unwrap();
    let mut helpers = trace.lanes.iter().filter(|lane| lane.role.name() == "helper");
    assert!(helpers.any(|lane| !lane.records.is_empty()), "a helper decoded a block");
    let plots = Analysis::new(&trace).plots();
    assert!(PLOTS.iter().all(|&plot| plots.contains_key(plot)), "{plots:?}");
}

#[test]
fn names_stay_text_in_the_terminal_and_in_json() {
    let folder = Folder::new();
    record_odd_names(&folder);
    let text = folder.run("explain t --chrome c.json").ok().stdout;
    assert!(
        text.contains(r"\u{1b}[2J\u{202e}\n") && !text.contains(['\x1b', '\u{202e}']),
        "{text}"
    );
    let report = folder.run("explain t --json").json();
    assert_eq!(report["late_frames"][0]["culprit"], ODD);
    assert!(report["messages"].as_array().unwrap().contains(&ODD.into()));
    assert_eq!(report["plots"][ODD], 1.0);
    let export = folder.json("c.json");
    let named = export["traceEvents"].as_array().unwrap().iter().filter(|it| it["name"] == ODD);
    let phases: std::collections::BTreeSet<_> =
        named.map(|it| it["ph"].as_str().unwrap()).collect();
    assert_eq!(phases, ["C", "X", "i"].into());
}

#[test]
fn a_browser_draws_the_page_and_takes_names_as_text() {
    if !available("chromium", is_on_path("chromium")) {
        return;
    }
    let folder = Folder::new();
    record_odd_names(&folder);
    folder.run("explain t --html page.html").ok();
    let browse = |action: &str| {
        let options = "--headless --no-sandbox --disable-gpu --user-data-dir=profile";
        let mut browser = folder.command("chromium", &format!("{options} {action} page.html"));
        browser.arg("--host-resolver-rules=MAP * ~NOTFOUND").env("HOME", folder.path(""));
        Ended::of(&mut browser).ok().stdout
    };
    let page = browse("--dump-dom");
    let count = |text| page.matches(text).count();
    assert_eq!((count("<img"), count("<svg"), count("</svg>")), (0, 2, 2), "{page}");
    assert!(
        page.contains("long-job, <code>&lt;/svg&gt;&lt;img src=x onerror=alert(1)&gt;&amp;amp;")
    );

    browse("--window-size=1200,900 --screenshot=page.png");
    let picture = folder.picture("page.png");
    let (late_bar, critical_path) = ([0xe5, 0x53, 0x3d], [0xff, 0xe1, 0x4d]);
    assert!(share(&picture, |pixel| pixel == late_bar) > 0.01);
    assert!(share(&picture, |pixel| pixel == critical_path) > 0.002);
}

#[test]
fn a_bad_file_or_option_is_named() {
    let folder = Folder::new();
    record_odd_names(&folder);
    let whole = Trace::open(folder.path("t")).unwrap().to_bytes();
    folder.write("cut", &whole[..whole.len() / 2]);
    folder.write("changed", [&whole[..200], b"?", &whole[201..]].concat());
    folder.write("notes", "frame 212 was late");
    folder.run("explain cut").fails(1, &["cut:", "cut short"]);
    folder.run("explain changed --json").fails(1, &["changed:", "damaged"]);
    folder.run("explain notes").fails(1, &["notes:", "not a Tactus trace"]);
    folder.run("explain missing").fails(1, &["missing:"]);
    folder.run("explain t --html notes/page").fails(1, &["cannot write", "page"]);
    folder.run("explain t --html ./t").fails(2, &["named twice"]);
    folder.run("explain t --cores 0").fails(2, &["--cores"]);
    folder.run("explain t --budget NaN").fails(2, &["--budget"]);
    folder
        .run("run lab --headless --frames 1 --trace notes/t")
        .fails(1, &["cannot write", "notes"]);
    folder.run("run lab --headless --frames 1 --trace .").fails(1, &["regular file"]);
}

#[test]
fn a_killed_game_leaves_what_each_thread_was_doing() {
    let folder = Folder::new();
    let game =
        Running::start(&mut folder.tactus("run lab --headless --gpu none --workers 1 --trace t"));
    let frames = || Some(Analysis::new(&Trace::open(folder.path("t")).ok()?).frames().len());
    until("frames have run", || frames().filter(|&frames| frames > 20));
    drop(game);
    let report = folder.run("explain t --json").json();
    assert!(report["ended"] == "abruptly" && report["frames"].as_u64() > Some(20));
    let threads = report["threads"].as_array().unwrap();
    let doing = |name: &str| &threads.iter().find(|it| it["name"] == name).unwrap()["doing"];
    assert_eq!((&doing("io")[0], &doing("io")[1]), (&"parked".into(), &Value::Null));
    assert!(folder.run("explain t").ok().stdout.contains("At the end:\n  coordinator: "));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_does_not_crash_the_game() {
    let folder = Folder::new();
    fs::create_dir(folder.path("small")).unwrap();
    let on_a_disk_of = |size: &str, script: &str| {
        let mut command = folder.command("unshare", "--user --map-root-user --mount sh -c");
        let script = format!("mount -t tmpfs -o size={size} small small && {script}");
        command.args([&script, TACTUS]).output().map(Ended::from)
    };
    // A container may forbid this, so it is never required.
    if !on_a_disk_of("4k", "true").is_ok_and(|ended| ended.code == Some(0)) {
        return eprintln!("skipped: this needs a user namespace");
    }
    let run = "$0 run lab --headless --gpu none --hz 0 --frames 60 --trace small/t";
    on_a_disk_of("16k", run).unwrap().fails(1, &["cannot write", "small/t", "No space"]);
    // There is room for only some of the rings, but for all that was recorded in them.
    let explained = on_a_disk_of("6m", &format!("{run} >&2 && $0 explain small/t --json"));
    assert_eq!(explained.unwrap().json()["frames"], 60);
}
