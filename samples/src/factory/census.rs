//! Counts the whole floor in the background, from a snapshot, while the game goes on.

use serde::Serialize;
use tactus::jobs::checkpoint;
use tactus::prelude::*;

use super::tile::Tile;

/// How many steps a count may take. The next starts when it arrives.
const STEPS_PER_CENSUS: u64 = 120;

#[derive(Default, Serialize)]
pub struct Census {
    pub units: u32,
    /// Units that wait for the tile ahead.
    pub queued: u32,
    pub shipped: u64,
}

impl Census {
    pub fn of(tiles: &Objects<Tile>) -> Self {
        let mut census = Self::default();
        for page in tiles.pages() {
            for (_, tile) in page.iter() {
                census.units += u32::from(tile.unit.is_some());
                census.queued += u32::from(tile.unit.is_some_and(|it| it.age > tile.kind.steps()));
                census.shipped += u64::from(tile.shipped);
            }
            checkpoint();
        }
        census
    }
}

pub fn take(mut census: ResMut<Census>, mut later: Later<Census>, tiles: Prev<Tile>) {
    if let Some(newest) = later.arrived().last() {
        *census = newest;
    }
    if later.pending() == 0 {
        let tiles = tiles.snapshot();
        later.request("count the floor", STEPS_PER_CENSUS, move || Census::of(&tiles));
    }
}
