//! Gets models onto the GPU and sounds ready to mix.

use std::path::PathBuf;

use tactus_assets::Assets;
use tactus_audio::Clip;
use tactus_gpu::GpuError;
use tactus_io::Io;
use tactus_jobs::{Handle, Spawner, Tier};
use tactus_render::{Model, ModelData, ModelId, Renderer};

use crate::{Error, Result, convert};

/// Loads and builds what a game shows and plays. Every call returns a handle at once.
#[derive(Clone)]
pub struct Content {
    assets: Assets,
    jobs: Spawner,
    renderer: Option<Renderer>,
}

impl Content {
    pub(crate) fn new(io: Io, jobs: Spawner, renderer: Option<Renderer>) -> Self {
        Self { assets: Assets::new(io, jobs.clone()), jobs, renderer }
    }

    /// Reads a glTF or GLB file on the I/O thread, decodes it in the background, and uploads it
    /// on the GPU thread.
    #[track_caller]
    pub fn load_model(&self, path: impl Into<PathBuf>) -> Handle<ModelId, Error> {
        let (path, renderer) = (path.into(), self.renderer.clone());
        let decoded = self.assets.load_model(&path);
        self.jobs.spawn(Tier::Background, "pack model", async {
            let uploaded = upload(convert::model(decoded.await?), renderer).await;
            uploaded.map_err(|cause| Error::file(path, cause))
        })
    }

    /// Reads a WAV, FLAC, Ogg or MP3 file on the I/O thread, and decodes it in the background.
    #[track_caller]
    pub fn load_sound(&self, path: impl Into<PathBuf>) -> Handle<Clip, Error> {
        let decoded = self.assets.load_sound(path);
        self.jobs.spawn(Tier::Background, "make clip", async {
            let sound = decoded.await?;
            Ok(Clip::new(sound.sample_rate, sound.channels, sound.samples))
        })
    }

    /// Uploads a model that the game has made, such as a [`Shape`](tactus_render::Shape).
    #[track_caller]
    pub fn add_model(
        &self,
        model: impl Into<ModelData> + Send + 'static,
    ) -> Handle<ModelId, Error> {
        let renderer = self.renderer.clone();
        self.jobs.spawn(Tier::Normal, "pack model", async { upload(model.into(), renderer).await })
    }
}

async fn upload(data: ModelData, renderer: Option<Renderer>) -> Result<ModelId> {
    let model = Model::new(data)?;
    let id = model.id();
    let Some(renderer) = renderer else { return Ok(id) };
    match renderer.upload(model).await {
        // With no GPU the game still runs, and its models are still culled and batched.
        Ok(()) | Err(GpuError::Unavailable(_)) => Ok(id),
        Err(refused) => Err(refused.into()),
    }
}
