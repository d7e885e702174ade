//! Makes up a block: its streets, and four buildings or a park.

use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use image::RgbImage;
use tactus::prelude::*;
use tactus::render::{ModelData, Primitive};

use super::facades::{self, MOST_FLOORS};
use crate::city::art::{ASPHALT, PAVING};
use crate::city::map::{self, BLOCKS, KERB, LOTS, PITCH};
use crate::dice::Dice;
use crate::solids::{CORNERS, block, flat, ground, turned};

const FLOOR_HEIGHT: f32 = 3.4;

/// The streets and the pavement, which are the same in every block.
pub fn streets() -> Shape {
    let sides = (0..4).map(|side| turned(street(), side as f32 * FRAC_PI_2));
    flat([-PITCH / 2.0; 2], [PITCH / 2.0; 2], 0.0, ASPHALT)
        .with(block([-KERB, -0.1, -KERB], [KERB, 0.1, KERB], PAVING))
        .with(sides.collect())
}

pub struct Block {
    /// Each has either colours or texture coordinates.
    pub primitives: Vec<Primitive>,
    pub texture: RgbImage,
}

pub fn build(place: IVec2, streets: &Shape) -> Block {
    let mut dice = Rng::with_seed((place.y * BLOCKS + place.x) as u64);
    let mut shape = streets.clone();
    let mut walls = Primitive::default();
    // The middle of the city is the tallest.
    let remoteness = (place.as_vec2() / BLOCKS as f32 - 0.5).length();
    let tallest = (MOST_FLOORS as f32 * (1.0 - remoteness)) as u32;
    for (number, quarter) in CORNERS.into_iter().enumerate() {
        let (middle, floors) = (quarter * (LOTS / 2.0 + 0.5), dice.u32(3..=tallest));
        shape = shape.with(match map::is_park(place) {
            true => garden(quarter, &mut dice),
            false => building(&mut walls, number, middle, floors, &mut dice),
        });
    }
    let mut primitives = ModelData::from(shape).meshes.swap_remove(0).primitives;
    primitives.extend(Some(walls).filter(|walls| !walls.indices.is_empty()));
    Block { primitives, texture: facades::paint(&mut dice) }
}

/// One side's markings and lamps.
fn street() -> Shape {
    let (edge, paint, iron) = (PITCH / 2.0, Color::hex(0xe8e4d8), Color::hex(0x30363c));
    let dashes = (-3..=3)
        .map(|n| n as f32 * 6.0)
        .map(|x| flat([x - 1.5, edge - 0.12], [x + 1.5, edge], 0.02, paint));
    let stripes = [-1.0, 1.0].into_iter().flat_map(|end: f32| {
        let stripe = move |z: f32| {
            flat([end * (LOTS + 0.4), z], [end * (KERB - 0.4), z + 0.75], 0.02, paint)
        };
        (0..4).map(move |n| stripe(KERB + 0.4 + n as f32 * 1.5))
    });
    let lamp = |x: f32| {
        block([x - 0.08, 0.0, KERB - 0.3], [x + 0.08, 6.0, KERB - 0.14], iron).with(block(
            [x - 0.15, 5.9, KERB - 0.3],
            [x + 0.15, 6.05, KERB + 1.2],
            iron,
        ))
    };
    dashes.chain(stripes).chain([-12.0, 12.0].map(lamp)).collect()
}

/// A lawn, hedged in by trees.
fn garden(quarter: Vec2, dice: &mut Rng) -> Shape {
    let [near, far] = [2.0, LOTS].map(|reach| quarter * reach);
    let lawn = block([near.x, 0.0, near.y], [far.x, 0.7, far.y], Color::hex(0x5c9c48));
    let tree = |_| {
        let (bark, leaves) = (Color::hex(0x60442c), Color::hex(0x3c8838) * dice.between(0.6, 1.4));
        let profile = [
            (0.3, 0.0, bark),
            (0.25, 2.4, bark),
            (0.25, 2.4, leaves),
            (2.3, 3.4, leaves),
            (2.0, 5.4, leaves),
            (0.0, 6.8, leaves),
        ];
        let place = quarter * vec2(dice.between(4.0, LOTS - 2.0), dice.between(4.0, LOTS - 2.0));
        Shape::lathe(7, &profile)
            .transformed(Mat4::from_scale(Vec3::splat(dice.between(0.8, 1.5))))
            .at(ground(place))
    };
    lawn.with((0..6).map(tree).collect())
}

/// Adds its walls to `walls`, and returns its roof.
fn building(
    walls: &mut Primitive,
    number: usize,
    middle: Vec2,
    floors: u32,
    dice: &mut Rng,
) -> Shape {
    let (half, height) = (LOTS / 2.0 - 0.5, floors as f32 * FLOOR_HEIGHT);
    for normal in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
        let first = walls.positions.len() as u32;
        for corner in [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y] {
            let across = Vec3::Y.cross(normal) * (2.0 * corner.x - 1.0);
            walls
                .positions
                .push(ground(middle) + (normal + across) * half + Vec3::Y * corner.y * height);
            walls.normals.push(normal);
            walls.uvs.push(vec2(
                (number as f32 + corner.x) / 4.0,
                1.0 - corner.y * floors as f32 / MOST_FLOORS as f32,
            ));
        }
        walls.indices.extend([0, 1, 2, 0, 2, 3].map(|index| first + index));
    }
    let (eaves, hut) = (half + 0.3, dice.between(2.0, 5.0));
    block([-eaves, height, -eaves], [eaves, height + 0.6, eaves], Color::hex(0xc8c4bc))
        .with(block([-hut, height, -3.0], [hut, height + 3.0, 3.0], Color::hex(0x888c90)))
        .at(ground(middle))
}
