//! Where a game asks for assets.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use tactus_helpers::Caller;
use tactus_io::Io;
use tactus_jobs::{Handle, Spawner, Tier};

use crate::library::Library;
use crate::{Asset, AssetError, Decode, Loader};

/// How assets are found and kept.
#[derive(Clone, Debug, PartialEq)]
pub struct AssetSettings {
    /// The folder that relative paths start from; by default the working folder. A file inside it
    /// may refer to any other there. A file elsewhere, or any file if this is `None`, may refer
    /// only to those in or below its own folder.
    pub root: Option<PathBuf>,
    /// Assets that nobody holds are dropped, longest unused first, to keep all of them within this
    /// many bytes. Those that are held are never dropped. The default is 1 GiB.
    pub budget: usize,
    /// Whether a file that changes is loaded again. It is on by default.
    pub reload: bool,
}

impl Default for AssetSettings {
    fn default() -> Self {
        Self { root: None, budget: 1 << 30, reload: true }
    }
}

/// What has been loaded so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct AssetStats {
    /// The budget, in bytes.
    pub budget: usize,
    /// The memory of the assets that are loaded now, held or not.
    pub bytes: usize,
    /// The most that this has been.
    pub peak_bytes: usize,
    /// Loads that ended with a value, reloads included.
    pub loaded: u64,
    /// Loads that ended with an error.
    pub failed: u64,
    /// Loads that were cancelled because nobody held their asset.
    pub cancelled: u64,
    /// Assets that were dropped to keep within the budget.
    pub evicted: u64,
}

/// Starts loads. It is cheap to clone, and works from any thread. No call takes a lock, so a
/// background thread that has lost its core holds up no frame.
#[derive(Clone)]
pub struct Assets(Arc<Library>);

impl Assets {
    /// Loads will read through `io`, and decode on the Background tier of `jobs` or else in
    /// `helpers`, which must have been [offered](crate::offer_decoder) each decoder.
    ///
    /// With [`reload`](AssetSettings::reload) set, this starts the thread that watches files.
    pub fn new(io: Io, jobs: Spawner, helpers: Option<Caller>, settings: AssetSettings) -> Self {
        Self(Library::new(io, jobs, helpers, settings))
    }

    /// Has `loader` make the assets of its type from now on.
    pub fn add_loader(&self, loader: impl Loader) {
        self.0.add_loader(loader);
    }

    /// The asset in the file at `path`, which starts to load unless it is loading or loaded.
    /// Loads start in the order asked.
    ///
    /// # Panics
    ///
    /// If no loader has been added for `T`.
    #[track_caller]
    pub fn load<T: Send + Sync + 'static>(&self, path: impl AsRef<Path>) -> Asset<T> {
        Asset::new(self.0.hold::<T>(path.as_ref()))
    }

    /// Reads and decodes a file as a load does, and gives the data to the caller alone.
    #[track_caller]
    pub fn decode<T: Decode>(&self, path: impl Into<PathBuf>) -> Handle<T, AssetError> {
        let decoded = self.0.decode(path.into(), None);
        self.0.jobs.spawn(Tier::Background, "decode file", decoded)
    }

    /// Where `path` is, given the [root](AssetSettings::root).
    pub fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        self.0.files.resolve(path.as_ref())
    }

    /// What has been loaded so far.
    pub fn stats(&self) -> AssetStats {
        self.0.stats()
    }

    /// Takes the errors of the loads that have failed since the last call, up to 100 of them.
    pub fn take_failures(&self) -> Vec<AssetError> {
        self.0.failures.take()
    }
}
