//! The shapes of goods and buildings. Each stands on the origin and faces +X.
//!
//! Thousands are in view, so they have few triangles.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use tactus::prelude::*;

use super::tile::{Good, Kind};
use crate::solids::{block, flat, turned};

pub const BELT_HEIGHT: f32 = 0.12;
const STEEL: Color = Color::hex(0x8d97a5);
const DARK: Color = Color::hex(0x262a31);
const CREAM: Color = Color::hex(0xf2ead8);
pub const EMBER: Color = Color::hex(0xff7a1c);

pub fn good_color(good: Good) -> Color {
    let colors = [0x6482c0, 0xc8602c, 0xc4d8f0, 0xf0904c, 0xeef4ff, 0xffb428, 0x28d8a8];
    Color::hex(colors[good as usize])
}

pub fn kind_color(kind: Kind) -> Color {
    match kind {
        Kind::Miner => Color::hex(0xf0b820),
        Kind::Smelter => Color::hex(0xc8402c),
        Kind::Press => Color::hex(0x2c78d8),
        Kind::Assembler => Color::hex(0x9450d8),
        Kind::Dock => Color::hex(0x2c9c78),
        _ => STEEL,
    }
}

fn spun<const N: usize>(sides: u32, color: Color, profile: [(f32, f32); N]) -> Shape {
    Shape::lathe(sides, &profile.map(|(radius, y)| (radius, y, color)))
}

fn arrow(size: f32, x: f32, y: f32, color: Color) -> Shape {
    turned(spun(3, color, [(size, y), (0.0, y)]), FRAC_PI_2).at(Vec3::X * x)
}

pub fn good(good: Good) -> Shape {
    let color = good_color(good);
    match good {
        Good::IronOre | Good::CopperOre => spun(5, color, [(0.2, 0.0), (0.27, 0.14), (0.0, 0.34)]),
        Good::Iron | Good::Copper => {
            turned(spun(4, color, [(0.3, 0.0), (0.23, 0.15), (0.0, 0.15)]), FRAC_PI_4)
                .transformed(Mat4::from_scale(vec3(1.25, 1.0, 0.8)))
        }
        Good::Gear => {
            let teeth = spun(4, color, [(0.31, 0.0), (0.31, 0.12), (0.0, 0.12)]);
            let hole = spun(6, DARK, [(0.1, 0.13), (0.0, 0.13)]);
            turned(teeth.clone(), FRAC_PI_4).with(teeth).with(hole)
        }
        Good::Coil => spun(7, color, [(0.25, 0.0), (0.25, 0.2), (0.12, 0.2)]).with(spun(
            7,
            DARK,
            [(0.12, 0.2), (0.0, 0.2)],
        )),
        Good::Motor => spun(8, color, [(0.0, -0.24), (0.2, -0.24), (0.2, 0.14), (0.0, 0.14)])
            .with(spun(5, CREAM, [(0.07, 0.14), (0.07, 0.3), (0.0, 0.3)]))
            .transformed(Mat4::from_rotation_z(-FRAC_PI_2))
            .at(Vec3::Y * 0.2),
    }
}

/// Lumps of `ore` in the ground.
pub fn deposit(ore: Good) -> Shape {
    let lumps =
        [(-0.22, -0.2, 0.8), (0.25, -0.05, 0.55), (-0.05, 0.27, 0.65)].map(|(x, z, size)| {
            turned(good(ore), x * 9.0)
                .transformed(Mat4::from_scale(vec3(size, size * 0.6, size)))
                .at(vec3(x, -0.03, z))
        });
    let soil = good_color(ore).lerp(Color::hex(0x40382c), 0.8);
    flat([-0.5, -0.5], [0.5, 0.5], 0.01, soil).with(lumps.into_iter().collect())
}

