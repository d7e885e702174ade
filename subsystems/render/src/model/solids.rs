//! The solids that shapes start from. All are centred on the origin, as colliders are.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use super::shape::Corner;
use crate::{Color, Shape};

/// Sides of a sphere or a cylinder.
const ROUND_SIDES: u32 = 16;
/// The cosine of the sharpest bend in a profile that is still shaded as a curve: 35°.
const SMOOTH_BEND: f32 = 0.819;

impl Shape {
    /// A box whose edges have the lengths in `size`.
    pub fn cuboid(size: Vec3, color: Color) -> Self {
        let face = |normal: Vec3| {
            let across = vec3(normal.z, normal.x, normal.y);
            let up = normal.cross(across);
            let corners = [-across - up, across - up, across + up, up - across]
                .map(|side| Corner { position: (normal + side) * size.abs() / 2.0, normal, color });
            Self::from_triangles(corners.into(), vec![0, 1, 2, 0, 2, 3])
        };
        Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(face).collect()
    }

    /// A ball.
    pub fn sphere(radius: f32, color: Color) -> Self {
        let bands = ROUND_SIDES / 2;
        let point = |band| {
            let (sin, cos) = (PI * band as f32 / bands as f32).sin_cos();
            (radius * sin.max(0.0), -radius * cos, color)
        };
        Self::lathe(ROUND_SIDES, &(0..=bands).map(point).collect::<Vec<_>>())
    }

    /// An upright, closed cylinder.
    pub fn cylinder(radius: f32, height: f32, color: Color) -> Self {
        let y = height / 2.0;
        let profile = [(0.0, -y), (radius, -y), (radius, y), (0.0, y)];
        Self::lathe(ROUND_SIDES, &profile.map(|(radius, y)| (radius, y, color)))
    }

    /// Spins a profile of `(radius, y, colour)` points about the Y axis, in `sides` steps.
    ///
    /// List the points from the bottom up; a radius of 0 closes an end. Gentle bends look round
    /// and sharp ones stay sharp. Colours blend from point to point, so repeat a point in a new
    /// colour to start a stripe.
    pub fn lathe(sides: u32, profile: &[(f32, f32, Color)]) -> Self {
        let sides = sides.max(3);
        let bands: Vec<_> = profile.array_windows().filter_map(Band::new).collect();
        let (mut corners, mut indices) = (Vec::new(), Vec::new());
        let mut last_ring = None;
        for (i, band) in bands.iter().enumerate() {
            let neighbours = [i.checked_sub(1).map(|i| &bands[i]), bands.get(i + 1)];
            let [low, high] = [0, 1].map(|end| {
                let ring = band.ring(end, neighbours[end]);
                if last_ring.replace(ring) != Some(ring) {
                    corners.extend((0..sides).map(|side| ring.corner(side as f32 / sides as f32)));
                }
                corners.len() as u32 - sides
            });
            for side in 0..sides {
                let next = (side + 1) % sides;
                if band.points[0].x != 0.0 {
                    indices.extend([low + side, low + next, high + next]);
                }
                if band.points[1].x != 0.0 {
                    indices.extend([low + side, high + next, high + side]);
                }
            }
        }
        Self::from_triangles(corners, indices)
    }
}

/// A straight piece of a profile, in (radius, y).
struct Band {
    points: [Vec2; 2],
    colors: [Color; 2],
    normal: Vec2,
}

impl Band {
    fn new(ends: &[(f32, f32, Color); 2]) -> Option<Self> {
        let points = ends.map(|(radius, y, _)| vec2(radius, y));
        let normal = (points[0] - points[1]).perp().try_normalize()?;
        Some(Self { points, colors: ends.map(|(.., color)| color), normal })
    }

    /// The ring at one end, where this band meets `neighbour` or, at the axis, its mirror image.
    fn ring(&self, end: usize, neighbour: Option<&Self>) -> Ring {
        let point = self.points[end];
        let mirrored = (point.x == 0.0).then_some(self.normal * vec2(-1.0, 1.0));
        let other = neighbour.map(|band| band.normal).or(mirrored);
        let smooth = other.filter(|other| other.dot(self.normal) > SMOOTH_BEND);
        let normal = smooth.map_or(self.normal, |other| (other + self.normal).normalize());
        Ring { point, normal, color: self.colors[end] }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Ring {
    point: Vec2,
    normal: Vec2,
    color: Color,
}

impl Ring {
    fn corner(&self, turns: f32) -> Corner {
        let (sin, cos) = (turns * TAU).sin_cos();
        let spin = |flat: Vec2| vec3(flat.x * sin, flat.y, flat.x * cos);
        Corner { position: spin(self.point), normal: spin(self.normal), color: self.color }
    }
}
