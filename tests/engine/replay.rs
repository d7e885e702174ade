use std::path::Path;

use tactus::Replay;
use tactus::prelude::*;

use crate::unpaced;

/// Counts presses of Space, and doubles the count. `bug` makes the doubling wrong in that tick.
fn game(start: u32, bug: Option<u64>) -> App {
    App::new("clicker")
        .option("start", start)
        .state(start)
        .state(0_u64)
        .autoplay(|mut input: ResMut<Input>, time: Res<Time>| {
            (time.tick() % 3 == 1).then(|| input.press(Key::Space));
        })
        .system("count", |input: Res<Input>, mut count: ResMut<u32>| {
            *count += u32::from(input.pressed(Key::Space))
        })
        .system("double", move |count: Res<u32>, mut double: ResMut<u64>, time: Res<Time>| {
            *double = 2 * u64::from(*count) + u64::from(Some(time.tick()) == bug);
        })
        .system("echo", |mut double: ResMut<u64>| *double += 100)
}

fn record(path: &Path) -> String {
    game(5, None)
        .run_with(Settings { record: Some(path.into()), ..unpaced(12) })
        .unwrap()
        .state_hash
}

fn replay(app: App, path: &Path) -> Result<(u64, String), String> {
    let played = Replay::open(path)
        .and_then(|replay| app.run_with(Settings { replay: Some(replay), ..unpaced(1000) }));
    played.map(|report| (report.frames, report.state_hash)).map_err(|error| error.to_string())
}

#[test]
fn a_replay_ends_where_its_recording_did_and_in_the_same_state() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.replay");
    let hash = record(&path);
    // Autoplay is off in a replay, so one that does otherwise changes nothing.
    let app = game(5, None).autoplay(|mut input: ResMut<Input>| input.press(Key::Space));
    assert_eq!(replay(app.system("new", || ()), &path), Ok((12, hash)));
    assert_eq!(Replay::open(&path).unwrap().option("start"), Some(5));
}

#[test]
fn a_mismatch_names_the_first_frame_and_system_or_the_set_up() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.replay");
    record(&path);
    for (app, cause) in [
        (game(5, Some(7)), "in frame 7, first in the system `double`"),
        (game(5, Some(0)), "in frame 0, first in the system `double`"),
        (game(6, None), "start was \"5\" and is now \"6\""),
        (App::new("another"), "a replay of \"clicker\""),
    ] {
        let message = replay(app, &path).unwrap_err();
        assert!(message.contains("game.replay") && message.contains(cause), "{message}");
    }
}

#[test]
fn every_cut_or_altered_file_is_refused_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.replay");
    record(&path);
    let whole = std::fs::read(&path).unwrap();
    let error = |bytes: &[u8]| {
        (std::fs::write(&path, bytes), Replay::open(&path).unwrap_err().to_string()).1
    };
    for at in 0..whole.len() {
        let mut altered = whole.clone();
        altered[at] ^= 0x10;
        let cause = ["not a Tactus replay", "format version", "damaged"]
            [usize::from(at >= 8) + usize::from(at >= 10)];
        assert!(error(&altered).contains(cause), "byte {at}");
        assert!(
            error(&whole[..at]).contains(if at < 8 { cause } else { "truncated" }),
            "{at} bytes"
        );
    }
}

/// Never remake this file: it stands for those that players have saved.
#[test]
fn a_replay_of_format_version_1_still_plays() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/engine/clicker-v1.replay");
    let live = game(5, None).run_with(unpaced(12)).unwrap().state_hash;
    assert_eq!(replay(game(5, None), &path), Ok((12, live)));
}
