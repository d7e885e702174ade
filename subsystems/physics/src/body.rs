//! What a body is made of, and where it is.

use glam::{Mat4, Quat, Vec3};
use rapier3d::prelude::{ColliderBuilder, RigidBody, RigidBodyBuilder, RigidBodyHandle};
use serde::{Serialize, Serializer};

/// A body's shape, centred on its position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Solid {
    /// A ball of this radius.
    Ball(f32),
    /// A box whose edges have these lengths.
    Cuboid(Vec3),
    /// An upright cylinder.
    Cylinder {
        /// Half of its width.
        radius: f32,
        /// Its whole height.
        height: f32,
    },
}

/// A body to [`add`](crate::Physics::add).
#[derive(Clone, Debug)]
#[must_use]
pub struct Body {
    pub(crate) body: RigidBodyBuilder,
    pub(crate) collider: ColliderBuilder,
}

impl Body {
    /// A body that falls and can be pushed.
    pub fn dynamic(solid: Solid) -> Self {
        Self::new(RigidBodyBuilder::dynamic(), solid)
    }

    /// A body that never moves.
    pub fn fixed(solid: Solid) -> Self {
        Self::new(RigidBodyBuilder::fixed(), solid)
    }

    fn new(body: RigidBodyBuilder, solid: Solid) -> Self {
        let collider = match solid {
            Solid::Ball(radius) => ColliderBuilder::ball(radius),
            Solid::Cuboid(size) => {
                ColliderBuilder::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0)
            }
            Solid::Cylinder { radius, height } => ColliderBuilder::cylinder(height / 2.0, radius),
        };
        Self { body, collider }
    }

    /// Places its centre.
    pub fn at(self, position: Vec3) -> Self {
        Self { body: self.body.translation(position), ..self }
    }

    /// Turns it.
    pub fn turned(self, rotation: Quat) -> Self {
        Self { body: self.body.rotation(rotation.to_scaled_axis()), ..self }
    }

    /// Sets its mass, which is otherwise a kilogram per cubic metre.
    pub fn mass(self, kilograms: f32) -> Self {
        Self { collider: self.collider.mass(kilograms), ..self }
    }

    /// Sets its friction, and the share of its speed that it keeps in a bounce.
    pub fn surface(self, friction: f32, bounce: f32) -> Self {
        Self { collider: self.collider.friction(friction).restitution(bounce), ..self }
    }

    /// Makes it lose speed and spin at these rates per second, so that rolling comes to an end.
    pub fn drag(self, linear: f32, angular: f32) -> Self {
        Self { body: self.body.linear_damping(linear).angular_damping(angular), ..self }
    }

    /// Keeps it from turning, as suits a character.
    pub fn upright(self) -> Self {
        Self { body: self.body.lock_rotations(), ..self }
    }

    /// Leaves it at rest, costing nothing, until something touches or pushes it.
    pub fn asleep(self) -> Self {
        Self { body: self.body.sleeping(true), ..self }
    }
}

/// Names a body in its [`Physics`](crate::Physics).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BodyId(pub(crate) RigidBodyHandle);

/// Until a body is removed, ids rise in the order in which bodies are added.
impl Ord for BodyId {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.into_raw_parts().cmp(&other.0.into_raw_parts())
    }
}

impl PartialOrd for BodyId {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Serialize for BodyId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.into_raw_parts().serialize(serializer)
    }
}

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
}
