//! Lays out one lot of the plant: a closed, winding belt that runs through its machines.
//!
//! The lot is divided into cells of two by two tiles, and a random tree joins most of them. The
//! belt follows the tree's outline, which passes each of their tiles once.

use fastrand::Rng;
use tactus::glam::{IVec2, ivec2};

use super::map::{Area, LOT};
use super::tile::{Good, Kind, TRAVEL, Tile, Unit, Way};

pub const UNITS_PER_LOT: u32 = 132;

const CELLS: IVec2 = ivec2(LOT.x / 2 - 1, LOT.y / 2 - 1);
const CELLS_IN_TREE: usize = 60;
const BELT_LENGTH: usize = CELLS_IN_TREE * 4;
/// The machines stand in this order, again and again, this many tiles apart.
const MACHINES: [Kind; 3] = [Kind::Dock, Kind::Smelter, Kind::Press];
const MACHINE_SPACING: usize = 20;
const _: () = assert!(BELT_LENGTH.is_multiple_of(MACHINE_SPACING * MACHINES.len()));

/// For each way, the tile of a cell from which a clockwise belt can leave in that way.
const EXITS: [IVec2; 4] = [ivec2(1, 0), ivec2(1, 1), ivec2(0, 1), ivec2(0, 0)];

/// For each cell in the tree, the ways in which it has a branch.
type Tree = [[Option<[bool; 4]>; CELLS.x as usize]; CELLS.y as usize];

/// Calls `put` with each tile that is not bare, and its place in the lot.
pub fn lay_out(units: u32, dice: &mut Rng, mut put: impl FnMut(IVec2, Tile)) {
    let (tree, root) = grow(dice);
    let branches = |cell: IVec2| tree[cell.y as usize][cell.x as usize];
    for cell in Area::sized(CELLS).places().filter(|&cell| branches(cell).is_none()) {
        if dice.bool() {
            put(cell * 2 + 1, Tile::default().with(Kind::Silo, Way::East));
        }
    }

    let mut good = if dice.bool() { Good::Gear } else { Good::Coil };
    let is_joined_west = branches(root).is_some_and(|ways| ways[Way::West as usize]);
    let mut intake = if is_joined_west { Way::East } else { Way::North };
    let (mut place, mut units_left) = (root * 2, units);
    let mut belts_left = (BELT_LENGTH - BELT_LENGTH / MACHINE_SPACING) as u32;
    for n in 0..BELT_LENGTH {
        let exit = Way::ALL.into_iter().find(|&way| EXITS[way as usize] == place % 2);
        let exit = exit.expect("each tile of a cell is an exit");
        let has_branch = branches(place / 2).is_some_and(|ways| ways[exit as usize]);
        let facing = if has_branch { exit } else { exit.turned(1) };
        let mut tile =
            Tile { kind: Kind::Belt, facing, intake, inlets: intake.bit(), ..Tile::default() };
        if n.is_multiple_of(MACHINE_SPACING) {
            tile.kind = MACHINES[n / MACHINE_SPACING % MACHINES.len()];
            good = tile.kind.product(good).expect("each machine takes what the last one makes");
        } else {
            // These odds spread the units evenly, and leave none over.
            tile.unit = (dice.u32(..belts_left) < units_left).then_some(Unit { good, age: TRAVEL });
            units_left -= u32::from(tile.unit.is_some());
            belts_left -= 1;
        }
        put(place + 1, tile);
        (place, intake) = (place + facing.step(), facing);
    }
}

/// A tree of long, straight branches, and its root.
fn grow(dice: &mut Rng) -> (Tree, IVec2) {
    let root = ivec2(dice.i32(0..CELLS.x), dice.i32(0..CELLS.y));
    let (mut tree, mut cells) = (Tree::default(), vec![root]);
    let mut join = |cell: IVec2, way: Way| {
        tree[cell.y as usize][cell.x as usize].get_or_insert_default()[way as usize] = true;
    };
    while cells.len() < CELLS_IN_TREE {
        let (mut cell, way) = (cells[dice.usize(..cells.len())], Way::ALL[dice.usize(..4)]);
        for _ in 0..dice.usize(3..9).min(CELLS_IN_TREE - cells.len()) {
            let next = cell + way.step();
            if !Area::sized(CELLS).contains(next) || cells.contains(&next) {
                break;
            }
            join(cell, way);
            join(next, way.turned(2));
            cells.push(next);
            cell = next;
        }
    }
    (tree, root)
}
