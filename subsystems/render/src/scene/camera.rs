//! The viewpoint, and rays through the screen.

use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, Vec2, Vec3, vec2, vec3};

use crate::Frustum;

/// Nothing nearer to the eye than this is drawn. There is no far limit.
const NEAR: f32 = 0.1;

/// A perspective camera that keeps Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where it is.
    pub eye: Vec3,
    /// The point in the middle of the screen.
    pub target: Vec3,
    /// The vertical field of view, in radians.
    pub fov: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self::new(vec3(0.0, 5.0, 10.0), Vec3::ZERO)
    }
}

impl Camera {
    /// A camera with a vertical field of view of 45°.
    pub fn new(eye: Vec3, target: Vec3) -> Self {
        Self { eye, target, fov: std::f32::consts::FRAC_PI_4 }
    }

    /// The ray under `cursor`, which runs from (0, 0) at the top left to (1, 1). `aspect` is the
    /// screen's width over its height.
    pub fn ray(&self, cursor: Vec2, aspect: f32) -> Ray {
        let [right, up, forward] = self.axes();
        let slope = (cursor * 2.0 - 1.0) * self.edge_slope(aspect);
        let direction = (forward + right * slope.x - up * slope.y).normalize_or(forward);
        Ray { origin: self.eye, direction }
    }

    /// The cursor position under which `point` lies; `None` if it is behind the camera.
    pub fn project(&self, point: Vec3, aspect: f32) -> Option<Vec2> {
        let clip = self.world_to_clip(aspect) * point.extend(1.0);
        (clip.w > 0.0).then(|| vec2(clip.x, -clip.y) / clip.w / 2.0 + 0.5)
    }

    /// What it can see on a screen of this `aspect`, so that a game can skip the rest early.
    pub fn frustum(&self, aspect: f32) -> Frustum {
        Frustum::new(self.world_to_clip(aspect))
    }

    /// Right, up and forward.
    pub(crate) fn axes(&self) -> [Vec3; 3] {
        view_axes(self.target - self.eye)
    }

    /// How far right and up the screen's edges are, one unit ahead.
    pub(crate) fn edge_slope(&self, aspect: f32) -> Vec2 {
        vec2(aspect, 1.0) * (self.fov / 2.0).tan()
    }

    /// Depth runs from 1 nearby to 0 at infinity, where floats are most precise.
    pub(crate) fn world_to_clip(&self, aspect: f32) -> Mat4 {
        let [_, up, forward] = self.axes();
        directx::perspective_infinite_reverse(self.fov, aspect, NEAR)
            * view::look_to_mat4(self.eye, forward, up)
    }
}

/// Right, up and forward for a view along `direction`, even if that is vertical or zero.
pub(super) fn view_axes(direction: Vec3) -> [Vec3; 3] {
    let forward = direction.normalize_or(Vec3::NEG_Y);
    let right = forward.cross(Vec3::Y).normalize_or(Vec3::X);
    [right, right.cross(forward), forward]
}

/// A half-line, for picking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Which way it goes, with length 1.
    pub direction: Vec3,
}

impl Ray {
    /// Where it crosses the level plane at height `y`, if it does.
    pub fn at_height(&self, y: f32) -> Option<Vec3> {
        let distance = (y - self.origin.y) / self.direction.y;
        (distance >= 0.0 && distance.is_finite()).then(|| self.origin + self.direction * distance)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn picking_undoes_projection_even_straight_down() {
        let point = vec3(2.0, 0.0, -1.0);
        for eye in [vec3(3.0, 8.0, 9.0), vec3(0.0, 12.0, 0.0)] {
            let camera = Camera::new(eye, Vec3::ZERO);
            let cursor = camera.project(point, 1.6).unwrap();
            assert!(cursor.x > 0.5 && cursor.y < 0.5, "{cursor}");
            assert!(camera.ray(cursor, 1.6).at_height(0.0).unwrap().distance(point) < 1e-4);
        }
    }

    #[test]
    fn the_sky_has_no_ground_and_what_is_behind_has_no_cursor() {
        let camera = Camera::new(Vec3::Y, vec3(0.0, 1.0, -1.0));
        assert_eq!(camera.ray(vec2(0.5, 0.1), 1.0).at_height(0.0), None);
        assert_eq!(camera.ray(vec2(0.5, 0.5), 1.0).at_height(2.0), None);
        assert_eq!(camera.project(Vec3::Z, 1.0), None);
    }
}
