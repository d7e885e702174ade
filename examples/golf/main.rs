//! Golf: putt past the crates and into the cup, with a caddie who thinks in the background.
//!
//! `cargo run --example golf -- --help` lists its flags. Add `--tracy` or `--trace FILE` to profile it.

mod caddie;
mod course;
#[cfg(test)]
mod tests;
mod view;

use std::process::ExitCode;

use caddie::{Advice, Caddie};
use course::{Ball, Shot};
use serde::{Deserialize, Serialize};
use tactus::prelude::*;

/// Steps for which the putt is held to reach full power.
const LONGEST_SWING: u32 = 60;

fn main() -> ExitCode {
    game().run_cli()
}

fn game() -> App {
    let (round, physics) = Round::new(0);
    let turn = [
        Binding::keys(Key::A, Key::D),
        Binding::axis(Axis::LeftX),
        Binding::axis(Axis::MouseX).scale(0.15),
    ];
    let zoom = [
        Binding::keys(Key::S, Key::W),
        Binding::axis(Axis::RightY),
        Binding::axis(Axis::Wheel).scale(8.0),
    ];
    App::new("golf")
        .home(env!("CARGO_MANIFEST_DIR"))
        .action("turn", turn)
        .action("zoom", zoom)
        .action("putt", [Key::Space, Key::MouseLeft, Key::PadSouth, Key::PadRightTrigger])
        .action("quit", [Key::Escape, Key::PadSelect])
        .load(view::Art::load)
        .load(|content| Ok(content.load_sound("chime.wav").wait()?))
        .save::<Career>("career")
        .resource(view::Zoom::default())
        .state(round)
        .state(Caddie::default())
        .requests::<Advice>()
        .autoplay(caddie::follow)
        .system("putt", putt)
        .physics(physics)
        .system("hole out", hole_out)
        .system("consult", caddie::consult)
        .system("zoom", view::zoom)
        .draw("course", view::course)
        .draw("card", view::card)
}

/// One hole, as it is being played.
#[derive(Serialize)]
struct Round {
    number: u32,
    ball: Ball,
    crates: Vec<BodyId>,
    strokes: u32,
    /// The shot that is being lined up.
    shot: Shot,
}

impl Round {
    fn new(number: u32) -> (Self, Physics) {
        let (physics, ball, crates) = course::build(number);
        (Self { number, ball, crates, strokes: 0, shot: Shot::default() }, physics)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Career {
    holes: u32,
    strokes: u32,
}

/// Radians per step, at a full turn of the stick.
const TURN_RATE: f32 = 0.025;

fn putt(
    input: Res<Input>,
    mut round: ResMut<Round>,
    mut physics: ResMut<Physics>,
    mut window: ResMut<Window>,
) {
    window.capture_cursor(true);
    if input.pressed("quit") {
        window.close();
    }
    round.shot.aim += input.value("turn") * TURN_RATE;
    if input.held("putt") && round.ball.is_still(&physics) {
        round.shot.swing = LONGEST_SWING.min(round.shot.swing + 1);
    } else if round.shot.swing > 0 {
        round.ball.strike(&mut physics, round.shot);
        round.shot.swing = 0;
        round.strokes += 1;
    }
}

fn hole_out(
    audio: Res<Audio>,
    chime: Res<Asset<Clip>>,
    mut round: ResMut<Round>,
    mut physics: ResMut<Physics>,
    mut career: ResMut<Save<Career>>,
) {
    for collision in physics.collisions() {
        if let (Some(_), Touch::Started(impact)) = (collision.other(round.ball.0), collision.touch)
        {
            audio.play(&chime.get(), Play::default().pitch(0.4).volume(impact.speed / 20.0));
        }
    }
    if round.ball.is_holed(&physics) {
        audio.play(&chime.get(), Play::default());
        career.update(|career| {
            career.holes += 1;
            career.strokes += round.strokes;
        });
        (*round, *physics) = Round::new(round.number + 1);
    }
}
