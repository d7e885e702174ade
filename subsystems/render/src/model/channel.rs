//! Checks the keys of a channel, and reads between them.

use glam::{Quat, Vec4};

use crate::{Aabb, Channel, Interpolation, Property};

impl Channel {
    /// What makes it unfit to sample, if anything does.
    pub(super) fn flaw(&self) -> Option<&'static str> {
        let per_key = if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        if self.times.is_empty() {
            Some("has no keys")
        } else if self.values.len() != self.times.len() * per_key {
            Some("has the wrong number of values for its keys")
        } else if !(self.times.iter().all(|time| time.is_finite())
            && self.values.iter().all(|value| value.is_finite()))
        {
            Some("holds a number that is not finite")
        } else if self.times[0] < 0.0 || !self.times.is_sorted() {
            Some("has times that are negative or out of order")
        } else {
            None
        }
    }

    pub(super) fn sample(&self, seconds: f32) -> Vec4 {
        let next = self.times.partition_point(|&time| time <= seconds);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() {
            return self.value(key);
        }
        let share = (seconds - self.times[key]) / (self.times[next] - self.times[key]);
        match (self.interpolation, self.property) {
            (Interpolation::Step, _) => self.value(key),
            (Interpolation::Linear, Property::Rotation) => {
                rotation(self.value(key)).slerp(rotation(self.value(next)), share).into()
            }
            (Interpolation::Linear, _) => self.value(key).lerp(self.value(next), share),
            (Interpolation::CubicSpline, _) => {
                let [a, b, c, d] = self.control_points(key);
                let [ab, bc, cd] = [a.lerp(b, share), b.lerp(c, share), c.lerp(d, share)];
                ab.lerp(bc, share).lerp(bc.lerp(cd, share), share)
            }
        }
    }

    /// A box around every vector that it can give.
    pub(super) fn range(&self) -> Aabb {
        let point = |value: Vec4| Aabb::new(value.truncate(), value.truncate());
        let corners = |key| match self.interpolation {
            Interpolation::CubicSpline => self.control_points(key),
            _ => [self.value(key + 1); 4],
        };
        let corners = (0..self.times.len() - 1).flat_map(corners);
        corners.map(point).fold(point(self.value(0)), Aabb::union)
    }

    fn value(&self, key: usize) -> Vec4 {
        match self.interpolation {
            Interpolation::CubicSpline => self.values[key * 3 + 1],
            _ => self.values[key],
        }
    }

    /// The spline from `key` to the next as a Bézier curve, which stays among these points.
    fn control_points(&self, key: usize) -> [Vec4; 4] {
        let third = (self.times[key + 1] - self.times[key]) / 3.0;
        let (start, end) = (self.value(key), self.value(key + 1));
        let (leaving, arriving) = (self.values[key * 3 + 2], self.values[key * 3 + 3]);
        [start, start + leaving * third, end - arriving * third, end]
    }
}

/// Rounding and splines both leave a quaternion off unit length.
pub(super) fn rotation(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}
