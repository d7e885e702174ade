//! Decodes a sound file piece by piece, as the I/O thread reads it.

use std::path::PathBuf;
use std::sync::Arc;

use tactus_io::Io;

use super::pages::Pages;
use super::span::Span;
use super::stream::Stream;
use crate::error::{AssetError, Fault};
use crate::sound::Sound;

/// Reads a sound of any length, holding about a megabyte beside the file's own tags.
///
/// It gives the same samples as loading the whole [`Sound`]. Damage is found only when it is reached.
pub struct SoundReader {
    pages: Arc<Pages>,
    stream: Stream<'static>,
}

impl SoundReader {
    /// Reads the headers.
    pub async fn open(io: Io, path: PathBuf) -> Result<Self, AssetError> {
        Self::start(Arc::new(Pages::open(io, path).await?)).await
    }

    /// Starts again from the first sample.
    pub async fn rewind(self) -> Result<Self, AssetError> {
        Self::start(self.pages).await
    }

    /// The next piece, which may be empty, or `None` after the last.
    pub async fn next(&mut self) -> Result<Option<&Sound>, AssetError> {
        self.pages.fetch_ahead().await?;
        blame(&self.pages, self.stream.next_piece())
    }

    async fn start(pages: Arc<Pages>) -> Result<Self, AssetError> {
        pages.fetch_ends().await?;
        let stream = blame(&pages, Stream::open(Span::whole(pages.clone(), pages.len())))?;
        Ok(Self { pages, stream })
    }
}

/// A read that failed is the cause of whatever the decoder made of it.
fn blame<T>(pages: &Pages, outcome: Result<T, Fault>) -> Result<T, AssetError> {
    match pages.take_error() {
        Some(error) => Err(error.into()),
        None => outcome.map_err(|fault| AssetError::Decode { path: pages.path().into(), fault }),
    }
}
