//! Serialises a `Vec` of plain data in one copy, not element by element.
//!
//! ```
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct Mesh {
//!     #[serde(with = "tactus_helpers::plain")]
//!     positions: Vec<[f32; 3]>,
//! }
//! ```
//!
//! The bytes are in this machine's order, so they are for helpers and not for files.

use std::fmt;
use std::marker::PhantomData;

use bytemuck::Pod;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserializer, Serializer};

/// Writes `items` as bytes.
pub fn serialize<T: Pod, S: Serializer>(items: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(items))
}

/// Reads what [`serialize`] wrote.
pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    deserializer.deserialize_bytes(Items(PhantomData))
}

/// Fails unless `bytes` are a whole number of `T`.
pub(super) fn check_len<T, E: Error>(bytes: &[u8]) -> Result<(), E> {
    const { assert!(size_of::<T>() > 0, "plain data must have a size") };
    let is_whole = bytes.len().is_multiple_of(size_of::<T>());
    is_whole.then_some(()).ok_or_else(|| E::invalid_length(bytes.len(), &"whole elements"))
}

pub(super) fn collect<T: Pod, E: Error>(bytes: &[u8]) -> Result<Vec<T>, E> {
    check_len::<T, E>(bytes)?;
    let mut items = bytemuck::zeroed_vec(bytes.len() / size_of::<T>());
    super::copy_with_checkpoints(bytes, bytemuck::cast_slice_mut(&mut items));
    Ok(items)
}

struct Items<T>(PhantomData<T>);

impl<'de, T: Pod> Visitor<'de> for Items<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("bytes")
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Vec<T>, E> {
        collect(bytes)
    }

    /// For formats with no bytes of their own, such as JSON.
    fn visit_seq<A: SeqAccess<'de>>(self, mut bytes: A) -> Result<Vec<T>, A::Error> {
        let bytes = std::iter::from_fn(|| bytes.next_element().transpose());
        collect(&bytes.collect::<Result<Vec<u8>, _>>()?)
    }
}
