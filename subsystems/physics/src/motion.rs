//! A body's state, as a game reads it.

use glam::{Mat4, Quat, Vec3};
use rapier3d::prelude::RigidBody;
use serde::Serialize;

use crate::sane;

/// Where a body is and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Motion {
    /// Its centre.
    pub position: Vec3,
    /// How it is turned.
    pub rotation: Quat,
    /// In metres per second.
    pub velocity: Vec3,
    /// The axis that it spins about, with a length in radians per second.
    pub spin: Vec3,
}

impl Motion {
    pub(crate) fn of(body: &RigidBody) -> Self {
        let (position, rotation) = (body.translation(), *body.rotation());
        Self { position, rotation, velocity: body.linvel(), spin: body.angvel() }
    }

    /// From the body's space to the world, for drawing it.
    pub fn transform(&self) -> Mat4 {
        Mat4::from_rotation_translation(self.rotation, self.position)
    }

    /// The motion `alpha` of the way from `previous` to this one, for drawing between two steps.
    ///
    /// `alpha` is kept within 0 to 1, and the rotation takes the shorter way round.
    pub fn blend(self, previous: Self, alpha: f32) -> Self {
        match sane::amount(alpha) {
            0.0 => previous,
            1.0.. => self,
            alpha => Self {
                position: previous.position.lerp(self.position, alpha),
                rotation: previous.rotation.slerp(self.rotation, alpha),
                velocity: previous.velocity.lerp(self.velocity, alpha),
                spin: previous.spin.lerp(self.spin, alpha),
            },
        }
    }
}
