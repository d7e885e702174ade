//! Models that come and go, behind ids that stay the same.
//!
//! A slot's [`Content`] never changes: a fill replaces it. A frame takes a reference to each
//! content that it draws, so it is whole whatever happens to the slots meanwhile.

mod free_list;
mod id;
mod registry;

use std::fmt;
use std::sync::Arc;

pub(crate) use id::MOST_PLACEHOLDERS;
pub use id::ModelId;
pub(crate) use registry::{Lease, View, change_count, extent};
use tactus_gpu::{Gpu, GpuError, OnGpu};
use tactus_jobs::{Handle, promise};

use crate::draw::Uploaded;
use crate::model::Outline;
use crate::{Model, Renderer};

/// Makes [`ModelSlot`]s. Any thread may use a clone.
#[derive(Clone)]
pub struct Models {
    renderer: Option<Renderer>,
}

impl Models {
    /// With no `renderer`, or one whose GPU cannot be opened, models are still culled and batched.
    pub fn new(renderer: Option<Renderer>) -> Self {
        Self { renderer }
    }

    /// The thread that it uploads on, or [`Gpu::NONE`].
    pub fn gpu(&self) -> Gpu {
        self.renderer.as_ref().map_or(Gpu::NONE, |renderer| renderer.gpu().clone())
    }

    /// A slot that draws nothing yet.
    pub fn slot(&self) -> ModelSlot {
        ModelSlot { lease: Lease::new().into(), renderer: self.renderer.clone() }
    }
}

/// Owns one model. Dropping it frees the model, once the frames that were already prepared and the
/// scene's next `prepare` have let go of it.
///
/// ```
/// # use glam::Vec3;
/// # use tactus_render::{Color, Model, Models, Shape};
/// let slot = Models::new(None).slot();
/// let id = slot.id();
/// for side in [1.0, 2.0] {
///     slot.fill(Model::new(Shape::cuboid(Vec3::splat(side), Color::WHITE))?).wait()?;
///     assert_eq!(id.bounds().size().x, side);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ModelSlot {
    lease: Arc<Lease>,
    renderer: Option<Renderer>,
}

impl ModelSlot {
    /// What scenes call this slot, whatever is in it.
    pub fn id(&self) -> ModelId {
        self.lease.id
    }

    /// Draws `other` in its place until the first fill can be drawn.
    pub fn set_placeholder(&self, other: ModelId) {
        self.lease.set_placeholder(other);
    }

    /// Uploads `model`. Frames that are prepared after the handle is done show all of it.
    ///
    /// An empty slot shows it sooner, with blurry textures. One that has a model keeps it until
    /// then, and for good if the fill fails or is cancelled. Of two fills, the later one wins.
    ///
    /// If the device is lost the handle fails, but the model arrives by itself on the next one.
    pub fn fill(&self, model: Model) -> Handle<(), GpuError> {
        let fill = self.lease.next_fill();
        if let Some(renderer) = &self.renderer {
            return renderer.upload(&self.lease, fill, model.into());
        }
        self.lease.show(Content { outline: model.outline, fill, model: None, uploaded: None });
        let (promise, handle) = promise("fill model slot");
        promise.fulfil(Ok(()));
        handle
    }
}

impl Drop for ModelSlot {
    fn drop(&mut self) {
        self.lease.retire();
    }
}

impl fmt::Debug for ModelSlot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ModelSlot").field(&self.id()).finish()
    }
}

/// What a slot draws.
pub(crate) struct Content {
    pub(crate) outline: Outline,
    /// Which of its slot's fills it came from.
    pub(crate) fill: u64,
    /// Kept to be uploaded again if the device is lost; `None` with no GPU. It is dropped first,
    /// which leaves the last reference to the GPU thread.
    pub(crate) model: Option<Arc<Model>>,
    /// `None` with no GPU, or if the device was lost during the fill.
    pub(crate) uploaded: Option<OnGpu<Uploaded>>,
}
