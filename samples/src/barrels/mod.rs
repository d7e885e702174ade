//! Barrels: three shots to set off the longest chain in a yard of explosives.
//!
//! A blast lights the barrels close by and throws them, so a chain jumps wherever they land.
//! Containers shield what is behind them, and the tank can shove barrels to bridge a gap.

mod art;
mod autoplay;
mod blast;
mod camera;
mod draw;
mod effects;
mod hud;
mod layout;
mod round;
mod scenery;
mod sounds;
mod synth;
mod tank;
mod yard;

use tactus::prelude::*;

use crate::cli::SampleOptions;

const DEFAULT_BARRELS: u32 = 500;

/// What happened in this step, for the effects, the sounds and the camera.
type Events = Vec<Event>;

enum Event {
    NewRound,
    Shot {
        muzzle: Vec3,
        direction: Vec3,
    },
    OutOfShells,
    /// `chain` is how many barrels this shot has set off so far.
    Blast {
        position: Vec3,
        chain: u32,
    },
    Thud {
        position: Vec3,
        speed: f32,
    },
    RoundOver {
        is_best: bool,
    },
}

pub fn app(options: SampleOptions) -> App {
    let SampleOptions { count, seed, model, sound } = options;
    let layout = layout::Layout::new(count.unwrap_or(DEFAULT_BARRELS), seed);
    let mut physics = Physics::default();
    let yard = yard::Yard::new(&layout, &mut physics);
    let tank = tank::Tank::new(&layout, &mut physics);
    let scenery = scenery::Scenery::new(&layout);

    App::new("barrels")
        .load(|content| art::Art::load(content, scenery, model))
        .load(|content| sounds::Sounds::load(content, sound))
        .resource(draw::dusk())
        .resource(Events::new())
        .resource(effects::Effects::default())
        .state(camera::View::new(&tank))
        .state(round::Round::default())
        .state(yard)
        .state(tank)
        .state(layout)
        .autoplay(autoplay::play)
        .system("restart", round::restart)
        .system("drive", tank::drive)
        .system("fire", tank::fire)
        .system("explode", blast::explode)
        .system("judge", round::judge)
        // These three run beside the physics step.
        .system("effects", effects::update)
        .system("sounds", sounds::play)
        .system("camera", camera::follow)
        .physics(physics)
        .system("follow bodies", yard::follow_bodies)
        .draw("draw yard", draw::yard)
        .draw("draw tank", draw::tank)
        .draw("draw effects", effects::draw)
        .draw("draw hud", hud::draw)
}

/// The random choices that the game makes.
trait Dice {
    fn between(&mut self, low: f32, high: f32) -> f32;

    /// A point in the cube from -1 to 1.
    fn scatter(&mut self) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.between(-1.0, 1.0)))
    }

    fn turn(&mut self) -> f32 {
        self.between(0.0, std::f32::consts::TAU)
    }
}

impl Dice for fastrand::Rng {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        low.lerp(high, self.f32())
    }
}

/// A point on the ground.
fn ground(at: Vec2) -> Vec3 {
    vec3(at.x, 0.0, at.y)
}
