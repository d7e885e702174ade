//! Boxes, and whether a view can see them.

use glam::{Affine3A, Mat4, Vec3, Vec4};

/// A box whose faces are parallel to the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Aabb {
    /// The corner with the lowest coordinates.
    pub min: Vec3,
    /// The corner with the highest coordinates.
    pub max: Vec3,
}

impl Aabb {
    /// The box between two opposite corners.
    pub fn new(a: Vec3, b: Vec3) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    /// The middle.
    pub fn center(&self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    /// The length of each edge.
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The smallest box around this one after `transform`.
    pub(crate) fn transformed(&self, transform: &Affine3A) -> Self {
        let center = transform.transform_point3(self.center());
        let reach = transform.matrix3.abs() * (self.size() / 2.0);
        Self { min: center - reach, max: center + reach }
    }
}

/// The six planes around what a view can see, facing inward.
pub(crate) struct Frustum([Vec4; 6]);

impl Frustum {
    pub(crate) fn new(world_to_clip: Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| world_to_clip.row(row));
        Self([w + x, w - x, w + y, w - y, z, w - z])
    }

    /// Never false for a box that can be seen; sometimes true for one just beyond a corner.
    pub(crate) fn may_see(&self, bounds: &Aabb) -> bool {
        let (center, reach) = (bounds.center().extend(1.0), (bounds.size() / 2.0).extend(0.0));
        self.0.iter().all(|plane| plane.dot(center) + plane.abs().dot(reach) >= 0.0)
    }
}
