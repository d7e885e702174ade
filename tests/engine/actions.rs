use std::path::{Path, PathBuf};

use tactus::Replay;
use tactus::prelude::*;

use crate::unpaced;

/// Sums all that it can learn of two actions and one axis.
fn game(jump: Key) -> App {
    App::new("mover")
        .action("jump", [jump])
        .action("move", [Binding::WASD, Binding::LEFT_STICK.dead_zone(0.5)])
        .state([0.0_f32; 5])
        .autoplay(|mut input: ResMut<Input>, time: Res<Time>| match time.tick() % 6 {
            0 => input.press(Key::PadSouth),
            1 => input.hold("jump"),
            2 => input.set_analog(Axis::LeftX, 0.75),
            3 => input.set_stick("move", vec2(0.0, 0.25)),
            4 => input.set_analog(Axis::Wheel, 3.0),
            _ => {}
        })
        .system("sum", |input: Res<Input>, mut sums: ResMut<[f32; 5]>| {
            let [pressed, released] =
                [input.pressed("jump"), input.released("jump")].map(f32::from);
            let (way, wheel) = (input.stick("move"), input.analog(Axis::Wheel));
            let seen = [pressed, released, way.x, way.y, wheel];
            sums.iter_mut().zip(seen).for_each(|(sum, more)| *sum += more);
        })
        .draw("check", |sums: Res<[f32; 5]>, time: Res<Time>| {
            assert!(time.tick() != 12 || *sums == [2.0, 2.0, 1.0, 0.5, 6.0], "{:?}", *sums);
        })
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/engine").join(name)
}

fn replay(app: App, path: &Path) -> (u64, String) {
    let replay = Some(Replay::open(path).unwrap());
    let report = app.run_with(Settings { replay, ..unpaced(1000) }).unwrap();
    (report.frames, report.state_hash)
}

#[test]
fn actions_and_axes_replay_whatever_is_bound_by_then() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.replay");
    let settings = Settings { record: Some(path.clone()), ..unpaced(12) };
    let recorded =
        game(Key::PadSouth).action("dropped", [Key::PadSouth]).run_with(settings).unwrap();
    let changed = game(Key::Q).action("move", [Binding::MOUSE]).action("added", [Key::PadSouth]);
    assert_eq!(replay(changed, &path), (12, recorded.state_hash));
}

/// Never remake this file: it stands for those that players have saved.
#[test]
fn a_replay_of_format_version_2_still_plays() {
    let path = fixture("mover-v2.replay");
    let live = game(Key::PadSouth).run_with(unpaced(12)).unwrap().state_hash;
    assert_eq!(std::fs::read(&path).unwrap()[8..10], [2, 0]);
    assert_eq!(replay(game(Key::PadSouth), &path), (12, live));
}

#[test]
fn a_game_that_has_moved_to_actions_plays_its_replays_of_version_1() {
    let app = App::new("clicker")
        .action("click", [Key::Space])
        .state(5_u32)
        .state(0_u64)
        .system("count", |input: Res<Input>, mut count: ResMut<u32>| {
            *count += u32::from(input.pressed("click"))
        });
    // A count that differed from the recorded one would be an error.
    assert_eq!(replay(app, &fixture("clicker-v1.replay")).0, 12);
}

#[test]
fn a_misspelt_action_is_an_error_that_names_it_and_its_system() {
    let app = game(Key::Q).system("typo", |input: Res<Input>| _ = input.held("jmup"));
    let message = app.run_with(unpaced(1)).unwrap_err().to_string();
    assert!(["typo", "jmup", "jump"].iter().all(|word| message.contains(word)), "{message}");
}
