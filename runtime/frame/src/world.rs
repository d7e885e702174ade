//! The resources that systems work on.

use std::any::{Any, TypeId};
use std::sync::{PoisonError, RwLock};

use serde::Serialize;
use xxhash_rust::xxh3::Xxh3Default;

use crate::{Res, Time};

/// At most one value of each type.
pub struct World {
    entries: Vec<Entry>,
}

struct Entry {
    kind: TypeId,
    /// An `RwLock` of the value. The graph keeps conflicting systems apart, so nobody waits on it.
    cell: Box<dyn Any + Send + Sync>,
    hash: Option<HashFn>,
}

type HashFn = fn(&World, usize, &mut Xxh3Default) -> postcard::Result<()>;

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl World {
    /// A world with only its [`Time`].
    pub fn new() -> Self {
        let mut world = Self { entries: Vec::new() };
        world.insert_state(Time::default());
        world
    }

    /// Adds a resource, in place of any of the same type.
    pub fn insert<T: Send + Sync + 'static>(&mut self, value: T) {
        self.put(value, None);
    }

    /// Adds a resource that is part of the simulation, and so of [`state_hash`](Self::state_hash).
    pub fn insert_state<T: Serialize + Send + Sync + 'static>(&mut self, value: T) {
        self.put(
            value,
            Some(|world, slot, hasher| {
                postcard::to_io(&*Res::<T>::at(world, slot), hasher).map(drop)
            }),
        );
    }

    fn put<T: Send + Sync + 'static>(&mut self, value: T, hash: Option<HashFn>) {
        let entry = Entry { kind: TypeId::of::<T>(), cell: Box::new(RwLock::new(value)), hash };
        match self.slot(entry.kind) {
            Some(slot) => self.entries[slot] = entry,
            None => self.entries.push(entry),
        }
    }

    /// The resource of type `T`, if there is one.
    pub fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        let slot = self.slot(TypeId::of::<T>())?;
        let cell: &mut RwLock<T> = self.entries[slot].cell.downcast_mut()?;
        Some(cell.get_mut().unwrap_or_else(PoisonError::into_inner))
    }

    /// A hash of all simulated state, or why some of it cannot be serialised.
    pub fn state_hash(&self) -> Result<u64, impl std::error::Error + Send + Sync + use<>> {
        let mut hasher = Xxh3Default::new();
        for (slot, entry) in self.entries.iter().enumerate() {
            entry.hash.map_or(Ok(()), |hash| hash(self, slot, &mut hasher))?;
        }
        postcard::Result::Ok(hasher.digest())
    }

    /// Where the resource of this type is kept. That never changes.
    pub(crate) fn slot(&self, kind: TypeId) -> Option<usize> {
        self.entries.iter().position(|entry| entry.kind == kind)
    }

    pub(crate) fn cell<T: 'static>(&self, slot: usize) -> &RwLock<T> {
        self.entries[slot]
            .cell
            .downcast_ref()
            .expect("systems run on the world they were built for")
    }
}
