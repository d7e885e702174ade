//! The sun, the sky, fog and point lights.

use glam::camera::rh::{proj::directx, view};
use glam::{Affine3A, Mat4, Vec3, vec3};

use super::camera::view_axes;
use crate::{Aabb, Color};

/// How many point lights can shine in one frame.
pub const MAX_LIGHTS: usize = 8;

/// Parallel light that casts shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// The way that its light travels, of any length.
    pub direction: Vec3,
    /// The light on a surface that faces it. About 2 is full daylight.
    pub color: Color,
}

impl Default for Sun {
    fn default() -> Self {
        Self { direction: vec3(-0.5, -0.8, -0.35), color: Color::hex(0xfff2dd) * 2.0 }
    }
}

impl Sun {
    pub(crate) fn toward_sun(&self) -> Vec3 {
        -view_axes(self.direction)[2]
    }

    /// The sun's view of `volume`. It reaches as far again toward the sun, so that things
    /// outside the volume can throw shadows into it.
    pub(crate) fn world_to_clip(&self, volume: &Aabb) -> Mat4 {
        let [_, up, forward] = view_axes(self.direction);
        let view = view::look_to_mat4(Vec3::ZERO, forward, up);
        let Aabb { min, max } = volume.transformed(&Affine3A::from_mat4(view));
        let near = -max.z - volume.size().length();
        directx::orthographic(min.x, max.x, min.y, max.y, near, -min.z) * view
    }
}

/// Light from all around, which is all that shadows get.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ambient {
    /// The light on a surface that faces up.
    pub above: Color,
    /// The light on a surface that faces down.
    pub below: Color,
}

impl Default for Ambient {
    fn default() -> Self {
        Self { above: Color::hex(0x93a8c8), below: Color::hex(0x5e564c) }
    }
}

/// The gradient behind everything.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    /// Straight up.
    pub zenith: Color,
    /// At the horizon and below it, and so the colour of fog on the ground.
    pub horizon: Color,
}

impl Default for Sky {
    fn default() -> Self {
        Self { zenith: Color::hex(0x4f86d6), horizon: Color::hex(0xc4d6e8) }
    }
}

/// Fades things into the sky by their distance from the eye.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    /// Nearer than this, the air is clear.
    pub start: f32,
    /// Beyond this, only the sky shows.
    pub end: f32,
}

impl Default for Fog {
    fn default() -> Self {
        Self { start: 100.0, end: 500.0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct PointLight {
    pub(crate) position: Vec3,
    pub(crate) range: f32,
    pub(crate) color: Vec3,
}
