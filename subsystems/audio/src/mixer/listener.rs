//! Turns a sound's place in the world into a gain for each ear.

use std::f32::consts::FRAC_PI_4;

use glam::{Vec2, Vec3};

/// Nearer than this, a sound drifts to the centre instead of jumping from ear to ear.
const HEAD_RADIUS: f32 = 1.0;

#[derive(Clone, Copy)]
pub(crate) struct Listener {
    position: Vec3,
    /// Of unit length, or zero for no panning.
    right: Vec3,
}

impl Listener {
    pub const START: Self = Self { position: Vec3::ZERO, right: Vec3::X };

    /// Returns `None` if a number is not finite.
    pub fn new(position: Vec3, right: Vec3) -> Option<Self> {
        let finite = position.is_finite() && right.is_finite();
        finite.then(|| Self { position, right: right.normalize_or_zero() })
    }

    /// The left and right gains: inverse distance beyond `radius`, and equal-power panning.
    pub fn gains(&self, source: Vec3, radius: f32) -> Vec2 {
        let offset = source - self.position;
        let distance = offset.length();
        if !distance.is_finite() {
            return Vec2::ZERO;
        }
        let pan = offset.dot(self.right) / distance.max(HEAD_RADIUS);
        Vec2::from_angle((pan + 1.0) * FRAC_PI_4) * (radius / distance.max(radius))
    }
}
