//! The set of bodies, and its step.

use glam::Vec3;
use rapier3d::prelude::{Aabb, PhysicsWorld, QueryFilter, Ray};
use serde::{Serialize, Serializer};

use crate::{Body, BodyId, Motion};

/// A world of rigid bodies under Earth's gravity.
///
/// It serialises as each body's id, motion and rest, which is what a state hash covers.
#[derive(Default)]
pub struct Physics(PhysicsWorld);

/// Where a ray met a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The body.
    pub body: BodyId,
    /// The point on its surface.
    pub position: Vec3,
}

impl Physics {
    /// Adds a body. Rays see it after the next step.
    pub fn add(&mut self, body: Body) -> BodyId {
        BodyId(self.0.insert(body.body, body.collider).0)
    }

    /// Removes a body, and wakes those that rested on it.
    pub fn remove(&mut self, body: BodyId) {
        self.0.remove_body(body.0);
    }

    /// Advances every body by `seconds`.
    pub fn step(&mut self, seconds: f32) {
        self.0.integration_parameters.dt = seconds;
        self.0.step();
    }

    /// Where a body is and how it moves.
    pub fn motion(&self, body: BodyId) -> Option<Motion> {
        self.0.bodies.get(body.0).map(Motion::of)
    }

    /// Adds to a body's velocity and spin, whatever its mass, and wakes it.
    pub fn push(&mut self, body: BodyId, velocity: Vec3, spin: Vec3) {
        if let Some(body) = self.0.bodies.get_mut(body.0) {
            body.set_linvel(body.linvel() + velocity, true);
            body.set_angvel(body.angvel() + spin, true);
        }
    }

    /// The first body on the way from `from` to `to`, among those that `accept` accepts.
    pub fn cast(&self, from: Vec3, to: Vec3, accept: impl Fn(BodyId) -> bool) -> Option<Hit> {
        let owner = |collider| self.0.colliders.get(collider)?.parent().map(BodyId);
        let accept = |collider, _: &_| owner(collider).is_some_and(&accept);
        let ray = Ray::new(from, to - from);
        let (collider, share) =
            self.0.cast_ray(&ray, 1.0, true, QueryFilter::new().predicate(&accept))?;
        Some(Hit { body: owner(collider)?, position: ray.point_at(share) })
    }

    /// The bodies that may reach within `radius` of `centre`, and some just beyond, in a fixed order.
    pub fn near(&self, centre: Vec3, radius: f32) -> impl Iterator<Item = BodyId> {
        let bounds = Aabb::from_half_extents(centre, Vec3::splat(radius));
        let colliders = self.0.intersect_aabb_conservative(bounds, QueryFilter::new());
        colliders.filter_map(|(_, collider)| collider.parent().map(BodyId))
    }
}

impl Serialize for Physics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let bodies = self.0.rigid_bodies();
        let states = bodies.map(|(id, body)| (BodyId(id), Motion::of(body), body.is_sleeping()));
        states.collect::<Vec<_>>().serialize(serializer)
    }
}
