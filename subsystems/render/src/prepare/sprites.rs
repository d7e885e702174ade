//! Culls and sorts particles and decals, and spans each with two axes.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, vec2};
use tactus_profiler::zone;

use super::sortable;
use crate::{Aabb, Frustum, Look, Particle, Scene};

/// How far toward the eye a decal is lifted, as a share of its distance, to clear the ground.
const DECAL_LIFT: f32 = 0.002;
/// A particle is lifted toward the eye by its radius, so that the ground and walls do not slice
/// it, but never by more than this share of its distance.
const MOST_LIFT: f32 = 0.5;

/// `Sprite` in `sprite.wgsl`, which says what each field holds.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Sprite {
    center: [f32; 4],
    across: [f32; 4],
    up: [f32; 4],
    color: [f32; 4],
    turn: [f32; 3],
}

impl Sprite {
    pub(crate) const ATTRIBUTES: [wgpu::VertexAttribute; 5] = wgpu::vertex_attr_array![
        0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x4, 4 => Float32x3
    ];

    /// Lays `particle` in the plane of two unit axes.
    fn new(particle: &Particle, [x, y]: [Vec3; 2], lift: f32) -> Self {
        let Particle { position, radius, color, additive, look, angle, stretch } = *particle;
        let (along, reach) = vec2(stretch.dot(x), stretch.dot(y)).normalize_and_length();
        let in_space = |flat: Vec2| x * flat.x + y * flat.y;
        let (ring_width, lumpiness) = match look {
            Look::Soft => (0.0, 0.0),
            Look::Puff => (0.0, 1.0),
            Look::Ring(width) => (width.max(f32::EPSILON), 0.0),
            Look::Disc => (2.0, 0.0),
        };
        let (sin, cos) = angle.sin_cos();
        Self {
            center: position.extend(lift).into(),
            across: in_space(along * (radius + reach)).extend(ring_width).into(),
            up: in_space(along.perp() * radius).extend(lumpiness).into(),
            color: color.alpha(color.a.min(1.0)).to_vec4().into(),
            turn: [cos, sin, additive],
        }
    }
}

#[derive(Default)]
pub(crate) struct Sprites {
    /// Decals as they were added, then particles from far to near.
    pub(crate) sorted: Vec<Sprite>,
    /// A particle's inverted depth in the high half, and its index in the low.
    order: Vec<u64>,
}

impl Sprites {
    pub(super) fn fill(&mut self, scene: &Scene, view: &Frustum) {
        let _zone = zone("sort particles");
        let [right, up, forward] = scene.camera.axes();
        let depth = |particle: &Particle| forward.dot(particle.position - scene.camera.eye);
        let shows = |particle: &Particle| {
            let reach = particle.stretch.abs() + particle.radius;
            let bounds = Aabb { min: particle.position - reach, max: particle.position + reach };
            particle.radius > 0.0 && particle.color.a > 0.0 && view.may_see(&bounds)
        };

        self.order.clear();
        let shown = (0..).zip(&scene.particles).filter(|(_, particle)| shows(particle));
        self.order
            .extend(shown.map(|(i, particle)| u64::from(!sortable(depth(particle))) << 32 | i));
        self.order.sort_unstable();

        self.sorted.clear();
        let decals = scene.decals.iter().filter(|decal| shows(decal));
        self.sorted.extend(decals.map(|decal| Sprite::new(decal, [Vec3::X, -Vec3::Z], DECAL_LIFT)));
        self.sorted.extend(self.order.iter().map(|&key| {
            let particle = &scene.particles[key as u32 as usize];
            let lift = (particle.radius / depth(particle)).clamp(0.0, MOST_LIFT);
            Sprite::new(particle, [right, up], lift)
        }));
    }
}
