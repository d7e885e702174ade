//! Instances that stay in a scene, behind generational ids.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use glam::IVec3;

use crate::Instance;
use crate::prepare::BakedCell;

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
    pub(crate) cells: Vec<Cell>,
    cell_numbers: HashMap<IVec3, usize>,
    /// Equal only where the static proxies are the same, even between scenes.
    pub(crate) static_version: u64,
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
pub(crate) struct Cell {
    group: Group,
    baked: OnceLock<Arc<BakedCell>>,
}

impl Cell {
    /// Its draw lists, which are made at the first call after a change.
    pub(crate) fn baked(&self) -> &Arc<BakedCell> {
        self.baked.get_or_init(|| Arc::new(BakedCell::new(&self.group.instances)))
    }
}

impl Proxies {
    pub(super) fn add_movable(&mut self, instance: Instance) -> ProxyId {
        self.add(None, instance)
    }

    pub(super) fn add_static(&mut self, instance: Instance) -> ProxyId {
        // Blended parts are sorted among all the others in each frame, so no cell can hold them.
        if instance.model.outline().pieces.iter().any(|piece| piece.has_blended_parts) {
            return self.add_movable(instance);
        }
        let place = (instance.transform.translation / CELL_SIDE).floor().as_ivec3();
        let cell = *self.cell_numbers.entry(place).or_insert_with(|| {
            self.cells.push(Cell::default());
            self.cells.len() - 1
        });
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
        static NEXT_VERSION: AtomicU64 = AtomicU64::new(1);

        let Some(cell) = cell else { return &mut self.movable };
        // Only uniqueness matters, which the addition gives under any ordering.
        self.static_version = NEXT_VERSION.fetch_add(1, Ordering::Relaxed);
        let cell = &mut self.cells[cell];
        cell.baked.take();
        &mut cell.group
    }
}
