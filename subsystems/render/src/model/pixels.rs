//! Painting images, and shrinking them into mipmaps.

use std::ops::Range;

use glam::Vec4;
use tactus_jobs::checkpoint;

use crate::color::{decode_srgb, encode_srgb};
use crate::{Color, Image};

/// The weight of a fully transparent pixel: its colour counts only among others like it.
const LEAST_WEIGHT: f32 = 1e-4;

/// What the bytes of an image mean.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Encoding {
    /// Colours, with opacity.
    Srgb,
    /// Three unrelated quantities.
    Linear,
}

impl Encoding {
    fn decode(self, [r, g, b, a]: [u8; 4]) -> Color {
        let share = |byte| f32::from(byte) / 255.0;
        match self {
            Self::Srgb => {
                Color::rgb(decode_srgb(r), decode_srgb(g), decode_srgb(b)).alpha(share(a))
            }
            Self::Linear => Color::rgb(share(r), share(g), share(b)),
        }
    }

    fn encode(self, Color { r, g, b, a }: Color) -> [u8; 4] {
        let byte = |share: f32| (share * 255.0).round() as u8;
        match self {
            Self::Srgb => [encode_srgb(r), encode_srgb(g), encode_srgb(b), byte(a)],
            Self::Linear => [r, g, b, a].map(byte),
        }
    }
}

impl Image {
    /// Paints an image by asking for the colour at each `(x, y)`.
    pub fn from_fn(width: u32, height: u32, color_at: impl FnMut(u32, u32) -> Color) -> Self {
        Self::painted(width, height, Encoding::Srgb, color_at)
    }

    fn painted(
        width: u32,
        height: u32,
        encoding: Encoding,
        mut color_at: impl FnMut(u32, u32) -> Color,
    ) -> Self {
        let mut rgba = Vec::with_capacity(width as usize * height as usize * 4);
        for y in 0..height {
            for x in 0..width {
                checkpoint();
                rgba.extend(encoding.encode(color_at(x, y)));
            }
        }
        Self { width, height, rgba }
    }

    pub(super) fn is_well_formed(&self) -> bool {
        let bytes = u128::from(self.width) * u128::from(self.height) * 4;
        bytes > 0 && bytes == self.rgba.len() as u128
    }

    /// This image, then each half of it down to one pixel.
    pub(super) fn into_mipmaps(self, encoding: Encoding) -> Vec<Self> {
        let next =
            |level: &Self| (level.width.max(level.height) > 1).then(|| level.halved(encoding));
        std::iter::successors(Some(self), next).collect()
    }

    /// Averages in linear light and weighs by opacity, so that a texture neither darkens with
    /// distance nor takes on the colour of its holes.
    fn halved(&self, encoding: Encoding) -> Self {
        Self::painted((self.width / 2).max(1), (self.height / 2).max(1), encoding, |x, y| {
            let (mut sum, mut count) = (Vec4::ZERO, 0.0);
            for y in sources(y, self.height) {
                for x in sources(x, self.width) {
                    let color = encoding.decode(self.pixel(x, y));
                    sum += color.alpha(1.0).to_vec4() * color.a.max(LEAST_WEIGHT);
                    count += 1.0;
                }
            }
            Color::from(sum / sum.w).alpha(sum.w / count)
        })
    }

    fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        self.rgba.as_chunks().0[y as usize * self.width as usize + x as usize]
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
        image.into_mipmaps(Encoding::Srgb).pop().unwrap().rgba
    }

    #[test]
    fn sizes_halve_down_to_one_pixel() {
        let levels = Image::from_fn(11, 3, |_, _| Color::WHITE).into_mipmaps(Encoding::Srgb);
        let sizes: Vec<_> = levels.iter().map(|level| (level.width, level.height)).collect();
        assert_eq!(sizes, [(11, 3), (5, 1), (2, 1), (1, 1)]);
        assert!(levels.iter().all(Image::is_well_formed));
    }

    #[test]
    fn linear_bytes_are_averaged_as_they_are_whatever_the_alpha() {
        let image = Image { width: 2, height: 1, rgba: vec![0, 100, 0, 0, 200, 0, 50, 255] };
        assert_eq!(image.into_mipmaps(Encoding::Linear)[1].rgba, [100, 50, 25, 255]);
    }

    #[test]
    fn light_is_averaged_and_holes_give_no_colour() {
        assert_eq!(smallest(&[Color::BLACK, Color::WHITE]), [188, 188, 188, 255]);
        assert_eq!(smallest(&[Color::BLACK, Color::BLACK, Color::WHITE])[0], 156);
        assert_eq!(smallest(&[Color::BLACK.alpha(0.0), Color::WHITE]), [255, 255, 255, 128]);
    }
}
