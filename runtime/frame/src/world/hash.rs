//! Hashes simulated state, through its `Serialize`.

use std::io::BufWriter;
use std::sync::atomic::Ordering::Relaxed;

use serde::Serialize;
use xxhash_rust::xxh3::Xxh3Default;

use super::World;
use crate::Res;

/// Some state could not be hashed, because its `Serialize` failed.
#[derive(Debug, thiserror::Error)]
#[error("cannot hash the state `{name}`: {cause}")]
pub struct HashError {
    name: &'static str,
    cause: postcard::Error,
}

pub(super) type HashFn = fn(&World, usize) -> Result<u64, HashError>;

pub(super) fn of<T: Serialize + 'static>(world: &World, slot: usize) -> Result<u64, HashError> {
    let mut hasher = Xxh3Default::new();
    // Fields arrive a few bytes at a time, which the hasher is slow at.
    let written =
        postcard::to_io(&*Res::<T>::at(world, slot), BufWriter::new(&mut hasher)).map(drop);
    written.map_err(|cause| HashError { name: std::any::type_name::<T>(), cause })?;
    Ok(hasher.digest())
}

/// Adds one more hash to a sequence of them.
pub(super) fn chain(so_far: u64, next: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(&next.to_le_bytes(), so_far)
}

impl World {
    /// A hash of all simulated state.
    pub fn state_hash(&self) -> Result<u64, HashError> {
        self.hash_of(0..self.entries.len())
    }

    fn hash_of(&self, slots: impl IntoIterator<Item = usize>) -> Result<u64, HashError> {
        let mut hashes =
            slots.into_iter().filter_map(|slot| Some(self.entries[slot].hash?(self, slot)));
        hashes.try_fold(0, |so_far, next| Ok(chain(so_far, next?)))
    }

    /// When auditing, notes the state in the slots that a step system has just written.
    #[inline]
    pub(crate) fn audit_system(&self, system: u32, written: &[usize]) {
        if let Some(hash) = self.audit.as_ref().and_then(|hashes| hashes.get(system as usize)) {
            // State that cannot be hashed is reported by `state_hash`.
            hash.store(self.hash_of(written.iter().copied()).unwrap_or(0) as u32, Relaxed);
        }
    }
}
