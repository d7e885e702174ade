//! Follows the tank, leans toward the fire, and shakes.

use serde::Serialize;
use tactus::prelude::*;

use super::Event;
use super::tank::Tank;
use super::yard::{Prop, burning};

/// From the point that it looks at to the camera.
const BOOM: Vec3 = vec3(0.0, 19.0, 20.0);
/// It looks this far beyond the tank, where the player will mostly aim.
const LEAD: Vec3 = vec3(0.0, 0.0, -6.0);

#[derive(Serialize)]
pub struct View {
    pub focus: Vec3,
    /// How much further out than usual it is.
    zoom: f32,
    /// The focus and the zoom a step ago.
    last: (Vec3, f32),
    /// From 0 to 1.
    shake: f32,
}

impl View {
    pub fn new(tank: &Tank) -> Self {
        let focus = tank.position + LEAD;
        Self { focus, zoom: 1.0, last: (focus, 1.0), shake: 0.0 }
    }

    /// The steady camera, through which the mouse aims.
    pub fn camera(&self) -> Camera {
        Camera::new(self.focus + BOOM * self.zoom, self.focus)
    }

    /// The camera that a frame is drawn with.
    pub fn shaken(&self, time: &Time) -> Camera {
        let wobble = [61.0, 47.0, 53.0].map(|rate| (time.seconds() * rate).sin() as f32);
        let offset = Vec3::from_array(wobble) * self.shake * self.shake * 0.22;
        let focus = self.last.0.lerp(self.focus, time.blend()) + offset;
        Camera::new(focus + BOOM * self.last.1.lerp(self.zoom, time.blend()), focus)
    }
}

pub fn follow(
    mut view: ResMut<View>,
    tank: Res<Tank>,
    props: Read<Prop>,
    events: Emitted<Event>,
    time: Res<Time>,
) {
    let home = tank.position.with_y(0.0) + LEAD;
    let (sum, count) = burning(&props).fold((Vec3::ZERO, 0.0), |(sum, count), prop| {
        (sum + prop.motion.position.with_y(0.0) - home, count + 1.0)
    });
    // The extra barrels stand for the tank, so that a dying fire lets go of the camera gently.
    let lean = (sum / (count + 4.0)).clamp_length_max(26.0);
    view.last = (view.focus, view.zoom);
    view.focus = view.focus.lerp(home + lean * 0.45, 3.0 * time.step());
    view.zoom = view.zoom.lerp(1.0 + lean.length() / 55.0, 1.2 * time.step());

    let blasts =
        events.iter().filter(|event| matches!(event, Event::Blast { .. } | Event::Shot { .. }));
    view.shake = (view.shake * 0.92 + blasts.count() as f32 * 0.22).min(1.0);
}
