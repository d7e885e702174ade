//! Files from other projects, against other tools' answers.
//!
//! `TACTUS_REAL_FILES` names the folder that holds `models/` and `sounds/`. They are not part of
//! this repository, so without it these tests say so and pass.

use std::path::PathBuf;

use serde_json::Value;

use crate::support::*;

fn real_files() -> Option<PathBuf> {
    let folder = std::env::var_os("TACTUS_REAL_FILES").map(PathBuf::from);
    folder.or_else(|| (eprintln!("skipped: TACTUS_REAL_FILES is not set"), None).1)
}

fn inspect(file: PathBuf) -> Ended {
    Ended::of(Folder::new().tactus("inspect --json").arg(file))
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64, file: &str) {
    assert!(
        (found.as_f64().unwrap() - expected).abs() <= tolerance,
        "{file}: {found}, not {expected}"
    );
}

#[test]
fn models_match_trimesh() {
    let Some(models) = real_files().map(|folder| folder.join("models")) else { return };
    for (file, triangles, min, max) in [
        ("Duck.glb", 4212, [-0.693, 0.099, -0.613], [0.962, 1.640, 0.539]),
        ("CesiumMilkTruck.glb", 3624, [-2.431, 0.001, -1.396], [2.438, 2.584, 1.396]),
        ("BoxInterleaved.glb", 12, [-0.5; 3], [0.5; 3]),
        ("nested.glb", 36, [-1.167, -2.337, -0.269], [0.269, 1.000, 0.269]),
        ("no_indices_3storybuilding.glb", 72, [-23.207, 0.0, 0.0], [32.873, 9.0, 63.361]),
        ("mode5.gltf", 2786, [-18.506, 1.778, 15.686], [38.644, 66.314, 91.804]),
    ] {
        let found = inspect(models.join(file)).json();
        assert_eq!(found["triangles"], triangles, "{file}");
        for axis in 0..3 {
            assert_near(&found["min"][axis], min[axis], 0.001, file);
            assert_near(&found["max"][axis], max[axis], 0.001, file);
        }
    }
    assert_eq!(inspect(models.join("empty_nodes.glb")).json()["triangles"], 0);
    inspect(models.join("TestScene.gltf")).fails(1, &["TestScene.bin"]);
}

#[test]
fn sounds_match_ffmpeg() {
    let Some(sounds) = real_files().map(|folder| folder.join("sounds")) else { return };
    for (file, channels, seconds, rms) in [
        ("RL.ogg", 2, 27.385, 0.2121),
        ("RL.mp3", 2, 27.398, 0.2014),
        ("audacity16bit.wav", 1, 3.000, std::f64::consts::FRAC_1_SQRT_2),
        ("audacity32bit_int.wav", 2, 0.511, 0.6996),
        ("audacity16bit_level5.flac", 1, 3.000, std::f64::consts::FRAC_1_SQRT_2),
    ] {
        let found = inspect(sounds.join(file)).json();
        assert!(found["sample_rate"] == 44_100 && found["channels"] == channels, "{file}: {found}");
        assert_near(&found["seconds"], seconds, 0.001, file);
        assert_near(&found["rms"], rms, 0.0001, file);

        let (folder, bytes) = (Folder::new(), std::fs::read(sounds.join(file)).unwrap());
        folder.write(file, &bytes[..bytes.len() / 2]);
        inspect(folder.path(file)).fails(1, &[file, "truncated"]);
    }
}

#[test]
fn ducks_explode_to_music() {
    let folder = Folder::new();
    let Some(files) = real_files().filter(|_| folder.can_draw()) else { return };
    let mut game =
        folder.tactus("run barrels --headless --frames 300 --screenshot a.png --audio-out a.wav");
    game.arg("--model")
        .arg(files.join("models/Duck.glb"))
        .arg("--sound")
        .arg(files.join("sounds/RL.ogg"));
    Ended::of(&mut game).ok();
    let picture = folder.picture("a.png");
    assert!(share(&picture, |[r, g, b]| r > 150 && g * 10 > r * 8 && b * 4 < r) > 0.02, "ducks");
    assert!(share(&picture, barrel_red) < 0.002);
    let (frames, _) = folder.sound("a.wav");
    assert!(loudness(&frames[frames.len() * 3 / 4..]) > 0.03);
}
