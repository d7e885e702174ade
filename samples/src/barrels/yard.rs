//! The walls, containers, barrels and crates, as bodies.

use serde::Serialize;
use tactus::prelude::*;

use super::layout::{BARREL_HEIGHT, BARREL_RADIUS, CONTAINER_SIZE, CRATE_SIDE, Layout, Place};
use super::{Event, Events, ground};

/// A change of speed in one step that is loud enough to hear, in metres per second.
const AUDIBLE_THUD: f32 = 3.0;

#[derive(Serialize)]
pub struct Yard {
    /// In the order of their bodies' ids.
    pub props: Vec<Prop>,
    pub containers: Vec<BodyId>,
}

/// Something that a blast can throw.
#[derive(Serialize)]
pub struct Prop {
    pub body: BodyId,
    pub motion: Motion,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum Kind {
    Crate,
    Barrel,
    /// Lit by the chain of this `shot`, and due to explode in `fuse` steps.
    Burning {
        shot: usize,
        fuse: u32,
    },
}

impl Yard {
    pub fn new(layout: &Layout, physics: &mut Physics) -> Self {
        // The walls reach far higher than they are drawn, so that nothing is thrown out.
        let (half, thick) = (layout.half_size, 20.0);
        let slab = ground(half * 2.0 + thick * 2.0);
        physics.add(Body::fixed(Solid::Cuboid(slab.with_y(thick))).at(Vec3::Y * -thick / 2.0));
        for side in [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y] {
            let size = slab * ground(side.perp().abs()) + ground(side.abs() * thick);
            physics.add(
                Body::fixed(Solid::Cuboid(size.with_y(400.0)))
                    .at(ground(side * (half + thick / 2.0))),
            );
        }

        let placed = |body: Body, place: &Place| body.at(place.centre).turned(place.rotation);
        let container =
            |place| physics.add(placed(Body::fixed(Solid::Cuboid(CONTAINER_SIZE)), place));
        let containers = layout.containers.iter().map(container).collect();

        let barrel = Solid::Cylinder { radius: BARREL_RADIUS, height: BARREL_HEIGHT };
        let barrels = layout.barrels.iter().map(|place| (place, Kind::Barrel, barrel));
        let crates = layout
            .crates
            .iter()
            .map(|place| (place, Kind::Crate, Solid::Cuboid(Vec3::splat(CRATE_SIDE))));
        let props = barrels.chain(crates).map(|(place, kind, solid)| {
            let body = Body::dynamic(solid).mass(40.0).surface(0.6, 0.2).drag(0.15, 0.9).asleep();
            let motion =
                Motion { position: place.centre, rotation: place.rotation, ..Motion::default() };
            Prop { body: physics.add(placed(body, place)), motion, kind }
        });
        let props = props.collect();
        // Finding all the first contacts is slow, so it is done here and not in the first frame.
        physics.step(1e-3);
        Self { props, containers }
    }

    pub fn prop_mut(&mut self, body: BodyId) -> Option<&mut Prop> {
        let index = self.props.binary_search_by_key(&body, |prop| prop.body).ok()?;
        Some(&mut self.props[index])
    }

    pub fn barrels(&self) -> impl Iterator<Item = &Prop> {
        self.props.iter().filter(|prop| prop.kind != Kind::Crate)
    }

    pub fn burning(&self) -> impl Iterator<Item = &Prop> {
        self.barrels().filter(|prop| prop.kind != Kind::Barrel)
    }
}

/// Copies each prop's motion out of the physics, and starts the next step's events with its thuds.
pub fn follow_bodies(mut yard: ResMut<Yard>, physics: Res<Physics>, mut events: ResMut<Events>) {
    events.clear();
    for prop in &mut yard.props {
        let motion = physics.motion(prop.body).unwrap_or(prop.motion);
        let speed = prop.motion.velocity.length() - motion.velocity.length();
        if speed > AUDIBLE_THUD {
            events.push(Event::Thud { position: motion.position, speed });
        }
        prop.motion = motion;
    }
}
