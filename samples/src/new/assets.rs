//! A new game's model and sound.

use image::{Rgb, RgbImage};
use tactus::Result;
use tactus::prelude::*;
use tactus::render::ModelData;

use crate::export::{self, File};
use crate::synth;

/// The side of the crate's texture, in pixels.
const SIDE: u32 = 64;

pub fn files() -> Result<Vec<File>> {
    // `tiled` gives it texture coordinates, which start at its corner.
    let corner = vec3(0.5, -0.5, 0.5);
    let cube = Shape::cuboid(Vec3::ONE, Color::WHITE).at(corner);
    let mut model = ModelData::from(cube.tiled(Image::from_fn(1, 1, |_, _| Color::WHITE), 1.0));
    let primitives = &mut model.meshes[0].primitives;
    primitives[0].positions.iter_mut().for_each(|it| *it -= corner);

    let mut files = export::gltf("crate", primitives, &RgbImage::from_fn(SIDE, SIDE, planks))?;
    files.push(export::wav("chime.wav", &synth::bell())?);
    Ok(files.into_iter().map(|(name, bytes)| (format!("assets/{name}"), bytes)).collect())
}

/// Boards inside a frame, with a brace across them.
fn planks(x: u32, y: u32) -> Rgb<u8> {
    let from_edge = x.min(y).min(SIDE - 1 - x).min(SIDE - 1 - y);
    let shade = match (from_edge, x.abs_diff(y), y % 12) {
        (0..7, _, _) | (8.., 0..5, _) => 1.0,
        (7, _, _) | (_, 5, _) | (_, _, 2) => 0.45,
        _ => 0.8,
    };
    let grain = 1.0 - (y * 7 + x / 9) as f32 % 5.0 * 0.02;
    Rgb([214.0, 160.0, 92.0].map(|wood| (wood * shade * grain) as u8))
}
