//! Lanes of systems: those in one lane run in order, and different lanes are independent.
//!
//! Systems conflict by the types of their resources, so each lane needs a type. They are slow to
//! compile: in a crate of their own that happens once, beside the other dependencies.

use tactus_frame::{Res, ResMut, Systems, World};

/// A resource that every system reads: how much work it does.
pub struct Steps(pub u32);

/// What a system does, given the [`Steps`].
pub type Body = Box<dyn Fn(u32) + Send + Sync>;

/// Adds a system to the end of `lane`, which must be below 2,000.
pub fn add(world: &mut World, systems: &mut Systems, lane: usize, body: Body) {
    ADDERS.as_flattened()[lane](world, systems, body);
}

struct Lane<const ROW: u8, const COLUMN: u8>;

type Adder = fn(&mut World, &mut Systems, Body);

fn add_to<const ROW: u8, const COLUMN: u8>(world: &mut World, systems: &mut Systems, body: Body) {
    world.insert(Lane::<ROW, COLUMN>);
    systems.add("link", move |_: ResMut<Lane<ROW, COLUMN>>, steps: Res<Steps>| body(steps.0));
}

/// An [`Adder`] for each pair of a row and a column.
macro_rules! adders {
    ([$($row:literal)*] $columns:tt) => { [$(adders!($row $columns)),*] };
    ($row:literal [$($column:literal)*]) => { [$(add_to::<$row, $column>),*] };
}

static ADDERS: [[Adder; 50]; 40] = adders!(
    [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19
     20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39]
    [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24
     25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49]
);
