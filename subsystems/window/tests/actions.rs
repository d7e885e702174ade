//! Named actions, from the devices' state to a game's questions.

use glam::{Vec2, vec2};
use tactus_window::{Axis, Binding, Input, Key};

fn bound(to: impl IntoIterator<Item: Into<Binding>>) -> Input {
    let mut input = Input::default();
    input.bind("act", to);
    input
}

/// Pressed, held and released, after one more step that `player` fills.
fn step(input: &mut Input, player: impl FnOnce(&mut Input)) -> [bool; 3] {
    input.advance(&Input::default());
    player(input);
    [input.pressed("act"), input.held("act"), input.released("act")]
}

const DOWN: [bool; 3] = [true, true, false];
const HELD: [bool; 3] = [false, true, false];
const UP: [bool; 3] = [false, false, true];
const IDLE: [bool; 3] = [false; 3];

#[test]
fn a_button_follows_any_of_its_keys_and_counts_every_tap() {
    let mut input = bound([Key::Space, Key::PadSouth]);
    assert_eq!(step(&mut input, |it| it.press(Key::Space)), DOWN);
    assert_eq!(step(&mut input, |it| it.press(Key::Space)), DOWN);
    assert_eq!(step(&mut input, |it| it.hold(Key::PadSouth)), HELD);
    assert!(input.released(Key::Space) && input.value("act") == 1.0);
    assert_eq!(step(&mut input, |it| it.press(Key::A)), UP);
    input.bind("act", [Key::A]);
    assert_eq!(step(&mut input, |it| it.press(Key::Space)), UP);
    assert_eq!(step(&mut input, |it| it.press(Key::Space)), IDLE);
}

#[test]
fn half_an_axis_is_a_button_and_each_turn_of_the_wheel_is_a_press() {
    let halves = [Axis::LeftY, Axis::Wheel].map(|it| Binding::axis(it).scale(-1.0).positive());
    let mut input = bound(halves);
    let seen = [1.0, -0.3, -0.9, -1.0, 0.0]
        .map(|tilt| step(&mut input, |it| it.set_analog(Axis::LeftY, tilt)));
    assert_eq!(seen, [IDLE, IDLE, DOWN, HELD, UP]);
    let seen = [-1.0, -2.0, 1.0].map(|by| step(&mut input, |it| it.set_analog(Axis::Wheel, by)));
    assert_eq!(seen, [DOWN, DOWN, UP]);
}

#[test]
fn a_stick_rises_smoothly_from_a_round_dead_zone_and_keeps_its_direction() {
    let read = |dead_zone, raw: Vec2| {
        let mut input = bound([Binding::LEFT_STICK.dead_zone(dead_zone)]);
        input.set_analog(Axis::LeftX, raw.x);
        input.set_analog(Axis::LeftY, raw.y);
        input.stick("act")
    };
    for way in (0..24).map(|turn| Vec2::from_angle(turn as f32 * 0.27)) {
        for (tilt, length) in [(0.0, 0.0), (0.19, 0.0), (0.21, 0.0125), (0.6, 0.5), (1.4, 1.0)] {
            assert!(read(0.2, way * tilt).abs_diff_eq(way * length, 1e-5), "{way} {tilt}");
        }
    }
    for odd in [f32::NAN, -1.0, 1.0, f32::INFINITY] {
        assert_eq!([read(odd, Vec2::X), read(odd, Vec2::ZERO)], [Vec2::X, Vec2::ZERO]);
    }
}

#[test]
fn the_binding_that_is_pushed_furthest_counts_and_the_mouse_has_no_limit() {
    let mut input = bound([Binding::WASD, Binding::LEFT_STICK, Binding::MOUSE.invert_y()]);
    input.set_analog(Axis::LeftX, -0.5);
    [Key::W, Key::D].into_iter().for_each(|key| input.hold(key));
    assert_eq!(input.stick("act"), Vec2::ONE.normalize());
    [Key::S, Key::A].into_iter().for_each(|key| input.hold(key));
    assert!(input.value("act") < -0.4);
    input.set_analog(Axis::MouseY, 30.0);
    assert_eq!(input.stick("act"), vec2(0.0, -30.0));
}

#[test]
fn autoplay_works_an_action_by_name_for_one_step() {
    let mut input = bound([Key::Space]);
    assert_eq!(step(&mut input, |it| it.hold("act")), DOWN);
    assert_eq!(step(&mut input, |it| it.set_stick("act", Vec2::NEG_Y)), HELD);
    assert_eq!(step(&mut input, |it| it.press("act")), DOWN);
    assert_eq!(step(&mut input, |_| ()), UP);
}

#[test]
#[should_panic(expected = r#"no action "atc"; the game has bound ["act"]"#)]
fn a_misspelt_action_names_the_real_ones() {
    bound([Key::Space]).held("atc");
}
