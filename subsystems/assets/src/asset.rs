//! A game's hold on one asset.

use std::fmt;
use std::marker::PhantomData;
use std::path::Path;
use std::sync::Arc;

use tactus_jobs::{Handle, Tier};

use crate::AssetError;
use crate::library::Hold;

/// How far an asset has come.
#[derive(Clone, Debug)]
pub enum Status {
    /// Its value is still the placeholder.
    Loading,
    /// Its value is the file's.
    Ready,
    /// Its value is the placeholder, or the file's as it was before a change broke it.
    Failed(AssetError),
}

/// Keeps an asset loading, and then in memory. Clones share it, and reading it takes no lock.
///
/// When a load finishes depends on timing, so let an asset affect only what is seen and heard, or
/// wait for it before the simulation uses it.
#[must_use = "dropping the last handle cancels the load"]
pub struct Asset<T> {
    pub(crate) hold: Arc<Hold>,
    value: PhantomData<Arc<T>>,
}

impl<T: Send + Sync + 'static> Asset<T> {
    pub(crate) fn new(hold: Arc<Hold>) -> Self {
        Self { hold, value: PhantomData }
    }

    /// Its value now. Ask again each frame, to see it load and reload.
    pub fn get(&self) -> Arc<T> {
        let value = self.hold.record.content().value.clone();
        value.downcast().expect("a record is filed under its value's type")
    }

    /// Blocks until the first load is over, and raises its whole chain as [`Handle::wait`] does.
    #[track_caller]
    pub fn wait(self) -> Result<Self, AssetError> {
        self.loaded().wait().map(|()| self)
    }
}

impl<T> Asset<T> {
    /// How far it has come.
    pub fn status(&self) -> Status {
        self.hold.record.content().status.clone()
    }

    /// Whether its value is the file's.
    pub fn is_ready(&self) -> bool {
        matches!(self.hold.record.content().status, Status::Ready)
    }

    /// How many times it has loaded: 0 for the placeholder, and one more with each reload.
    pub fn version(&self) -> u64 {
        self.hold.record.content().version
    }

    /// The file, as it was first asked for.
    pub fn path(&self) -> &Path {
        &self.hold.record.path
    }

    /// A handle that is done when the first load is over, to await or chain. It holds the asset
    /// until then or until it is dropped, and passes its tier on to the load.
    #[track_caller]
    pub fn loaded(&self) -> Handle<(), AssetError> {
        self.hold.loaded()
    }

    /// Moves the load to `tier`. Above Background, it goes ahead of other background work.
    pub fn set_tier(&self, tier: Tier) {
        self.hold.record.set_tier(tier);
    }
}

impl<T> Clone for Asset<T> {
    fn clone(&self) -> Self {
        Self { hold: self.hold.clone(), value: PhantomData }
    }
}

impl<T> fmt::Debug for Asset<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Asset({}, {:?})", self.path().display(), self.status())
    }
}
