//! What the workers know of a model without a GPU.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Affine3A;
use tactus_jobs::checkpoint;

use super::{Moment, Part, Rig};
use crate::{Aabb, AlphaMode, Instance, Material, ModelError};

/// All of a model but its geometry and materials.
#[derive(Clone)]
pub(crate) struct Outline {
    /// At least one.
    pub(crate) pieces: Arc<[Piece]>,
    pub(crate) rig: Arc<Rig>,
    pub(crate) bounds: Aabb,
    pub(crate) motion_bounds: Aabb,
}

/// The parts of a model that move as one. A model with no animation is one piece.
pub(crate) struct Piece {
    /// `None` for the parts that never move.
    joint: Option<usize>,
    /// In the joint's space.
    pub(crate) bounds: Aabb,
    pub(crate) has_blended_parts: bool,
}

impl Outline {
    /// Makes a piece of the parts of each joint.
    pub(super) fn new(
        parts: &BTreeMap<Option<usize>, Vec<Part>>,
        materials: &[Material],
        rig: Rig,
    ) -> Result<Self, ModelError> {
        let is_blended = |part: &Part| materials[part.material].alpha_mode == AlphaMode::Blend;
        let piece = |(&joint, parts): (_, &Vec<Part>)| Piece {
            joint,
            bounds: parts.iter().map(|part| part.bounds).reduce(Aabb::union).unwrap_or_default(),
            has_blended_parts: parts.iter().any(is_blended),
        };
        let pieces: Arc<[_]> = parts.iter().map(piece).collect();
        let at_rest = |piece: &Piece| match piece.joint {
            Some(joint) => piece.bounds.transformed(&rig.pose(joint, Moment::REST)),
            None => piece.bounds,
        };
        let each = || pieces.iter().inspect(|_| checkpoint());
        let bounds = each().map(at_rest).reduce(Aabb::union).unwrap_or_default();
        let motion_bounds = rig.sweep(each().map(|piece| (piece.joint, piece.bounds)));
        if !(motion_bounds.min.is_finite() && motion_bounds.max.is_finite()) {
            return Err(ModelError::NotFinite);
        }
        Ok(Self { pieces, rig: rig.into(), bounds, motion_bounds })
    }

    /// From the space of `piece` to the world, in `instance`.
    #[inline]
    pub(crate) fn place(&self, piece: &Piece, instance: &Instance) -> Affine3A {
        match piece.joint {
            None => instance.transform,
            Some(joint) => instance.transform * self.rig.pose(joint, instance.moment),
        }
    }
}
