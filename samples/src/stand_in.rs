//! The player's own model and sound, in place of a sample's.

use std::path::PathBuf;

use tactus::prelude::*;
use tactus::{Error, Result};

pub struct StandIn {
    pub model: ModelId,
    /// Keeps the model loaded, and reloading when its file changes.
    _asset: Asset<ModelSlot>,
    /// Scales the model, and stands it on the origin.
    pub fit: Mat4,
}

impl StandIn {
    /// Loads a model, for its longest side to be `size`.
    pub fn load(content: &Content, path: PathBuf, size: f32) -> Result<Self> {
        let asset = content.load_model(&path).wait()?;
        let model = asset.get().id();
        let bounds = model.bounds();
        let scale = size / bounds.size().max_element();
        if !scale.is_normal() {
            return Err(Error::file(path, "the model has nothing to show"));
        }
        let foot = bounds.center().with_y(bounds.min.y);
        Ok(Self {
            model,
            _asset: asset,
            fit: Mat4::from_scale(Vec3::splat(scale)) * Mat4::from_translation(-foot),
        })
    }
}

/// One of a sample's sounds, or the player's own file.
pub enum Sound {
    Own(Clip),
    File(Asset<Clip>),
}

impl Sound {
    pub fn load(content: &Content, path: PathBuf) -> Result<Self> {
        Ok(Self::File(content.load_sound(path).wait()?))
    }

    pub fn load_or(content: &Content, path: Option<PathBuf>, own: Clip) -> Result<Self> {
        path.map_or(Ok(Self::Own(own)), |path| Self::load(content, path))
    }

    pub fn play(&self, audio: &Audio, play: Play) -> VoiceId {
        match self {
            Self::Own(clip) => audio.play(clip, play),
            Self::File(asset) => audio.play(&asset.get(), play),
        }
    }
}
