//! Roll the ball, and shove every crate over the edge as fast as you can.

use std::f32::consts::TAU;
use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use tactus::prelude::*;

/// With the system's allocator, a frame can wait for a lock that background work holds.
#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

const TABLE: Vec3 = vec3(16.0, 1.0, 12.0);
const BALL_RADIUS: f32 = 0.7;
const BALL_START: Vec3 = vec3(0.0, 2.0, 0.0);
const CRATES: u8 = 8;
/// In metres per second squared.
const THRUST: f32 = 22.0;
/// Whatever is below this height has gone over the edge.
const GONE: f32 = -4.0;

/// Builds the game and plays it. `cargo run -- --help` lists its flags.
pub fn main() -> ExitCode {
    let (round, physics) = Round::new();
    App::new(env!("CARGO_PKG_NAME"))
        .home(env!("CARGO_MANIFEST_DIR"))
        .action("roll", [Binding::WASD, Binding::ARROWS, Binding::LEFT_STICK])
        .action("restart", [Key::R, Key::PadStart])
        .action("quit", [Key::Escape])
        .load(Art::load)
        .save::<Record>("record")
        .state(round)
        .autoplay(autoplay)
        .system("control", control)
        .physics(physics)
        .system("score", score)
        .draw("draw", draw)
        .run_cli()
}

/// The simulation's state, beside its `Physics`.
#[derive(Serialize)]
struct Round {
    ball: BodyId,
    crates: Vec<BodyId>,
    seconds: f32,
}

impl Round {
    fn new() -> (Self, Physics) {
        let mut physics = Physics::default();
        physics.add(Body::fixed(Solid::Cuboid(TABLE)));
        let ball = Body::dynamic(Solid::Ball(BALL_RADIUS)).mass(40.0).drag(1.2, 1.2);
        let ball = physics.add(ball.at(BALL_START));
        let crates = (0..CRATES).map(|number| {
            let turn = Quat::from_rotation_y(f32::from(number) / f32::from(CRATES) * TAU);
            let body = Body::dynamic(Solid::Cuboid(Vec3::ONE)).mass(4.0).surface(0.2, 0.1);
            physics.add(body.at(turn * vec3(4.0, 1.0, 0.0)).turned(turn))
        });
        (Self { ball, crates: crates.collect(), seconds: 0.0 }, physics)
    }
}

/// Kept from one run to the next.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Record {
    best_seconds: Option<f32>,
}

/// Files in `assets` reload when they change, even while the game runs.
struct Art {
    table: ModelId,
    ball: ModelId,
    crate_model: Asset<ModelSlot>,
    chime: Asset<Clip>,
}

impl Art {
    fn load(content: &Content) -> tactus::Result<Self> {
        Ok(Self {
            table: content.add_model(Shape::cuboid(TABLE, Color::hex(0x3a7a58))).wait()?,
            ball: content.add_model(Shape::sphere(BALL_RADIUS, Color::hex(0xd03020))).wait()?,
            crate_model: content.load_model("crate.gltf").wait()?,
            chime: content.load_sound("chime.wav").wait()?,
        })
    }
}

fn motion(physics: &Physics, body: BodyId) -> Motion {
    physics.motion(body).unwrap_or_default()
}

fn control(
    input: Res<Input>,
    time: Res<Time>,
    mut round: ResMut<Round>,
    mut physics: ResMut<Physics>,
    mut window: ResMut<Window>,
) {
    let roll = input.stick("roll") * THRUST * time.step();
    physics.push(round.ball, vec3(roll.x, 0.0, -roll.y), Vec3::ZERO);
    if motion(&physics, round.ball).position.y < GONE {
        physics.set_pose(round.ball, BALL_START, Quat::IDENTITY);
        physics.set_velocity(round.ball, Vec3::ZERO, Vec3::ZERO);
    }
    if input.pressed("restart") {
        (*round, *physics) = Round::new();
    }
    if input.pressed("quit") {
        window.close();
    }
}

fn score(
    time: Res<Time>,
    audio: Res<Audio>,
    art: Res<Art>,
    mut round: ResMut<Round>,
    mut physics: ResMut<Physics>,
    mut record: ResMut<Save<Record>>,
) {
    if round.crates.is_empty() {
        return;
    }
    round.seconds += time.step();
    let fallen = round.crates.iter().position(|&it| motion(&physics, it).position.y < GONE);
    if let Some(fallen) = fallen {
        physics.remove(round.crates.remove(fallen));
        audio.play(&art.chime.get(), Play::default().pitch(1.5 - round.crates.len() as f32 / 12.0));
    }
    if round.crates.is_empty() && record.best_seconds.is_none_or(|best| round.seconds < best) {
        record.update(|record| record.best_seconds = Some(round.seconds));
    }
}

fn draw(
    mut scene: ResMut<Scene>,
    art: Res<Art>,
    round: Res<Round>,
    physics: Res<Physics>,
    record: Res<Save<Record>>,
    time: Res<Time>,
) {
    // A frame falls between two steps.
    let seen = |body| physics.blended(body, time.blend()).unwrap_or_default();
    let ball = seen(round.ball);
    scene.camera = Camera::new(vec3(0.0, 13.0, 15.0), ball.position * 0.15);
    scene.draw(art.table, Mat4::IDENTITY);
    scene.draw(art.ball, ball.transform());
    for &body in &round.crates {
        scene.draw(art.crate_model.get().id(), seen(body).transform());
    }

    let (left, seconds) = (round.crates.len(), round.seconds);
    let best = record.best_seconds.map_or("none".into(), |best| format!("{best:.1} s"));
    scene.panel(Anchor::TOP_LEFT, vec2(20.0, 20.0), vec2(260.0, 96.0));
    scene
        .text(Anchor::TOP_LEFT, vec2(36.0, 30.0), format!("{left} left · {seconds:.1} s"))
        .size(32.0);
    scene.text(Anchor::TOP_LEFT, vec2(36.0, 78.0), format!("best time: {best}"));
    scene.text(Anchor::BOTTOM, vec2(0.0, -16.0), "WASD roll · R restart · Esc quit");
}

/// Plays when there is no window: it rolls at the nearest crate.
fn autoplay(mut input: ResMut<Input>, round: Res<Round>, physics: Res<Physics>) {
    let ball = motion(&physics, round.ball);
    let ways = round.crates.iter().map(|&it| motion(&physics, it).position - ball.position);
    match ways.min_by(|a, b| a.length().total_cmp(&b.length())) {
        Some(way) => {
            let push = (way.normalize_or_zero() * 5.0 - ball.velocity).clamp_length_max(1.0);
            input.set_stick("roll", vec2(push.x, -push.z));
        }
        None => input.press("restart"),
    }
}
