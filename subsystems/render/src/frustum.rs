//! What a view can see.

use glam::{Mat4, Vec3, Vec4, vec4};

use crate::Aabb;

/// The space that a view can see. Its tests are never false for something that can be seen, and
/// are sometimes true for something just beyond a corner.
#[derive(Clone, Copy, Debug)]
pub struct Frustum {
    world_to_clip: Mat4,
    /// The planes face inward and have unit normals. Each is a row, so that one product measures
    /// the distance to four. A row of zeros bounds nothing.
    planes: [Mat4; 2],
    /// The planes with no signs, which measure how far a box reaches toward each.
    reaches: [Mat4; 2],
}

impl Frustum {
    pub(crate) fn new(world_to_clip: Mat4) -> Self {
        Self::widened(world_to_clip, 1.0, 0.0)
    }

    /// The view made `spread` times as wide and high, with each plane then moved out by `margin`.
    pub(crate) fn widened(world_to_clip: Mat4, spread: f32, margin: f32) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| world_to_clip.row(row));
        let side = w * spread;
        let unit = |plane: Vec4| match plane.truncate().length() {
            0.0 => Vec4::ZERO,
            length => plane / length + Vec4::W * margin,
        };
        let planes = [[side + x, side - x, side + y, side - y], [z, w - z, Vec4::ZERO, Vec4::ZERO]]
            .map(|rows| rows.map(unit))
            .map(|[a, b, c, d]| Mat4::from_cols(a, b, c, d).transpose());
        Self { world_to_clip, planes, reaches: planes.map(|rows| rows.abs()) }
    }

    /// Whether any of `bounds` may be in view.
    #[inline]
    pub fn may_see(&self, bounds: &Aabb) -> bool {
        let (center, reach) = (bounds.center().extend(1.0), (bounds.size() / 2.0).extend(0.0));
        let depths = |half: usize| self.planes[half] * center + self.reaches[half] * reach;
        all_inside(depths(0)) && all_inside(depths(1))
    }

    /// Whether any of a ball may be in view. This is the cheaper test.
    #[inline]
    pub fn may_see_sphere(&self, center: Vec3, radius: f32) -> bool {
        self.planes.iter().all(|rows| all_inside(*rows * center.extend(1.0) + radius))
    }

    /// Whether all of `inner`, as it was before any widening, is in this view.
    pub(crate) fn contains(&self, inner: &Self) -> bool {
        // A corner at infinity comes out as a direction, which the same product tests.
        let clip_to_world = inner.world_to_clip.inverse();
        (0..8).all(|corner| {
            let [x, y, z] = [1, 2, 4].map(|bit| f32::from(corner & bit != 0));
            let corner = clip_to_world * vec4(x * 2.0 - 1.0, y * 2.0 - 1.0, z, 1.0);
            self.planes.iter().all(|rows| all_inside(*rows * corner))
        })
    }
}

/// False if any depth is not a number.
#[inline]
fn all_inside(depths: Vec4) -> bool {
    depths.cmpge(Vec4::ZERO).all()
}
