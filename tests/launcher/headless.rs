//! Barrels playing itself.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::*;

fn report(folder: &Folder, options: &str) -> Value {
    folder.run(&format!("run barrels --headless --gpu none --report r.json {options}")).ok();
    folder.json("r.json")
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_the_bare_launcher_leaves_a_picture_a_sound_and_a_report() {
    let folder = Folder::new();
    let draws = folder.can_draw();
    let ended = folder.run("").ok();
    assert!(ended.stderr.lines().count() == 1 && ended.stderr.contains("no display"), "{ended:#?}");
    assert!(
        ended.stdout.contains("tactus-out/barrels.wav") && ended.stdout.contains("barrels.json")
    );
    assert_eq!(folder.json("tactus-out/barrels.json")["frames"], 300);
    let (frames, seconds) = folder.sound("tactus-out/barrels.wav");
    assert!(seconds > 1.0 && loudness(&frames) > 0.02);
    if draws {
        let picture = folder.picture("tactus-out/barrels.png");
        assert_eq!(picture.dimensions(), (1280, 720));
        assert!(share(&picture, barrel_red) > 0.01, "barrels");
        assert!(share(&picture, |[r, g, b]| r > 235 && g > 110 && b < 130) > 0.003, "fire");
        assert!(share(&picture, |[r, g, b]| b > r + 15 && b > g && b < 100) > 0.01, "shadows");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_and_no_gpu_the_game_runs_and_says_so_in_one_line() {
    let folder = Folder::new();
    let without_gpu = |arguments| Ended::of(folder.tactus(arguments).env("WGPU_BACKEND", "metal"));
    let ended = without_gpu("run barrels --frames 5").ok();
    let says = |words| ended.stderr.contains(words);
    assert!(ended.stderr.lines().count() == 1 && says("no display") && says("nothing is drawn"));
    assert!(ended.stdout.starts_with("5 frames"));
    without_gpu("run barrels --frames 5 --screenshot a.png").fails(1, &["a.png", "no GPU"]);
}

#[test]
fn explosions_follow_silence_and_come_from_different_sides() {
    let folder = Folder::new();
    report(&folder, "--hz 0 --frames 300 --audio-out a.wav");
    let (frames, seconds) = folder.sound("a.wav");
    assert_eq!(seconds, 5.0);
    assert_eq!(loudness(&frames[..24_000]), 0.0);
    assert!(loudness(&frames[120_000..]) > 0.1);
    assert!(frames.as_flattened().iter().all(|sample| sample.unsigned_abs() < 32_000), "it clips");
    let balance = |tenth: &[[i16; 2]]| {
        let [left, right] =
            [0, 1].map(|side| tenth.iter().map(|frame| f64::from(frame[side]).abs()).sum::<f64>());
        left / right
    };
    let balances: Vec<_> = frames[96_000..].chunks(4800).map(balance).collect();
    assert!(
        balances.iter().any(|&b| b > 1.15) && balances.iter().any(|&b| b < 0.85),
        "{balances:?}"
    );
}

#[test]
fn the_state_depends_on_seed_count_and_frames_and_not_on_threads_or_pace() {
    let folder = Folder::new();
    let hash = |options: &str| report(&folder, options)["state_hash"].as_str().unwrap().to_owned();
    let same = [
        "--hz 0 --workers 0",
        "--hz 0 --workers 1",
        "--hz 0 --workers 7 --pipeline-depth 3",
        "--hz 0 --pipeline-depth 1",
        "--hz 0 --shuffle 5",
        "--hz 500",
    ];
    let same = BTreeSet::from(same.map(|options| hash(&format!("--frames 260 {options}"))));
    assert_eq!(same.len(), 1);
    let others = ["--frames 261", "--frames 260 --seed 1", "--frames 260 --count 499"];
    let others = BTreeSet::from(others.map(|options| hash(&format!("--hz 0 {options}"))));
    assert_eq!(others.union(&same).count(), 4);
}

#[test]
fn the_report_describes_the_frames_and_every_thread() {
    let report = report(&Folder::new(), "--frames 61 --workers 2");
    let number = |value: &Value| value.as_f64().unwrap();
    let [p50, p99, max] = ["p50", "p99", "max"].map(|name| number(&report["frame_ms"][name]));
    assert!(0.0 < p50 && p50 <= p99 && p99 <= max);
    assert!(number(&report["input_to_present_ms"]["p50"]) > 0.0);
    assert!(number(&report["wall_s"]) >= 1.0, "frames are paced");
    assert!((f64::MIN_POSITIVE..1.0).contains(&number(&report["utilisation"])));
    assert!(report["background_cores"].is_f64() && report["audio_underruns"].is_u64());
    assert_eq!((&report["frames"], &report["helper_restarts"]), (&json!(61), &json!(0)));

    let threads = report["threads"].as_array().unwrap();
    let named = threads.iter().filter(|thread| thread["role"] != "background");
    let names: Vec<_> = named.map(|thread| thread["name"].as_str().unwrap()).collect();
    assert_eq!(
        names,
        [
            "coordinator",
            "worker-1",
            "worker-2",
            "io",
            "io",
            "audio",
            "audio-keeper",
            "supervisor",
            "interrupts"
        ]
    );
    assert!(
        threads.len() > names.len() && threads.iter().all(|thread| thread["empty_wakes"].is_u64())
    );
    if cfg!(target_os = "linux") {
        for thread in threads {
            let is_numbered = ["background-", "urgent-"]
                .iter()
                .any(|it| thread["name"].as_str().unwrap().starts_with(it));
            assert_eq!(thread["priority"] == "idle", is_numbered);
            assert!(thread["cpus"][0].is_u64() && thread["context_switches"].is_u64());
        }
    }
}

#[test]
fn tiny_yards_play_through_several_rounds() {
    let folder = Folder::new();
    for count in [0, 1, 30] {
        assert_eq!(
            report(&folder, &format!("--hz 0 --frames 2000 --count {count}"))["frames"],
            2000
        );
    }
}
