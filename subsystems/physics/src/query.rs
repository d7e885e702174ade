//! Finds bodies by where they are. Queries do not see sensors.

use std::collections::HashSet;

use glam::Vec3;
use rapier3d::prelude::{Aabb, Collider, QueryFilter, Ray};

use crate::{BodyId, Physics, Side, sane};

/// Where a ray met a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The body.
    pub body: BodyId,
    /// The number of the part that was hit.
    pub part: usize,
    /// The body's [`tag`](crate::Body::tag).
    pub tag: u64,
    /// The point on its surface, or the ray's start if that is inside it.
    pub position: Vec3,
    /// The unit direction out of the surface. From inside, it points back along the ray.
    pub normal: Vec3,
    /// Metres from the ray's start.
    pub distance: f32,
}

impl Physics {
    /// The first body on the way from `from` to `to`, among those that `accept` accepts.
    pub fn cast(&self, from: Vec3, to: Vec3, accept: impl Fn(BodyId) -> bool) -> Option<Hit> {
        let ray = Ray::new(sane::vector(from)?, sane::vector(to)? - from);
        let accept = |_, collider: &Collider| collider.parent().map(BodyId).is_some_and(&accept);
        let filter = QueryFilter::new().exclude_sensors().predicate(&accept);
        let (collider, hit) = self.world.cast_ray_and_get_normal(&ray, 1.0, true, filter)?;
        let Side { body, part, tag } =
            Side::of(collider, &self.world.bodies, &self.world.colliders)?;
        let share = hit.time_of_impact;
        let normal = if share > 0.0 { hit.normal } else { -ray.dir.normalize_or(Vec3::NEG_Y) };
        let (position, distance) = (ray.point_at(share), share * ray.dir.length());
        Some(Hit { body, part, tag, position, normal, distance })
    }

    /// The bodies that may reach within `radius` of `centre`, and some just beyond, each once and
    /// in a fixed order.
    pub fn near(&self, centre: Vec3, radius: f32) -> impl Iterator<Item = BodyId> {
        let reach = sane::vector(centre).filter(|_| radius >= 0.0);
        let colliders = reach.into_iter().flat_map(move |centre| {
            let bounds = Aabb::from_half_extents(centre, Vec3::splat(sane::amount(radius)));
            self.world.intersect_aabb_conservative(bounds, QueryFilter::new().exclude_sensors())
        });
        let mut seen = HashSet::new();
        colliders
            .filter_map(|(_, collider)| collider.parent())
            .filter(move |&body| {
                self.world.bodies[body].colliders().len() == 1 || seen.insert(body)
            })
            .map(BodyId)
    }
}
