//! The name of a model, and what the workers know of it without a GPU.

use super::rig::{ClipInfo, Rig};
use crate::Aabb;

/// Names a model in a [`Scene`](crate::Scene). It leads to all that culling and posing need, so it
/// can be used before the model is uploaded, or with no GPU at all.
#[derive(Clone, Copy)]
pub struct ModelId(&'static Outline);

/// All of a model but its geometry and materials.
pub(crate) struct Outline {
    /// At least one.
    pub(crate) pieces: Vec<Piece>,
    pub(crate) rig: Rig,
    pub(super) bounds: Aabb,
    pub(super) motion_bounds: Aabb,
}

/// The parts of a model that move as one. A model with no animation is one piece.
pub(crate) struct Piece {
    /// Unique among the pieces of all models.
    pub(crate) serial: u32,
    /// `None` for the parts that never move.
    pub(crate) joint: Option<usize>,
    /// In the joint's space.
    pub(crate) bounds: Aabb,
    pub(crate) has_blended_parts: bool,
}

impl ModelId {
    /// Ids are `Copy` and never go stale, so `outline` is kept until the program ends.
    pub(super) fn new(outline: Outline) -> Self {
        Self(Box::leak(Box::new(outline)))
    }

    /// A box around the whole model at rest, in its own space.
    pub fn bounds(&self) -> Aabb {
        self.0.bounds
    }

    /// A box around the model at rest and all through every clip. Culling uses this.
    #[inline]
    pub fn motion_bounds(&self) -> Aabb {
        self.0.motion_bounds
    }

    /// Its animation clips, as [`Instance::animate`](crate::Instance::animate) numbers them.
    pub fn clips(&self) -> &'static [ClipInfo] {
        &self.0.rig.clips
    }

    /// The number of the first clip called `name`.
    pub fn clip_named(&self, name: &str) -> Option<usize> {
        self.clips().iter().position(|clip| clip.name == name)
    }

    #[inline]
    pub(crate) fn outline(&self) -> &'static Outline {
        self.0
    }
}

impl PartialEq for ModelId {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for ModelId {}

impl std::fmt::Debug for ModelId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("ModelId").field(&self.0.pieces[0].serial).finish()
    }
}
