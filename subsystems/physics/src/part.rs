//! The shapes that a body is made of.

use glam::{Quat, Vec3};
use rapier3d::math::Pose;
use rapier3d::prelude::{ActiveCollisionTypes, ActiveEvents, ColliderBuilder};

use crate::sane;

/// A simple shape, centred on its position. Lengths lose their sign, and are 1 mm to 1,000 km.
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
    /// An upright cylinder with round ends.
    Capsule {
        /// Half of its width.
        radius: f32,
        /// Its whole height, ends included. It is at least as high as it is wide.
        height: f32,
    },
}

/// One collider of a [`Body`](crate::Body): a shape, and its place in the body.
#[derive(Clone, Debug)]
#[must_use]
pub struct Part(pub(crate) ColliderBuilder);

impl From<Solid> for Part {
    fn from(solid: Solid) -> Self {
        let half = |length| sane::length(length) / 2.0;
        Self::new(match solid {
            Solid::Ball(radius) => ColliderBuilder::ball(sane::length(radius)),
            Solid::Cuboid(size) => {
                ColliderBuilder::cuboid(half(size.x), half(size.y), half(size.z))
            }
            Solid::Cylinder { radius, height } => {
                ColliderBuilder::cylinder(half(height), sane::length(radius))
            }
            Solid::Capsule { radius, height } => {
                let radius = sane::length(radius);
                match half(height) - radius {
                    straight if straight > 0.0 => ColliderBuilder::capsule_y(straight, radius),
                    _ => ColliderBuilder::ball(radius),
                }
            }
        })
    }
}

impl Part {
    fn new(collider: ColliderBuilder) -> Self {
        Self(collider.active_events(ActiveEvents::COLLISION_EVENTS))
    }

    /// The smallest convex shape that holds `points`, or `None` if they enclose no volume or one
    /// of them is not usable. Clones share the shape, so build it once.
    pub fn hull(points: &[Vec3]) -> Option<Self> {
        if points.iter().any(|&point| sane::vector(point).is_none()) || !have_depth(points) {
            return None;
        }
        let hull = Self::new(ColliderBuilder::convex_hull(points)?);
        let mass = hull.0.shape.mass_properties(1.0);
        (mass.mass().is_normal() && mass.principal_inertia().is_finite()).then_some(hull)
    }

    /// Moves it away from its body's position.
    pub fn at(mut self, offset: Vec3) -> Self {
        let Pose { translation, .. } = &mut self.0.position;
        *translation = sane::vector(offset).unwrap_or(*translation);
        self
    }

    /// Turns it within its body.
    pub fn turned(mut self, turn: Quat) -> Self {
        let Pose { rotation, .. } = &mut self.0.position;
        *rotation = sane::rotation(turn).unwrap_or(*rotation);
        self
    }

    /// Makes it report what enters and leaves it, and stop nothing. Queries do not see it.
    pub fn sensor(self) -> Self {
        let moving = ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED;
        Self(self.0.sensor(true).active_collision_types(moving))
    }

    pub(crate) fn volume(&self) -> f32 {
        self.0.shape.mass_properties(1.0).mass()
    }
}

/// Whether `points` stand clear of every plane, judged by a large triangle among them.
fn have_depth(points: &[Vec3]) -> bool {
    /// As a share of their width. Anything thinner is rounding error.
    const THINNEST: f32 = 1e-4;
    let Some(&origin) = points.first() else { return false };
    let longest = |measure: &dyn Fn(Vec3) -> Vec3| {
        let all = points.iter().map(|&point| measure(point - origin));
        all.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
    };
    let edge = longest(&|arm| arm);
    let across = longest(&|arm| arm.cross(edge.normalize_or_zero()));
    let depth = longest(&|arm| across.normalize_or_zero() * arm.dot(across.normalize_or_zero()));
    across.length().min(depth.length()) > THINNEST * edge.length()
}