/// A belt that is also open to its right, back and left, as bits 0, 1 and 2 of `inlets` say.
pub fn belt(inlets: usize) -> Shape {
    let strip = |from: f32, rail: f32| {
        let frame = block([from - rail, 0.0, -0.4], [0.5, BELT_HEIGHT - 0.02, 0.4], STEEL);
        frame.with(flat([from, -0.32], [0.5, 0.32], BELT_HEIGHT, DARK))
    };
    let main = if inlets & 2 != 0 { strip(-0.5, 0.0) } else { strip(-0.32, 0.08) };
    let sides = [(1, -FRAC_PI_2), (4, FRAC_PI_2)].into_iter().filter(|side| inlets & side.0 != 0);
    main.with(sides.map(|(_, angle)| turned(strip(0.32, 0.0), angle)).collect()).with(arrow(
        0.14,
        0.0,
        BELT_HEIGHT + 0.01,
        Color::hex(0x6c7480),
    ))
}

pub fn building(kind: Kind) -> Shape {
    let color = kind_color(kind);
    let housing = |height: f32| {
        let doors = block([-0.5, 0.0, -0.33], [0.5, 0.44, 0.33], DARK);
        block([-0.47, 0.0, -0.47], [0.47, height, 0.47], color)
            .with(turned(doors.clone(), FRAC_PI_2))
            .with(doors)
            .with(arrow(0.14, 0.32, height + 0.01, CREAM))
    };
    match kind {
        Kind::Bare => Shape::default(),
        Kind::Belt => belt(2),
        Kind::Tree => spun(5, Color::hex(0x5c4028), [(0.08, 0.0), (0.08, 0.3)])
            .with(spun(6, Color::hex(0x2c6c3c), [(0.42, 0.25), (0.0, 1.0)]))
            .with(spun(6, Color::hex(0x3c8444), [(0.3, 0.65), (0.0, 1.3)])),
        Kind::Silo => spun(10, CREAM * 0.8, [(0.8, 0.0), (0.8, 0.7)])
            .with(spun(10, Color::hex(0xc8603c), [(0.8, 0.7), (0.8, 0.9)]))
            .with(spun(10, STEEL * 1.5, [(0.8, 0.9), (0.5, 1.2), (0.0, 1.3)]))
            .at(vec3(0.5, 0.0, 0.5)),
        Kind::Miner => housing(0.5).with(spun(4, DARK, [(0.26, 0.5), (0.06, 1.05)])),
        Kind::Smelter => {
            let fire = spun(6, EMBER, [(0.14, 1.15), (0.0, 1.15)]).glow(EMBER * 2.5);
            let stack = spun(6, DARK * 2.0, [(0.28, 0.6), (0.19, 1.15), (0.14, 1.15)]).with(fire);
            housing(0.6).with(stack.at(Vec3::NEG_X * 0.12))
        }
        Kind::Press => housing(0.5).with(block([-0.18, 0.5, -0.08], [-0.02, 1.1, 0.08], DARK)),
        Kind::Assembler => {
            housing(0.62).with(spun(8, DARK, [(0.2, 0.62), (0.16, 0.8), (0.0, 0.8)]))
        }
        Kind::Dock => housing(0.55).with(block([-0.4, 0.55, -0.3], [0.1, 0.85, 0.3], CREAM * 0.6)),
        Kind::Depot => {
            let doors = block([-1.0, 0.0, -0.84], [1.0, 0.5, 0.84], DARK);
            let roof = spun(4, Color::hex(0xb84c2c), [(1.5, 0.85), (0.85, 1.35)]).with(spun(
                4,
                DARK * 2.0,
                [(0.85, 1.35), (0.0, 1.35)],
            ));
            block([-0.96, 0.0, -0.96], [0.96, 0.85, 0.96], CREAM)
                .with(turned(doors.clone(), FRAC_PI_2))
                .with(doors)
                .with(turned(roof, FRAC_PI_4))
        }
    }
}

/// The part of a press that goes up and down.
pub fn ram() -> Shape {
    block([-0.36, 0.0, -0.3], [0.16, 0.2, 0.3], CREAM)
}

/// The part of a miner or an assembler that turns.
pub fn rotor() -> Shape {
    let arm = block([-0.34, 0.0, -0.06], [0.34, 0.08, 0.06], CREAM);
    turned(arm.clone(), FRAC_PI_2).with(arm)
}
