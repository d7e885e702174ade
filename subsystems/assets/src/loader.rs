//! What a game writes to load a kind of file of its own.

use std::marker::PhantomData;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Cause, Fault, Source};

/// Plain data that can be made from a file.
///
/// Decoding depends on nothing but the [`Source`], and its result can be serialised, so that the
/// same code can run in a background task or in a helper process.
pub trait Decode: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Decodes the file. Long work should [`pause`](tactus_jobs::pause) as it goes.
    fn decode(source: &Source) -> impl Future<Output = Result<Self, Fault>> + Send;

    /// About how much memory it holds, for the budget.
    fn bytes(&self) -> usize;
}

/// Turns decoded data into an asset that needs more, such as an upload. For data that is used as
/// it is, there is [`Plain`].
pub trait Loader: Send + Sync + 'static {
    /// What a file decodes to.
    type Decoded: Decode;
    /// What the game gets.
    type Asset: Send + Sync + 'static;

    /// What stands in until the load is done, and stays if it fails. It is made on the thread that
    /// asks for the asset, so keep it cheap.
    fn placeholder(&self) -> Self::Asset;

    /// Makes the asset's next value, in the load's background task. `current` is the placeholder,
    /// or the last value if the file has changed; a loader may fill it and return it again.
    fn install(
        &self,
        decoded: Self::Decoded,
        current: Arc<Self::Asset>,
    ) -> impl Future<Output = Result<Installed<Self::Asset>, Cause>> + Send;
}

/// An asset's new value.
pub struct Installed<T: ?Sized> {
    /// What [`Asset::get`](crate::Asset::get) will give.
    pub value: Arc<T>,
    /// About how much memory it holds, for the budget.
    pub bytes: usize,
}

/// Loads a `T` as it decodes, with its default as the placeholder.
#[derive(Default)]
pub struct Plain<T>(PhantomData<T>);

impl<T: Decode + Default> Loader for Plain<T> {
    type Decoded = T;
    type Asset = T;

    fn placeholder(&self) -> T {
        T::default()
    }

    async fn install(&self, decoded: T, _: Arc<T>) -> Result<Installed<T>, Cause> {
        Ok(Installed { bytes: decoded.bytes(), value: Arc::new(decoded) })
    }
}
