//! Random choices for the samples.

use tactus::prelude::*;

pub trait Dice {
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
