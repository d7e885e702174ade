//! A run of neighbouring objects: the unit in which a store is copied and shared.
//!
//! Values lie side by side with no gaps, in the order of their slots, so that loops over them
//! vectorise. The slots are a separate list, which only insertion and removal copy.

use std::num::NonZeroU32;

use serde::Serialize;
use tactus_jobs::for_each;

use super::Id;
use super::shared::Shared;
use crate::world::chain;

/// Smaller pages copy less for a scattered write, and cost more to commit and to snapshot. It is
/// the same for every type, so that the pages of two stores pair up.
pub(super) const PAGE_SLOTS: usize = 256;

#[derive(Clone, Copy, Serialize)]
struct Slot {
    /// That of its object, or else of its last one.
    generation: NonZeroU32,
    /// How many objects lie before it in the page.
    position: u16,
    is_live: bool,
}

/// Up to 256 neighbouring objects.
pub struct Page<T> {
    /// The index of its first slot.
    first: u32,
    /// Whether it was written since the last commit.
    pub(super) is_written: bool,
    /// Whether no slot is empty, so that each object's position is its slot.
    is_dense: bool,
    values: Shared<T>,
    slots: Shared<Slot>,
}

impl<T> Page<T> {
    pub(super) fn empty(first: u32) -> Self {
        let (values, slots) = Default::default();
        Self { first, is_written: false, is_dense: true, values, slots }
    }

    /// Its objects, in the order of their indices.
    #[inline]
    pub fn values(&self) -> &[T] {
        self.values.get()
    }

    /// Each object in it, with its id.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        ids(self.first, self.slots.get()).zip(self.values())
    }

    /// The index after its last slot.
    pub(super) fn end(&self) -> usize {
        self.first as usize + self.slots.get().len()
    }

    #[inline]
    pub(super) fn at(&self, slot: usize) -> Option<(Id<T>, &T)> {
        // No early return on this, so that a caller who wants only the value does not load it.
        let generation = self.slots.get().get(slot).map_or(NonZeroU32::MIN, |slot| slot.generation);
        let value = self.values().get(self.position(slot)?)?;
        Some((Id::new(self.first + slot as u32, generation), value))
    }

    /// Where in [`values`](Self::values) the object is, if `id` names one.
    #[inline]
    pub(super) fn find(&self, id: Id<T>) -> Option<usize> {
        let slot = self.slots.get().get(id.index() % PAGE_SLOTS)?;
        (slot.is_live && slot.generation == id.generation).then_some(slot.position.into())
    }

    #[inline]
    fn position(&self, slot: usize) -> Option<usize> {
        if self.is_dense {
            return Some(slot);
        }
        self.slots.get().get(slot).filter(|slot| slot.is_live).map(|slot| slot.position.into())
    }

    /// Each object, with the one in the same slot of `other`, where there are both.
    #[inline]
    pub(super) fn zip<'a, U>(&'a self, other: &'a Page<U>) -> impl Iterator<Item = (&'a T, &'a U)> {
        let both_dense = self.is_dense && other.is_dense;
        let in_step = if both_dense { self.values() } else { &[] }.iter().zip(other.values());
        let one_by_one = self.iter().take(if both_dense { 0 } else { PAGE_SLOTS });
        in_step.chain(
            one_by_one.filter_map(|(id, own)| Some((own, other.at(id.index() % PAGE_SLOTS)?.1))),
        )
    }

    /// Calls `body` with each object, sharing them out among the workers.
    pub(super) fn par_visit(&self, body: impl Fn(Id<T>, &T) + Sync)
    where
        T: Sync,
    {
        let ids = self.listed_ids();
        for_each((&ids[..self.values().len()], self.values()), |(&id, value)| body(id, value));
    }

    fn listed_ids(&self) -> [Id<T>; PAGE_SLOTS] {
        let mut ids = ids(self.first, self.slots.get());
        std::array::from_fn(|_| ids.next().unwrap_or(Id::new(0, NonZeroU32::MIN)))
    }

    /// A page with the committed contents of this one.
    pub(super) fn share(&self) -> Self {
        Self { values: self.values.share(), slots: self.slots.share(), is_written: false, ..*self }
    }

    /// Commits this page, and makes `published` share it.
    pub(super) fn publish(&mut self, published: &mut Self) {
        self.values.publish(&mut published.values);
        self.slots.publish(&mut published.slots);
        published.is_dense = self.is_dense;
    }
}

