//! Collision events: what they say, and how a step gathers them.

use glam::Vec3;
use rapier3d::dynamics::{SoftBodySet, SoftBodyTearEvent};
use rapier3d::prelude::{
    ColliderHandle, ColliderSet, CollisionEvent, ContactPair, EventHandler, RigidBodySet,
};
use serde::Serialize;
use tactus_platform::Mutex;

use crate::BodyId;

/// Two parts that began or ceased to touch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Collision {
    /// The one with the lower body id comes first.
    pub sides: [Side; 2],
    /// What happened.
    pub touch: Touch,
}

/// One part of one body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Side {
    /// The body. If it stopped touching by being removed, this id is dead.
    pub body: BodyId,
    /// The part's number in that body.
    pub part: usize,
    /// The body's [`tag`](crate::Body::tag).
    pub tag: u64,
}

/// How the touch between two parts changed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Touch {
    /// Two solid parts met.
    Started(Impact),
    /// Two solid parts separated, or one was removed.
    Stopped,
    /// A sensor and another part began to overlap.
    Entered,
    /// They no longer overlap, or one was removed.
    Left,
}

/// How two solid parts met.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Impact {
    /// The deepest point of contact.
    pub position: Vec3,
    /// The unit direction from the first side into the second.
    pub normal: Vec3,
    /// How fast they were closing along `normal`, in metres per second. It is never negative.
    pub speed: f32,
}

impl Collision {
    /// The side that `body` met, if `body` is one of the two.
    pub fn other(&self, body: BodyId) -> Option<Side> {
        self.sides.iter().position(|side| side.body == body).map(|own| self.sides[1 - own])
    }
}

impl Side {
    pub(crate) fn of(
        collider: ColliderHandle,
        bodies: &RigidBodySet,
        colliders: &ColliderSet,
    ) -> Option<Self> {
        let collider = colliders.get(collider)?;
        let body = collider.parent()?;
        let tag = bodies.get(body)?.user_data as u64;
        Some(Self { body: BodyId(body), part: collider.user_data as usize, tag })
    }
}

impl Impact {
    /// Seen from the pair's first collider, before the solver has slowed either.
    fn of(pair: &ContactPair, bodies: &RigidBodySet, colliders: &ColliderSet) -> Option<Self> {
        let (manifold, contact) = pair.find_deepest_contact()?;
        let position = colliders.get(pair.collider1)?.position().transform_point(contact.local_p1);
        let velocity = |collider| {
            Some(bodies.get(colliders.get(collider)?.parent()?)?.velocity_at_point(position))
        };
        let closing = velocity(pair.collider1)? - velocity(pair.collider2)?;
        let normal = manifold.data.normal;
        Some(Self { position, normal, speed: closing.dot(normal).max(0.0) })
    }
}

/// Parts removed since the last step, which reports their partings when rapier has forgotten them.
pub(crate) type Removed = Vec<(ColliderHandle, Side)>;

/// Gathers one step's collisions.
pub(crate) struct Collector<'a> {
    /// Sorted by handle.
    removed: &'a Removed,
    found: Mutex<&'a mut Vec<Collision>>,
}

impl<'a> Collector<'a> {
    pub(crate) fn new(removed: &'a mut Removed, found: &'a mut Vec<Collision>) -> Self {
        removed.sort_unstable_by_key(|(collider, _)| collider.into_raw_parts());
        Self { removed, found: Mutex::new(found) }
    }

    /// Puts them in an order that no schedule affects. One pair's events keep their order in time.
    pub(crate) fn finish(self) {
        let found = self.found.into_inner();
        found.sort_by_key(|collision| collision.sides);
    }

    fn removed_side(&self, collider: ColliderHandle) -> Option<Side> {
        let wanted = collider.into_raw_parts();
        let index = self.removed.binary_search_by_key(&wanted, |gone| gone.0.into_raw_parts());
        Some(self.removed[index.ok()?].1)
    }
}

impl EventHandler for Collector<'_> {
    fn handle_collision_event(
        &self,
        bodies: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        pair: Option<&ContactPair>,
    ) {
        let side = |part| Side::of(part, bodies, colliders).or_else(|| self.removed_side(part));
        let Some((a, b)) = side(event.collider1()).zip(side(event.collider2())) else { return };
        let touch = match (event.sensor(), event.started()) {
            (true, true) => Touch::Entered,
            (true, false) => Touch::Left,
            (false, false) => Touch::Stopped,
            (false, true) => {
                let impact = pair.and_then(|pair| Impact::of(pair, bodies, colliders));
                let impact = impact.unwrap_or_default();
                let normal = if a < b { impact.normal } else { -impact.normal };
                Touch::Started(Impact { normal, ..impact })
            }
        };
        let collision = Collision { sides: [a.min(b), a.max(b)], touch };
        self.found.lock().push(collision);
    }

    // No part asks for forces, and there are no soft bodies.
    fn handle_contact_force_event(
        &self,
        _: f32,
        _: &RigidBodySet,
        _: &ColliderSet,
        _: &ContactPair,
        _: f32,
    ) {
    }

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}
