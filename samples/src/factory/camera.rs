//! Pans and zooms, and tells which tiles are in view.

use serde::Serialize;
use tactus::prelude::*;

use super::build::RESTART;
use super::map::{Area, Map};

/// From the point that it looks at toward the camera.
const BOOM: Vec3 = vec3(0.0, 0.83, 0.56);
const FOV: f32 = 0.52;
const USUAL_DISTANCE: f32 = 36.0;
const NEAREST: f32 = 12.0;
const FARTHEST: f32 = 130.0;
/// What stands this many tiles out of view may still reach into it, or its shadow may.
const MARGIN: i32 = 3;

#[derive(Serialize)]
pub struct View {
    /// The point on the ground as X and Z, with the camera's distance from it as Y.
    now: Vec3,
    /// Where it was a step ago, and where it glides to.
    last: Vec3,
    goal: Vec3,
    aspect: f32,
}

impl View {
    pub fn new(map: &Map) -> Self {
        // A little south of the middle, so that the tool bar does not cover the plot.
        let home = map.plot().centre() + Vec2::Y;
        let now = vec3(home.x, USUAL_DISTANCE, home.y);
        Self { now, last: now, goal: now, aspect: Window::default().aspect() }
    }

    pub fn camera(&self, blend: f32) -> Camera {
        let at = self.last.lerp(self.now, blend);
        Camera { eye: at.with_y(0.0) + BOOM * at.y, target: at.with_y(0.0), fov: FOV }
    }

    /// The tile under `cursor`.
    pub fn pick(&self, cursor: Vec2) -> Option<IVec2> {
        let hit = self.camera(1.0).ray(cursor, self.aspect).at_height(0.0)?;
        Some(hit.xz().round().as_ivec2())
    }

    /// The tiles that a frame may show.
    pub fn area(&self, map: &Map) -> Area {
        let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
        let (min, max) = (corners.into_iter().filter_map(|corner| self.pick(corner)))
            .fold((map.size(), IVec2::ZERO), |(min, max), at| (min.min(at), max.max(at)));
        Area { min: (min - MARGIN).max(IVec2::ZERO), max: (max + MARGIN).min(map.size() - 1) }
    }
}

pub fn steer(
    mut view: ResMut<View>,
    input: Res<Input>,
    map: Res<Map>,
    window: Res<Window>,
    time: Res<Time>,
) {
    let across = input.axis(Key::A, Key::D) + input.axis(Key::Left, Key::Right);
    let down = input.axis(Key::W, Key::S) + input.axis(Key::Up, Key::Down);
    let push = vec3(across * 0.7, input.axis(Key::E, Key::Q) * 1.5, down * 0.7);
    let (size, goal) = (map.size().as_vec2(), view.goal + push * view.goal.y * time.step());
    view.goal = goal.clamp(Vec3::Y * NEAREST, vec3(size.x, FARTHEST, size.y));
    if input.pressed(RESTART) {
        *view = View::new(&map);
    } else if input.pressed(Key::Space) {
        view.goal = View::new(&map).goal;
    }
    (view.last, view.aspect) = (view.now, window.aspect());
    view.now = view.now.lerp(view.goal, 12.0 * time.step());
}