impl<T: Clone> Page<T> {
    /// Fills an empty slot, or the one after the last.
    pub(super) fn insert(&mut self, slot: usize, make: impl FnOnce(Id<T>) -> T) -> Id<T> {
        let last = self.slots.get().get(slot).copied();
        let generation = last.map_or(NonZeroU32::MIN, |last| last.generation.saturating_add(1));
        let position = last.map_or(self.values().len() as u16, |last| last.position);
        let id = Id::new(self.first + slot as u32, generation);
        self.values.get_mut().insert(position.into(), make(id));
        let (slots, filled) = (self.slots.get_mut(), Slot { generation, position, is_live: true });
        if last.is_some() {
            slots[slot] = filled
        } else {
            slots.push(filled)
        }
        self.shift_after(slot, 1);
        id
    }

    /// Empties a live slot.
    pub(super) fn remove(&mut self, slot: usize) -> T {
        let emptied = &mut self.slots.get_mut()[slot];
        emptied.is_live = false;
        let value = self.values.get_mut().remove(emptied.position.into());
        self.shift_after(slot, -1);
        value
    }

    fn shift_after(&mut self, slot: usize, by: i16) {
        let slots = self.slots.get_mut();
        slots[slot + 1..]
            .iter_mut()
            .for_each(|later| later.position = later.position.wrapping_add_signed(by));
        self.is_dense = slots.len() == self.values.get().len();
    }

    #[inline]
    pub(super) fn values_mut(&mut self) -> &mut [T] {
        self.values.get_mut()
    }

    #[inline]
    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = (Id<T>, &mut T)> {
        ids(self.first, self.slots.get()).zip(self.values.get_mut())
    }

    /// As [`iter_mut`](Self::iter_mut), with no test for each object where none is needed.
    #[inline]
    pub(super) fn update(&mut self, body: impl Fn(Id<T>, &mut T)) {
        if !self.is_dense {
            return self.iter_mut().for_each(|(id, value)| body(id, value));
        }
        for (at, (slot, value)) in self.slots.get().iter().zip(self.values.get_mut()).enumerate() {
            body(Id::new(self.first + at as u32, slot.generation), value);
        }
    }

    /// As [`update`](Self::update), sharing the objects out among the workers.
    pub(super) fn par_update(&mut self, body: impl Fn(Id<T>, &mut T) + Sync)
    where
        T: Send,
    {
        let (ids, values) = (self.listed_ids(), self.values.get_mut());
        for_each((&ids[..values.len()], values), |(&id, value)| body(id, value));
    }

    /// As [`zip`](Self::zip), to change this page's objects.
    #[inline]
    pub(super) fn update_with<U>(&mut self, other: &Page<U>, body: impl Fn(&mut T, &U)) {
        if self.is_dense && other.is_dense {
            return self
                .values
                .get_mut()
                .iter_mut()
                .zip(other.values())
                .for_each(|(own, other)| body(own, other));
        }
        self.update(|id, own| {
            other.at(id.index() % PAGE_SLOTS).into_iter().for_each(|(_, other)| body(own, other))
        });
    }
}

#[inline]
fn ids<T>(first: u32, slots: &[Slot]) -> impl Iterator<Item = Id<T>> {
    let live = slots.iter().enumerate().filter(|(_, slot)| slot.is_live);
    live.map(move |(at, slot)| Id::new(first + at as u32, slot.generation))
}

impl<T: Serialize> Page<T> {
    pub(super) fn hash(&self) -> postcard::Result<u64> {
        Ok(chain(self.slots.hash()?, self.values.hash()?))
    }
}
