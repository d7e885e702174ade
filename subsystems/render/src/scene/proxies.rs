//! Instances that stay in a scene, behind generational ids.

use std::collections::HashMap;

use glam::IVec3;

use super::bakery::{BakedRef, Bakery};
use crate::Instance;

/// The side of a cell of static proxies. A smaller cell is quicker to rebuild and is culled more
/// closely; a larger one needs fewer draws.
const CELL_SIDE: f32 = 16.0;

/// Names a proxy in the [`Scene`](crate::Scene) that made it. Once the proxy is removed, the id
/// names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ProxyId {
    slot: u32,
    generation: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Proxies {
    slots: Vec<Slot>,
    free_slots: Vec<u32>,
    pub(crate) movable: Group,
    cells: Vec<Cell>,
    cell_numbers: HashMap<IVec3, usize>,
    /// Cells that have been emptied, to be used for other cubes.
    free_cells: Vec<usize>,
    bakery: Bakery,
}

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    generation: u32,
    /// `None` for a movable proxy.
    cell: Option<usize>,
    /// Its place in its group.
    index: usize,
}

/// Proxies with no gaps between them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    pub(crate) instances: Vec<Instance>,
    /// The slot of each.
    slots: Vec<u32>,
}

/// The static proxies that were added in one cube of space.
#[derive(Clone, Debug, Default)]
pub(super) struct Cell {
    pub(super) group: Group,
    place: IVec3,
}

impl Proxies {
    /// The draw lists of the cells, brought up to date.
    pub(crate) fn baked(&self) -> BakedRef<'_> {
        self.bakery.refresh(&self.cells)
    }

    pub(super) fn add_movable(&mut self, instance: Instance) -> ProxyId {
        self.add(None, instance)
    }

    pub(super) fn add_static(&mut self, instance: Instance) -> ProxyId {
        let place = (instance.transform.translation / CELL_SIDE).floor().as_ivec3();
        let cell = *self.cell_numbers.entry(place).or_insert_with(|| {
            self.free_cells.pop().unwrap_or_else(|| {
                self.cells.push(Cell::default());
                self.cells.len() - 1
            })
        });
        self.cells[cell].place = place;
        self.add(Some(cell), instance)
    }

    pub(super) fn get_mut(&mut self, id: ProxyId) -> Option<&mut Instance> {
        let Slot { cell, index, .. } = self.slot(id)?;
        Some(&mut self.change(cell).instances[index])
    }

    pub(super) fn remove(&mut self, id: ProxyId) -> Option<Instance> {
        let Slot { cell, index, generation } = self.slot(id)?;
        let group = self.change(cell);
        let instance = group.instances.swap_remove(index);
        group.slots.swap_remove(index);
        if let Some(&moved) = group.slots.get(index) {
            self.slots[moved as usize].index = index;
        }
        if let Some(cell) = cell.filter(|&cell| self.cells[cell].group.slots.is_empty()) {
            self.cell_numbers.remove(&self.cells[cell].place);
            self.free_cells.push(cell);
        }
        self.slots[id.slot as usize].generation = generation + 1;
        // A slot that has run out of generations is never used again.
        if generation + 1 < u32::MAX {
            self.free_slots.push(id.slot);
        }
        Some(instance)
    }

    fn add(&mut self, cell: Option<usize>, instance: Instance) -> ProxyId {
        let slot = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.slots.len() as u32 - 1
        });
        let group = self.change(cell);
        let index = group.instances.len();
        group.instances.push(instance);
        group.slots.push(slot);
        let entry = &mut self.slots[slot as usize];
        (entry.cell, entry.index) = (cell, index);
        ProxyId { slot, generation: entry.generation }
    }

    fn slot(&self, id: ProxyId) -> Option<Slot> {
        let slot = *self.slots.get(id.slot as usize)?;
        let group = slot.cell.map_or(&self.movable, |cell| &self.cells[cell].group);
        // An id from another scene may match the generation of a slot that is free here.
        let is_in_use = group.slots.get(slot.index) == Some(&id.slot);
        (slot.generation == id.generation && is_in_use).then_some(slot)
    }

    /// Opens a group for writing, and forgets what was derived from it.
    fn change(&mut self, cell: Option<usize>) -> &mut Group {
        let Some(cell) = cell else { return &mut self.movable };
        self.bakery.forget(cell);
        &mut self.cells[cell].group
    }
}
