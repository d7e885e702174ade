//! The floor plan: a grid of lots, with the player's plot in the middle.

use fastrand::Rng;
use serde::Serialize;
use tactus::prelude::*;

use super::tile::{Tile, Way};
use super::{plant, plot};

/// The tiles of a lot. Those round its edge are road.
pub const LOT: IVec2 = ivec2(24, 16);

#[derive(Serialize)]
pub struct Map {
    /// Across and down.
    pub lots: IVec2,
    pub seed: u64,
    units: u32,
}

/// A rectangle of tiles or of lots, both corners included.
#[derive(Clone, Copy, PartialEq)]
pub struct Area {
    pub min: IVec2,
    pub max: IVec2,
}

impl Map {
    /// A map with room for the plot, and for a plant with this many units on its belts.
    pub fn new(units: u32, seed: u64) -> Self {
        let lots = units.div_ceil(plant::UNITS_PER_LOT) + 1;
        let across = (lots - 1).isqrt() + 1;
        Self { lots: ivec2(across as i32, lots.div_ceil(across) as i32), seed, units }
    }

    /// Every tile as the game starts, row by row.
    pub fn tiles(&self) -> Store<Tile> {
        let count = self.size().element_product() as usize;
        let mut tiles = std::iter::repeat_n(Tile::default(), count).collect();
        plot::clear(self, &mut tiles);
        // The nearest are filled first, so that a small plant is in view.
        let mut lots: Vec<_> = Area::sized(self.lots).places().collect();
        lots.sort_by_key(|lot| lot.distance_squared(self.home()));
        let (mut left, mut dice) = (self.units, Rng::with_seed(self.seed));
        for lot in lots.into_iter().filter(|&lot| lot != self.home()) {
            let units = left.min(plant::UNITS_PER_LOT);
            plant::lay_out(units, &mut dice, |place, tile| {
                *self.tile_mut(&mut tiles, lot * LOT + place) = tile;
            });
            left -= units;
        }
        tiles
    }

    pub fn size(&self) -> IVec2 {
        self.lots * LOT
    }

    /// The player's lot.
    pub fn home(&self) -> IVec2 {
        self.lots / 2
    }

    /// The tiles that the player may build on.
    pub fn plot(&self) -> Area {
        let Area { min, max } = Area::lot(self.home());
        Area { min: min + 1, max: max - 1 }
    }

    /// How far apart two tiles are in the store, when they are `offset` apart on the floor.
    pub fn stride(&self, offset: IVec2) -> isize {
        (offset.y * self.size().x + offset.x) as isize
    }

    /// Beyond the map, all is bare.
    pub fn tile(&self, tiles: &Objects<Tile>, place: IVec2) -> Tile {
        let index = Area::sized(self.size()).contains(place).then(|| self.stride(place) as usize);
        index.and_then(|index| tiles.at(index)).map_or_else(Tile::default, |(_, tile)| *tile)
    }

    pub fn tile_mut<'t>(&self, tiles: &'t mut Store<Tile>, place: IVec2) -> &'t mut Tile {
        tiles.at_mut(self.stride(place) as usize).expect("the place is on the map")
    }

    /// Works out the inlets of `area` after a change, which spares the flow a look on every side.
    pub fn connect(&self, tiles: &mut Store<Tile>, area: Area) {
        for place in area.places() {
            let tile = self.tile(tiles, place);
            let is_inlet = |&way: &Way| {
                let giver = self.tile(tiles, place - way.step());
                let is_head_on = tile.kind.has_outlet() && tile.facing == way.turned(2);
                giver.kind.has_outlet() && giver.facing == way && !is_head_on
            };
            let inlets = Way::ALL.into_iter().filter(is_inlet).map(Way::bit).sum();
            self.tile_mut(tiles, place).inlets = inlets;
        }
    }
}

impl Area {
    pub fn sized(size: IVec2) -> Self {
        Self { min: IVec2::ZERO, max: size - 1 }
    }

    /// The tiles of a lot.
    pub fn lot(lot: IVec2) -> Self {
        Self { min: lot * LOT, max: (lot + 1) * LOT - 1 }
    }

    pub fn contains(self, place: IVec2) -> bool {
        place.cmpge(self.min).all() && place.cmple(self.max).all()
    }

    pub fn places(self) -> impl Iterator<Item = IVec2> {
        let Self { min, max } = self;
        (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| ivec2(x, y)))
    }

    pub fn centre(self) -> Vec2 {
        (self.min + self.max).as_vec2() / 2.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plant_has_exactly_the_units_asked_for() {
        for units in [0, 1, plant::UNITS_PER_LOT, plant::UNITS_PER_LOT * 3 + 1, 10_000] {
            let tiles = Map::new(units, 0).tiles();
            assert_eq!(tiles.values().filter(|tile| tile.unit.is_some()).count(), units as usize);
        }
    }

    #[test]
    fn the_plant_is_laid_out_connected() {
        let map = Map::new(5000, 0);
        let mut connected = map.tiles();
        map.connect(&mut connected, Area::sized(map.size()));
        assert!(connected.values().eq(map.tiles().values()));
    }
}
