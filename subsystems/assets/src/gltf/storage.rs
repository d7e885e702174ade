//! The bytes behind a document's buffers, views and images.

use std::borrow::Cow;

use gltf_json::buffer::View;
use gltf_json::{Image, Index, Root};
use tactus_jobs::pause;

use super::Companions;
use super::document::lookup;
use super::uri::Uri;
use crate::error::{Fault, malformed};

pub(super) struct Storage<'a> {
    pub root: &'a Root,
    /// One for each of `root.buffers`.
    buffers: Vec<Cow<'a, [u8]>>,
    companions: &'a Companions<'a>,
}

impl<'a> Storage<'a> {
    /// `companions` must hold every file that the buffers and the images in use refer to.
    pub async fn new(
        root: &'a Root,
        binary_chunk: Option<&'a [u8]>,
        companions: &'a Companions<'a>,
    ) -> Result<Self, Fault> {
        let mut storage = Self { root, buffers: Vec::new(), companions };
        for (number, buffer) in root.buffers.iter().enumerate() {
            let bytes = match (&buffer.uri, binary_chunk) {
                (Some(uri), _) => storage.fetch(uri)?,
                (None, Some(chunk)) if number == 0 => Cow::Borrowed(chunk),
                (None, _) => return Err(malformed!("buffer {number} has no data")),
            };
            if buffer.byte_length.0 > bytes.len() as u64 {
                let name = match buffer.uri.as_deref().map(Uri::parse) {
                    Some(Ok(Uri::File(path))) => path.display().to_string(),
                    _ => format!("buffer {number}"),
                };
                return Err(Fault::short(&name, bytes.len(), buffer.byte_length.0));
            }
            storage.buffers.push(bytes);
            pause().await;
        }
        Ok(storage)
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>), Fault> {
        let view = lookup(self.root, index)?;
        lookup(self.root, view.buffer)?;
        let offset = view.byte_offset.unwrap_or_default().0;
        let bytes = span(&self.buffers[view.buffer.value()], offset, view.byte_length.0)
            .ok_or_else(|| malformed!("buffer view {index} runs past the end of its buffer"))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0)))
    }

    /// An image's encoded bytes.
    pub fn image(&self, index: Index<Image>) -> Result<Cow<'_, [u8]>, Fault> {
        let image = lookup(self.root, index)?;
        match (&image.uri, image.buffer_view) {
            (Some(uri), _) => self.fetch(uri),
            (None, Some(view)) => Ok(Cow::Borrowed(self.view(view)?.0)),
            (None, None) => Err(malformed!("image {index} has no data")),
        }
    }

    fn fetch(&self, uri: &str) -> Result<Cow<'a, [u8]>, Fault> {
        match Uri::parse(uri)? {
            Uri::File(name) => Ok(Cow::Borrowed(self.companions[&name])),
            Uri::Data(data) => match data.decode_to_vec() {
                Ok((bytes, _fragment)) => Ok(Cow::Owned(bytes)),
                Err(_) => Err(malformed!("a data URI is not valid base64")),
            },
        }
    }
}

/// The `length` bytes at `offset`, if they are all there.
pub(super) fn span(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}
