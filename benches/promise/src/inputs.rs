//! The files that background work reads. They are in the working folder of every run.

use std::fs;
use std::path::{Path, PathBuf};

use image::{ImageFormat, Rgb, RgbImage};
use tactus_bench_common::{scramble, terrain};

use crate::Result;

const TEXTURE_SIDE: u32 = 1024;
const TRIANGLES: usize = 20_000;

/// Each model has this many names, since loads of one name would share their work.
const NAMES: usize = 256;

/// A GLB file with a PNG texture.
pub fn large_model(number: usize) -> PathBuf {
    format!("large-{}.glb", number % NAMES).into()
}

/// A GLB file of two triangles.
pub fn small_model(number: usize) -> PathBuf {
    format!("small-{}.glb", number % NAMES).into()
}

pub fn write(folder: &Path) -> Result<()> {
    // Gradients with grain, which compress about as a photograph does.
    let texture = RgbImage::from_fn(TEXTURE_SIDE, TEXTURE_SIDE, |x, y| {
        let grain = (scramble((y * TEXTURE_SIDE + x).into(), 3) >> 60) as u32;
        Rgb([x / 5, y / 5, (x + y) / 10].map(|shade| (shade + grain) as u8))
    });
    let mut png = std::io::Cursor::new(Vec::new());
    texture.write_to(&mut png, ImageFormat::Png)?;
    terrain(&folder.join(large_model(0)), TRIANGLES, Some(png.get_ref()))?;
    terrain(&folder.join(small_model(0)), 2, None)?;
    for name in [large_model, small_model] {
        (1..NAMES).try_for_each(|n| fs::hard_link(folder.join(name(0)), folder.join(name(n))))?;
    }
    Ok(())
}
