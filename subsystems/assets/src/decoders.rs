//! Runs a decoder in the load's own task, or in a helper process.

use std::path::Path;

use tactus_helpers::{Caller, Function, Functions};
use tactus_jobs::block_on;

use crate::{AssetError, Decode, Fault, Source};

const fn function<T: Decode>() -> Function<Source, Result<T, Fault>> {
    Function::new("decode file")
}

/// Lets helpers that serve `functions` decode a `T`.
pub fn offer_decoder<T: Decode>(functions: &mut Functions) {
    if !functions.contains(function::<T>()) {
        functions.add(function::<T>().name(), |source: Source| block_on(T::decode(&source)));
    }
}

/// The outer error is the helper's, and blames `path`.
pub(crate) async fn decode<T: Decode>(
    helpers: Option<&Caller>,
    path: &Path,
    source: &Source,
) -> Result<Result<T, Fault>, AssetError> {
    let Some(helpers) = helpers else { return Ok(T::decode(source).await) };
    let call = helpers.call(tactus_jobs::Tier::Background, function(), source.clone());
    call.cancel_on_drop().await.map_err(|why| AssetError::of(path, why))
}
