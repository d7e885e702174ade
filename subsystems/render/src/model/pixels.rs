//! Painting images, and shrinking them into mipmaps.

use std::ops::Range;

use glam::Vec4;
use tactus_jobs::checkpoint;

use crate::color::{decode_srgb, encode_srgb};
use crate::{Color, Image};

/// The weight of a fully transparent pixel: its colour counts only among others like it.
const LEAST_WEIGHT: f32 = 1e-4;

impl Image {
    /// Paints an image by asking for the colour at each `(x, y)`.
    pub fn from_fn(width: u32, height: u32, mut color_at: impl FnMut(u32, u32) -> Color) -> Self {
        let mut rgba = Vec::with_capacity(width as usize * height as usize * 4);
        for y in 0..height {
            for x in 0..width {
                checkpoint();
                let Color { r, g, b, a } = color_at(x, y);
                rgba.extend([r, g, b].map(encode_srgb));
                rgba.push((a * 255.0).round() as u8);
            }
        }
        Self { width, height, rgba }
    }

    pub(super) fn is_well_formed(&self) -> bool {
        let bytes = u128::from(self.width) * u128::from(self.height) * 4;
        bytes > 0 && bytes == self.rgba.len() as u128
    }

    /// This image, then each half of it down to one pixel.
    pub(super) fn into_mipmaps(self) -> Vec<Self> {
        let next = |level: &Self| (level.width.max(level.height) > 1).then(|| level.halved());
        std::iter::successors(Some(self), next).collect()
    }

    /// Averages in linear light and weighs by opacity, so that a texture neither darkens with
    /// distance nor takes on the colour of its holes.
    fn halved(&self) -> Self {
        Self::from_fn((self.width / 2).max(1), (self.height / 2).max(1), |x, y| {
            let (mut sum, mut count) = (Vec4::ZERO, 0.0);
            for y in sources(y, self.height) {
                for x in sources(x, self.width) {
                    let color = self.pixel(x, y);
                    sum += color.alpha(1.0).to_vec4() * color.a.max(LEAST_WEIGHT);
                    count += 1.0;
                }
            }
            Color::from(sum / sum.w).alpha(sum.w / count)
        })
    }

    fn pixel(&self, x: u32, y: u32) -> Color {
        let [r, g, b, a] = self.rgba.as_chunks().0[y as usize * self.width as usize + x as usize];
        Color::rgb(decode_srgb(r), decode_srgb(g), decode_srgb(b)).alpha(f32::from(a) / 255.0)
    }
}

/// The rows or columns, of `length`, that merge into number `half`. The last takes an odd one out.
fn sources(half: u32, length: u32) -> Range<u32> {
    let start = half * 2;
    start..if length - start <= 3 { length } else { start + 2 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn smallest(colors: &[Color]) -> Vec<u8> {
        let image = Image::from_fn(colors.len() as u32, 1, |x, _| colors[x as usize]);
        image.into_mipmaps().pop().unwrap().rgba
    }

    #[test]
    fn sizes_halve_down_to_one_pixel() {
        let levels = Image::from_fn(11, 3, |_, _| Color::WHITE).into_mipmaps();
        let sizes: Vec<_> = levels.iter().map(|level| (level.width, level.height)).collect();
        assert_eq!(sizes, [(11, 3), (5, 1), (2, 1), (1, 1)]);
        assert!(levels.iter().all(Image::is_well_formed));
    }

    #[test]
    fn light_is_averaged_and_holes_give_no_colour() {
        assert_eq!(smallest(&[Color::BLACK, Color::WHITE]), [188, 188, 188, 255]);
        assert_eq!(smallest(&[Color::BLACK, Color::BLACK, Color::WHITE])[0], 156);
        assert_eq!(smallest(&[Color::BLACK.alpha(0.0), Color::WHITE]), [255, 255, 255, 128]);
    }
}
