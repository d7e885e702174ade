//! The name of a slot, and what it tells of the model that is there now.

use std::sync::Arc;

use super::Content;
use super::registry::View;
use crate::{Aabb, ClipInfo};

/// How many placeholders are followed, each standing in for the last. It ends a circle of them.
pub(crate) const MOST_PLACEHOLDERS: usize = 8;

/// Names a [`ModelSlot`](crate::ModelSlot) in a [`Scene`](crate::Scene). Once the slot is dropped,
/// the id draws nothing.
///
/// Its methods describe what the slot shows at this instant: its model, its placeholder, or
/// nothing. A simulation may use them only if the slot was filled before it began, and stays so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModelId {
    pub(crate) index: u32,
    pub(crate) generation: u32,
}

impl ModelId {
    /// A box around the whole model at rest, in its own space.
    pub fn bounds(&self) -> Aabb {
        self.content().map(|content| content.outline.bounds).unwrap_or_default()
    }

    /// A box around the model at rest and all through every clip. Culling uses this.
    pub fn motion_bounds(&self) -> Aabb {
        self.content().map(|content| content.outline.motion_bounds).unwrap_or_default()
    }

    /// Its animation clips, as [`Instance::animate`](crate::Instance::animate) numbers them.
    pub fn clips(&self) -> Arc<[ClipInfo]> {
        self.content().map(|content| content.outline.rig.clips.clone()).unwrap_or_default()
    }

    /// The number of the first clip called `name`.
    pub fn clip_named(&self, name: &str) -> Option<usize> {
        self.clips().iter().position(|clip| clip.name == name)
    }

    /// What it draws now.
    pub(crate) fn content(mut self) -> Option<Arc<Content>> {
        for _ in 0..=MOST_PLACEHOLDERS {
            let view = Some(View::of(self.index)).filter(|it| it.generation == self.generation)?;
            if view.content.is_some() {
                return view.content;
            }
            self = view.placeholder?;
        }
        None
    }
}
