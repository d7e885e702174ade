//! What the tests with no GPU share.

use tactus_render::{Model, ModelData, ModelId, Models};

/// Puts `data` in a slot that is never dropped.
pub fn lasting(data: impl Into<ModelData>) -> ModelId {
    let slot = std::mem::ManuallyDrop::new(Models::new(None).slot());
    slot.fill(Model::new(data).unwrap()).wait().unwrap();
    slot.id()
}
