//! The mouse's wheel and motion, from a real X server to a game's actions.

use std::env;

use tactus::prelude::*;

use crate::desktop::Desktop;
use crate::support::*;

const BE_THE_GAME: &str = "TACTUS_TEST_IS_GAME";
const THIS_TEST: &str = "mouse::the_wheel_and_motion_reach_actions_with_right_and_up_positive";

/// Adds up two actions until all have moved, and says which way they went.
fn play() {
    let sum = |input: Res<Input>, mut sum: ResMut<Vec3>, mut window: ResMut<Window>| {
        *sum += input.stick("look").extend(input.value("zoom"));
        if sum.cmpne(Vec3::ZERO).all() {
            println!("went {:?}", sum.to_array().map(|it| it.total_cmp(&0.0)));
            window.close();
        }
    };
    App::new("mouse")
        .action("look", [Binding::MOUSE])
        .action("zoom", [Binding::axis(Axis::Wheel)])
        .state(Vec3::ZERO)
        .system("sum", sum)
        .run_with(Settings { gpu: false, ..Settings::default() })
        .unwrap();
}

#[test]
fn the_wheel_and_motion_reach_actions_with_right_and_up_positive() {
    if env::var_os(BE_THE_GAME).is_some() {
        return play();
    }
    let Some(desktop) = Desktop::start() else { return };
    let own = env::current_exe().unwrap();
    let mut game =
        desktop.command(own.to_str().unwrap(), &format!("--exact {THIS_TEST} --nocapture"));
    let mut game = desktop.focus(game.env(BE_THE_GAME, "1"));
    // The window asks for the mouse's motion only once it has learnt of its focus.
    until("the game has seen both", || {
        desktop.xdotool("mousemove_relative 3 2 click 4");
        game.child().try_wait().unwrap()
    });
    let said = game.end().ok().stdout;
    assert!(said.contains("went [Greater, Less, Greater]"), "{said}");
}
