//! The resources that systems work on.

mod commit;
mod hash;

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{PoisonError, RwLock};

pub use hash::HashError;
use hash::HashFn;
pub(crate) use hash::{chain, hash_value};
use serde::Serialize;

use crate::Time;

/// At most one value of each type.
pub struct World {
    entries: Vec<Entry>,
    slots: HashMap<TypeId, usize>,
    commits: commit::Commits,
    /// When auditing, a hash of what each step system has written. The graph orders these.
    pub(crate) audit: Option<Box<[AtomicU32]>>,
}

pub(crate) struct Entry {
    /// An `RwLock` of the value. The graph keeps conflicting systems apart, so nobody waits on it.
    cell: Box<dyn Any + Send + Sync>,
    hash: Option<HashFn>,
    /// Whether any system has it as a parameter. Set before the first frame.
    pub(crate) is_used: AtomicBool,
}

impl Entry {
    fn get_mut<T: 'static>(&mut self) -> &mut T {
        let cell: &mut RwLock<T> = self.cell.downcast_mut().expect("a slot keeps its type");
        cell.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn is_state(&self) -> bool {
        self.hash.is_some()
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl World {
    /// A world with only its [`Time`].
    pub fn new() -> Self {
        let (entries, slots, commits, audit) = Default::default();
        let mut world = Self { entries, slots, commits, audit };
        world.insert_state(Time::default());
        world
    }

    /// Adds a resource, in place of any of the same type.
    pub fn insert<T: Send + Sync + 'static>(&mut self, value: T) {
        self.put(value, None);
    }

    /// Adds a resource that is part of the simulation, and so of [`state_hash`](Self::state_hash).
    pub fn insert_state<T: Serialize + Send + Sync + 'static>(&mut self, value: T) {
        self.put(value, Some(hash::of::<T>));
    }

    /// Returns its slot, which never changes.
    fn put<T: Send + Sync + 'static>(&mut self, value: T, hash: Option<HashFn>) -> usize {
        let entry = Entry { cell: Box::new(RwLock::new(value)), hash, is_used: false.into() };
        let slot = *self.slots.entry(TypeId::of::<T>()).or_insert(self.entries.len());
        match self.entries.get_mut(slot) {
            Some(old) => *old = entry,
            None => self.entries.push(entry),
        }
        slot
    }

    /// The resource of type `T`, if there is one.
    pub fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        let slot = self.slot(TypeId::of::<T>())?;
        Some(self.entries[slot].get_mut())
    }

    pub(crate) fn time(&mut self) -> &mut Time {
        self.entries[0].get_mut()
    }

    pub(crate) fn slot(&self, kind: TypeId) -> Option<usize> {
        self.slots.get(&kind).copied()
    }

    pub(crate) fn entry(&self, slot: usize) -> &Entry {
        &self.entries[slot]
    }

    #[inline]
    pub(crate) fn cell<T: 'static>(&self, slot: usize) -> &RwLock<T> {
        self.entries[slot]
            .cell
            .downcast_ref()
            .expect("systems run on the world they were built for")
    }
}
