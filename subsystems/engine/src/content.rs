//! Gets models onto the GPU and sounds ready to mix.

use std::path::Path;
use std::sync::Arc;

use glam::Vec3;
use once_cell::race::OnceBox;
use tactus_assets::{Asset, Assets, Cause, Installed, Loader, Sound};
use tactus_audio::{Audio, Clip, Play};
use tactus_gpu::{Gpu, GpuError};
use tactus_io::Io;
use tactus_jobs::{Handle, Inbox, Spawner, Tier};
use tactus_physics::Part;
use tactus_render::{Color, Model, ModelData, ModelId, ModelSlot, Models, Shape};

use crate::save::Saves;
use crate::{Error, Music};

const LARGEST_COLLIDER: u32 = 1 << 24;

/// Loads and builds what a game shows and plays. Every call returns a handle at once.
#[derive(Clone)]
pub struct Content {
    assets: Assets,
    io: Io,
    audio: Audio,
    jobs: Spawner,
    models: Models,
    pub(crate) saves: Saves,
    /// The models that the game has made, which are only kept.
    made: Arc<Inbox<ModelSlot>>,
}

impl Content {
    pub(crate) fn new(
        assets: Assets,
        io: Io,
        audio: Audio,
        jobs: Spawner,
        models: Models,
        saves: Saves,
    ) -> Self {
        assets.add_loader(ModelLoader { models: models.clone(), placeholder: OnceBox::new() });
        assets.add_loader(ClipLoader);
        Self { assets, io, audio, jobs, models, saves, made: Arc::default() }
    }

    /// Streams in a glTF or GLB file. Its [`id`](ModelSlot::id) never changes: it draws a grey
    /// cube, then the model with blurry textures, then all of it, and then any changed file.
    ///
    /// Keep the handle for as long as the id is drawn.
    #[track_caller]
    pub fn load_model(&self, path: impl AsRef<Path>) -> Asset<ModelSlot> {
        self.load(path)
    }

    /// Loads a glTF or GLB file's triangles, as a [mesh](Part::mesh) to collide with. It may have
    /// 2²⁴ triangles and vertices, over all instances.
    ///
    /// It is part of the simulation, so wait for it in [`App::load_into`](crate::App::load_into).
    #[track_caller]
    pub fn load_collider(&self, path: impl AsRef<Path>) -> Handle<Part, Error> {
        let (model, path) =
            (self.assets.decode::<ModelData>(path.as_ref()), self.assets.resolve(path));
        self.jobs.spawn(Tier::Background, "build collider", async move {
            let too_large = || {
                Error::file(
                    &path,
                    format!("a collider has {LARGEST_COLLIDER} triangles and vertices at most"),
                )
            };
            let (points, indices) = model.await?.surface(LARGEST_COLLIDER).ok_or_else(too_large)?;
            let unusable = || {
                Error::file(
                    &path,
                    "it has no triangle with an area, or a point too far away to collide with",
                )
            };
            Part::mesh(&points, &indices).ok_or_else(unusable)
        })
    }

    /// Loads a whole WAV, FLAC, Ogg Vorbis or MP3 file. It is silent until it is ready.
    #[track_caller]
    pub fn load_sound(&self, path: impl AsRef<Path>) -> Asset<Clip> {
        self.load(path)
    }

    /// Plays a WAV, FLAC, Ogg Vorbis or MP3 file of any length as it is read.
    #[track_caller]
    pub fn play_music(&self, path: impl AsRef<Path>, play: Play) -> Music {
        Music::play(self.assets.resolve(path), play, &self.io, &self.jobs, &self.audio)
    }

    /// Loads an asset of a type that was added with [`App::asset`](crate::App::asset) or
    /// [`App::loader`](crate::App::loader), and panics for any other.
    #[track_caller]
    pub fn load<T: Send + Sync + 'static>(&self, path: impl AsRef<Path>) -> Asset<T> {
        self.assets.load(path)
    }

    /// Uploads a model that the game has made, such as a [`Shape`], and keeps it for good.
    #[track_caller]
    pub fn add_model(
        &self,
        model: impl Into<ModelData> + Send + 'static,
    ) -> Handle<ModelId, Error> {
        let (slot, made) = (self.models.slot(), self.made.clone());
        self.jobs.spawn(Tier::Normal, "pack model", async move {
            slot.fill(Model::new(model)?).await?;
            let id = slot.id();
            made.push(slot);
            Ok(id)
        })
    }

    /// Slots for models that the game makes, replaces and drops itself.
    pub fn models(&self) -> &Models {
        &self.models
    }

    /// The GPU thread, for a [`Loader`] that uploads. With no GPU, its calls fail.
    pub fn gpu(&self) -> Gpu {
        self.models.gpu()
    }

    /// The file thread, for files that are neither assets nor saves.
    pub fn io(&self) -> &Io {
        &self.io
    }

    /// The asset system, with its statistics.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }
}

struct ModelLoader {
    models: Models,
    /// Threads that race each make one, so that none waits for another.
    placeholder: OnceBox<ModelSlot>,
}

impl Loader for ModelLoader {
    type Decoded = ModelData;
    type Asset = ModelSlot;

    fn placeholder(&self) -> ModelSlot {
        let cube = self.placeholder.get_or_init(|| {
            let (slot, cube) = (self.models.slot(), Shape::cuboid(Vec3::ONE, Color::hex(0x909090)));
            drop(slot.fill(Model::new(cube).expect("a cube is well formed")));
            Box::new(slot)
        });
        let slot = self.models.slot();
        slot.set_placeholder(cube.id());
        slot
    }

    async fn install(
        &self,
        decoded: Self::Decoded,
        slot: Arc<ModelSlot>,
    ) -> Result<Installed<ModelSlot>, Cause> {
        let model = Model::new(decoded)?;
        let bytes = model.bytes();
        match slot.fill(model).cancel_on_drop().await {
            // The model returns by itself on the next device.
            Ok(()) | Err(GpuError::Lost(_)) => Ok(Installed { value: slot, bytes }),
            Err(refusal) => Err(refusal.into()),
        }
    }
}

struct ClipLoader;

impl Loader for ClipLoader {
    type Decoded = Sound;
    type Asset = Clip;

    fn placeholder(&self) -> Clip {
        Clip::new(0, 0, Vec::new())
    }

    async fn install(&self, sound: Sound, _: Arc<Clip>) -> Result<Installed<Clip>, Cause> {
        let clip = Clip::new(sound.sample_rate, sound.channels, sound.samples);
        Ok(Installed { bytes: clip.bytes(), value: Arc::new(clip) })
    }
}
