//! The chain of a load: read on the I/O thread, then decode in the background.

use std::path::{Path, PathBuf};

use tactus_io::Io;
use tactus_jobs::{Handle, Spawner, Tier};

use crate::error::{AssetError, Fault};
use crate::format::{Format, identify};
use crate::gltf::{Companions, Gltf};
use crate::limits::{Budget, COMPANION_BYTES};
use crate::{Model, Sound, codec};

/// A loaded file of either kind.
#[derive(Clone, Debug, PartialEq)]
pub enum Asset {
    /// A glTF or GLB file.
    Model(Model),
    /// A WAV, FLAC, Ogg or MP3 file.
    Sound(Sound),
}

/// Starts loads. It is cheap to clone, and works from any thread.
#[derive(Clone)]
pub struct Assets {
    io: Io,
    jobs: Spawner,
}

impl Assets {
    /// Loads will read through `io` and decode on the Background tier of `jobs`.
    pub fn new(io: Io, jobs: Spawner) -> Self {
        Self { io, jobs }
    }

    /// Loads the default scene of a glTF or GLB file, with the buffers and images it refers to.
    pub fn load_model(&self, path: impl Into<PathBuf>) -> Handle<Model, AssetError> {
        self.start("load model", path.into(), File::into_model)
    }

    /// Loads a whole WAV, FLAC, Ogg Vorbis or MP3 file.
    pub fn load_sound(&self, path: impl Into<PathBuf>) -> Handle<Sound, AssetError> {
        self.start("load sound", path.into(), File::into_sound)
    }

    /// Loads a model or a sound, whichever the file holds.
    pub fn load(&self, path: impl Into<PathBuf>) -> Handle<Asset, AssetError> {
        self.start("load asset", path.into(), File::into_asset)
    }

    fn start<T, Decoding>(
        &self,
        name: &'static str,
        path: PathBuf,
        decode: fn(File) -> Decoding,
    ) -> Handle<T, AssetError>
    where
        T: Send + 'static,
        Decoding: Future<Output = Result<T, Fault>> + Send + 'static,
    {
        let io = self.io.clone();
        self.jobs.spawn(Tier::Background, name, async move {
            let bytes = io.read(&path).await?;
            let folder = path.parent().unwrap_or(Path::new("")).to_owned();
            let decoded = decode(File { bytes, folder, io }).await;
            decoded.map_err(|fault| AssetError::Decode { path, fault })
        })
    }
}

/// A file that has been read, and the means to read those beside it.
struct File {
    bytes: Vec<u8>,
    folder: PathBuf,
    io: Io,
}

impl File {
    async fn into_asset(self) -> Result<Asset, Fault> {
        match identify(&self.bytes)?.0 {
            Format::Model(_) => self.into_model().await.map(Asset::Model),
            Format::Sound(_) => self.into_sound().await.map(Asset::Sound),
        }
    }

    async fn into_sound(self) -> Result<Sound, Fault> {
        let (Format::Sound(format), content) = identify(&self.bytes)? else {
            return Err(Fault::ModelAsSound);
        };
        codec::decode(format, content).await
    }

    async fn into_model(self) -> Result<Model, Fault> {
        let (Format::Model(format), content) = identify(&self.bytes)? else {
            return Err(Fault::SoundAsModel);
        };
        let gltf = Gltf::parse(format, content).await?;
        let mut companions = Companions::new();
        let mut budget = Budget::new(COMPANION_BYTES);
        for name in gltf.companion_names()? {
            let bytes = self.io.read(self.folder.join(&name)).await.map_err(Fault::Companion)?;
            budget.spend(bytes.len())?;
            companions.insert(name, bytes);
        }
        gltf.decode(&companions).await
    }
}
