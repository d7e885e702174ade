//! Fits the player's own model to the place of a sample's main object.

use std::path::PathBuf;

use tactus::prelude::*;
use tactus::{Error, Result};

pub struct StandIn {
    pub model: ModelId,
    /// Scales the model, and stands it on the origin.
    pub fit: Mat4,
}

impl StandIn {
    /// Loads a model, for its longest side to be `size`.
    pub fn load(content: &Content, path: PathBuf, size: f32) -> Result<Self> {
        let model = content.load_model(&path).wait()?;
        let bounds = model.bounds();
        let scale = size / bounds.size().max_element();
        if !scale.is_normal() {
            return Err(Error::file(path, "the model has nothing to show"));
        }
        let foot = bounds.center().with_y(bounds.min.y);
        Ok(Self {
            model,
            fit: Mat4::from_scale(Vec3::splat(scale)) * Mat4::from_translation(-foot),
        })
    }
}
