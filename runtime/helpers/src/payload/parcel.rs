//! A serialised value with its blocks of shared memory, going out and coming in.

use std::cell::RefCell;
use std::io;
use std::sync::Arc;
use std::thread::LocalKey;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::flavors::{Reader, Writer};
use super::region::{Draft, Region, Sealed, Sender};
use crate::os;
use crate::wire::{Contents, INLINE_BYTES, MOST_BLOCKS, Packet, Raw};

// Serde passes no context, so a `Buffer` finds the parcel that it is part of here.
thread_local! {
    pub(super) static PACKING: RefCell<Option<Blocks>> = const { RefCell::new(None) };
    pub(super) static UNPACKING: RefCell<Option<Vec<Arc<Region>>>> = const { RefCell::new(None) };
}

/// Calls `body` with `value` in `slot`, and takes it out again.
fn lend<T, R>(
    slot: &'static LocalKey<RefCell<Option<T>>>,
    value: T,
    body: impl FnOnce() -> R,
) -> (R, T) {
    struct Restore<T: 'static>(&'static LocalKey<RefCell<Option<T>>>, Option<T>);
    impl<T> Drop for Restore<T> {
        fn drop(&mut self) {
            self.0.set(self.1.take());
        }
    }
    let _restore = Restore(slot, slot.replace(Some(value)));
    (body(), slot.take().expect("nested loans restore it"))
}

/// The blocks of a parcel that is being packed.
pub(super) struct Blocks {
    blocks: Vec<Arc<Sealed>>,
    may_copy: bool,
}

impl Blocks {
    /// The number of a block that holds `bytes`, or `None` if they must go with the rest.
    pub fn attach(&mut self, bytes: &[u8], sealed: Option<&Arc<Sealed>>) -> Option<usize> {
        // The last place is kept for the serialised value.
        if self.blocks.len() + 1 == MOST_BLOCKS {
            return None;
        }
        let copy = || Draft::copy_of(bytes).and_then(Draft::seal).ok().map(Arc::new);
        self.blocks.push(sealed.cloned().or_else(|| self.may_copy.then(copy)?)?);
        Some(self.blocks.len() - 1)
    }
}

/// A value on its way out.
pub(crate) struct Parcel {
    inline: Option<Vec<u8>>,
    blocks: Vec<Arc<Sealed>>,
}

impl Parcel {
    /// Gives up as soon as `value` proves too large for a packet, or to need a long copy.
    pub fn pack_if_small(value: &impl Serialize) -> Option<Self> {
        let (bytes, blocks) = serialise(value, INLINE_BYTES, false).ok()?;
        Some(Self { inline: Some(bytes), blocks })
    }

    pub fn pack(value: &impl Serialize) -> io::Result<Self> {
        let (bytes, mut blocks) = serialise(value, usize::MAX, true).map_err(io::Error::other)?;
        if bytes.len() <= INLINE_BYTES {
            return Ok(Self { inline: Some(bytes), blocks });
        }
        blocks.push(Arc::new(Draft::copy_of(&bytes)?.seal()?));
        Ok(Self { inline: None, blocks })
    }

    /// The packet of the message that `encode` wraps it in.
    pub fn into_packet(self, encode: impl FnOnce(Contents<'_>) -> Packet) -> Packet {
        let mut packet = encode(Contents {
            inline: self.inline.as_deref().map(Raw),
            blocks: self.blocks.iter().map(|block| block.len() as u64).collect(),
        });
        packet.blocks = self.blocks;
        packet
    }
}

fn serialise(
    value: &impl Serialize,
    limit: usize,
    may_copy: bool,
) -> postcard::Result<(Vec<u8>, Vec<Arc<Sealed>>)> {
    let write = || postcard::serialize_with_flavor(value, Writer::new(limit));
    let (bytes, Blocks { blocks, .. }) =
        lend(&PACKING, Blocks { blocks: Vec::new(), may_copy }, write);
    Ok((bytes?, blocks))
}

/// A value that has come in.
pub(crate) struct Arrival {
    serialised: Serialised,
    blocks: Vec<Arc<Region>>,
}

enum Serialised {
    Inline(Vec<u8>),
    Shared(Arc<Region>),
}

impl Arrival {
    /// Checks and maps the blocks that came with `contents`.
    pub fn accept(
        contents: &Contents<'_>,
        files: Vec<os::File>,
        sender: Sender,
    ) -> io::Result<Self> {
        let missing = || io::Error::other("a block of shared memory is missing");
        if files.len() != contents.blocks.len() {
            return Err(missing());
        }
        let map = |(file, &len): (os::File, &u64)| {
            Region::accept(file, len.try_into().map_err(io::Error::other)?, sender).map(Arc::new)
        };
        let blocks = files.into_iter().zip(&contents.blocks).map(map);
        let mut blocks = blocks.collect::<io::Result<Vec<_>>>()?;
        let serialised = match contents.inline {
            Some(Raw(bytes)) => Serialised::Inline(bytes.to_vec()),
            None => Serialised::Shared(blocks.pop().ok_or_else(missing)?),
        };
        Ok(Self { serialised, blocks })
    }

    /// Whether unpacking it takes only microseconds.
    pub fn is_small(&self) -> bool {
        matches!(self.serialised, Serialised::Inline(_))
    }

    pub fn unpack<T: DeserializeOwned>(self) -> io::Result<T> {
        let bytes = match &self.serialised {
            Serialised::Inline(bytes) => bytes,
            Serialised::Shared(region) => region.bytes(),
        };
        let mut reader = postcard::Deserializer::from_flavor(Reader::new(bytes));
        let (value, _) = lend(&UNPACKING, self.blocks, || T::deserialize(&mut reader));
        match (value, reader.finalize()) {
            (Ok(value), Ok([])) => Ok(value),
            (Ok(_), _) => Err(io::Error::other("its type reads less than it writes")),
            // Postcard does not keep the text of a custom error.
            (Err(postcard::Error::SerdeDeCustom), _) => {
                Err(io::Error::other("it is nested too deeply, or its type refused it"))
            }
            (Err(error), _) => Err(io::Error::other(error)),
        }
    }
}
