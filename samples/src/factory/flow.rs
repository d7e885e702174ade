//! The one rule that moves every unit.
//!
//! A tile writes only itself. For a unit to change tiles, the giver and the taker each ask the
//! snapshot the same question, [`Floor::supply`], and get the same answer. So no unit is lost or
//! doubled, and no two share a tile, whichever thread gets to which tile first.

use tactus::prelude::*;

use super::Event;
use super::map::Map;
use super::tile::{Good, Kind, TRAVEL, Tile, Unit, Way};

pub fn advance(mut tiles: Write<Tile>, before: Prev<Tile>, map: Res<Map>, mut events: Emit<Event>) {
    let (floor, events) = (Floor::new(&before, &map), events.shared());
    tiles.par_update(|id, tile| {
        if let Some(good) = floor.update(id.index(), tile) {
            events.push(id, Event::Delivered(good));
        }
    });
}

/// The tiles as they were before this step.
struct Floor<'a> {
    tiles: &'a Objects<Tile>,
    /// From a tile's index to its neighbour's, for each way.
    strides: [isize; 4],
}

impl<'a> Floor<'a> {
    fn new(tiles: &'a Objects<Tile>, map: &Map) -> Self {
        Self { tiles, strides: Way::ALL.map(|way| map.stride(way.step())) }
    }

    /// Takes the tile at `index` through one step, and returns what that delivered.
    #[inline]
    fn update(&self, index: usize, tile: &mut Tile) -> Option<Good> {
        let Some(Unit { good, age }) = tile.unit else {
            if tile.kind == Kind::Miner {
                tile.unit = tile.ore.map(|good| Unit { good, age: TRAVEL });
            } else if let Some((way, good)) = self.supply(index, tile) {
                (tile.intake, tile.unit) = (way, Some(Unit { good, age: 1 }));
            }
            return None;
        };
        if tile.offer().is_some() && self.is_taken(index, tile.facing) {
            tile.unit = None;
            return None;
        }
        let age = age.saturating_add(1);
        tile.unit = Some(Unit { good, age });
        match tile.kind {
            Kind::Belt | Kind::Miner => {}
            Kind::Depot if age == TRAVEL => return tile.unit.take().map(|unit| unit.good),
            Kind::Assembler if age == TRAVEL && tile.stock.is_none() => {
                (tile.stock, tile.unit) = (Some(good), None);
            }
            machine if age == machine.steps() => {
                tile.unit = machine.product(good).map(|good| Unit { good, age });
                tile.stock = None;
                tile.shipped = tile.shipped.saturating_add(u32::from(machine == Kind::Dock));
            }
            _ => {}
        }
        None
    }

    /// The unit that `tile` takes in this step, and the way that it travels.
    #[inline]
    fn supply(&self, index: usize, tile: &Tile) -> Option<(Way, Good)> {
        let mut inlets = if tile.unit.is_none() { tile.inlets } else { 0 };
        while inlets != 0 {
            // The side that was served last comes last, so that belts which merge take turns.
            let first = tile.intake.turned(1);
            let way =
                first.turned(((inlets | inlets << 4) >> first as u8).trailing_zeros() as usize);
            let offer = self.neighbour(index, way.turned(2))?.1.offer();
            if let Some(good) = offer.filter(|&good| tile.takes(good)) {
                return Some((way, good));
            }
            inlets &= !way.bit();
        }
        None
    }

    /// Whether the tile ahead takes what the tile at `index` offers.
    #[inline]
    fn is_taken(&self, index: usize, facing: Way) -> bool {
        let supply = self.neighbour(index, facing).and_then(|(at, tile)| self.supply(at, tile));
        supply.is_some_and(|(way, _)| way == facing)
    }

    /// Roads run round the map, so no building is at the end of a row.
    #[inline]
    fn neighbour(&self, index: usize, way: Way) -> Option<(usize, &Tile)> {
        let index = index.wrapping_add_signed(self.strides[way as usize]);
        self.tiles.at(index).map(|(_, tile)| (index, tile))
    }
}

#[cfg(test)]
mod tests;
