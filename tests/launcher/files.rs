//! A user's own models and sounds, good and bad.

use serde_json::json;

use crate::support::*;

/// A blue pyramid two units wide, as a fan with no indices, placed twice; its buffer is a file.
fn write_model(folder: &Folder) {
    let corners = [[0, 2, 0], [-1, 0, 1], [1, 0, 1], [1, 0, -1], [-1, 0, -1], [-1, 0, 1]];
    let bytes: Vec<_> =
        corners.as_flattened().iter().flat_map(|&n| (n as f32).to_le_bytes()).collect();
    let model = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0, "children": [1] }, { "mesh": 0, "translation": [0, 0.5, 0] }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 6, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [0, 0.02, 1, 1], "metallicFactor": 0 } }],
        "accessors": [{
            "bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3",
            "min": [-1, 0, -1], "max": [1, 2, 1],
        }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "uri": "pyramid.bin", "byteLength": bytes.len() }],
    });
    folder.write("pyramid.bin", bytes);
    folder.write("pyramid.gltf", model.to_string());
}

/// Half a second of a 6 kHz tone at half of full scale.
fn write_sound(folder: &Folder) {
    let sample_format = hound::SampleFormat::Float;
    let spec =
        hound::WavSpec { channels: 1, sample_rate: 48_000, bits_per_sample: 32, sample_format };
    let mut writer = hound::WavWriter::create(folder.path("tone.wav"), spec).unwrap();
    let tone = |n: u16| (f32::from(n % 8) * std::f32::consts::FRAC_PI_4).sin() / 2.0;
    (0..24_000).for_each(|n| writer.write_sample(tone(n)).unwrap());
    writer.finalize().unwrap();
}

#[test]
fn inspect_describes_a_model_and_a_sound() {
    let folder = Folder::new();
    write_model(&folder);
    write_sound(&folder);
    assert_eq!(
        folder.run("inspect pyramid.gltf --json").json(),
        json!({ "kind": "model", "triangles": 8, "min": [-1.0, 0.0, -1.0], "max": [1.0, 2.5, 1.0] })
    );
    let text = folder.run("inspect tone.wav").ok().stdout;
    assert_eq!(text, "sound: 48000 Hz, 1 channel, 0.500 s, rms 0.3536\n");
}

#[test]
fn the_game_shows_and_plays_the_users_files() {
    let folder = Folder::new();
    if !folder.can_draw() {
        return;
    }
    write_model(&folder);
    write_sound(&folder);
    let files = "--model pyramid.gltf --sound tone.wav --screenshot a.png --audio-out a.wav";
    folder.run(&format!("run barrels --headless --hz 0 --frames 180 {files}")).ok();
    let picture = folder.picture("a.png");
    assert!(share(&picture, |[r, g, b]| b > 110 && b > 3 * r && b > 3 * g) > 0.01);
    assert!(share(&picture, barrel_red) < 0.002);

    // The game's own explosions cross zero a few hundred times a second.
    let (frames, _) = folder.sound("a.wav");
    let crossings = frames[96_000..].windows(2).filter(|pair| (pair[0][0] < 0) != (pair[1][0] < 0));
    assert!(crossings.count() > 8000);
}

#[test]
fn a_bad_file_is_named_with_its_cause_by_inspect_and_by_the_game() {
    let folder = Folder::new();
    write_model(&folder);
    write_sound(&folder);
    folder.write("cut.wav", &std::fs::read(folder.path("tone.wav")).unwrap()[..5000]);
    folder.write("notes.txt", "hello");
    folder.write("empty.glb", "");
    std::fs::remove_file(folder.path("pyramid.bin")).unwrap();
    for (option, file, cause) in [
        ("--sound", "gone.ogg", "os error 2"),
        ("--sound", "cut.wav", "truncated"),
        ("--model", "notes.txt", "not a glTF"),
        ("--model", "empty.glb", "empty"),
        ("--model", "pyramid.gltf", "pyramid.bin"),
    ] {
        folder.run(&format!("inspect {file} --json")).fails(1, &[file, cause]);
        let game = format!("run barrels --headless --gpu none --frames 1 {option} {file}");
        folder.run(&game).fails(1, &[file, cause]);
    }
}
