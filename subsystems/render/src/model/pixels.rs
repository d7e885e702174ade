//! Painting images, and shrinking them into mipmaps.

use std::ops::Range;

use glam::Vec4;
use tactus_jobs::checkpoint;

use crate::color::{decode_srgb, encode_srgb};
use crate::{Color, Image};

/// The weight of a fully transparent pixel: its colour counts only among others like it.
const LEAST_WEIGHT: f32 = 1e-4;

/// How many pixels are made between checkpoints.
const RUN: usize = 1024;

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

    /// The mean of four pixels, in the usual case where none weighs more than another.
    #[inline]
    fn even_mean(self, four: [[u8; 4]; 4]) -> Option<[u8; 4]> {
        let [a, b, c, d] = four;
        let plain = |i: usize| {
            let sum = u16::from(a[i]) + u16::from(b[i]) + u16::from(c[i]) + u16::from(d[i]);
            ((sum + 2) / 4) as u8
        };
        let light = |i: usize| {
            let sum = decode_srgb(a[i]) + decode_srgb(b[i]) + decode_srgb(c[i]) + decode_srgb(d[i]);
            encode_srgb(sum / 4.0)
        };
        match self {
            Self::Srgb if a[3] != b[3] || a[3] != c[3] || a[3] != d[3] => None,
            Self::Srgb => Some([light(0), light(1), light(2), a[3]]),
            Self::Linear => Some([plain(0), plain(1), plain(2), u8::MAX]),
        }
    }

    fn encode(self, Color { r, g, b, a }: Color) -> [u8; 4] {
        let byte = |share: f32| (share * 255.0 + 0.5) as u8;
        match self {
            Self::Srgb => [encode_srgb(r), encode_srgb(g), encode_srgb(b), byte(a)],
            Self::Linear => [r, g, b, a].map(byte),
        }
    }
}

impl Image {
    /// Paints an image by asking for the colour at each `(x, y)`.
    pub fn from_fn(width: u32, height: u32, mut color_at: impl FnMut(u32, u32) -> Color) -> Self {
        Self::painted(width, height, |x, y| Encoding::Srgb.encode(color_at(x, y)))
    }

    #[inline]
    fn painted(width: u32, height: u32, mut pixel_at: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let mut pixels = Vec::with_capacity(width as usize * height as usize);
        for y in 0..height {
            for start in (0..width).step_by(RUN) {
                checkpoint();
                let end = width.min(start.saturating_add(RUN as u32));
                pixels.extend((start..end).map(|x| pixel_at(x, y)));
            }
        }
        Self { width, height, rgba: pixels.into_flattened() }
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

    fn halved(&self, encoding: Encoding) -> Self {
        Self::painted((self.width / 2).max(1), (self.height / 2).max(1), |x, y| {
            let (across, down) = (sources(x, self.width), sources(y, self.height));
            if across.len() == 2 && down.len() == 2 {
                let (x, y) = (across.start, down.start);
                let four = [
                    self.pixel(x, y),
                    self.pixel(x + 1, y),
                    self.pixel(x, y + 1),
                    self.pixel(x + 1, y + 1),
                ];
                if let Some(mean) = encoding.even_mean(four) {
                    return mean;
                }
            }
            self.weighted_mean(encoding, across, down)
        })
    }

    /// Averages in linear light and weighs by opacity, so that a texture neither darkens with
    /// distance nor takes on the colour of its holes.
    fn weighted_mean(&self, encoding: Encoding, across: Range<u32>, down: Range<u32>) -> [u8; 4] {
        let (mut sum, mut count) = (Vec4::ZERO, 0.0);
        for y in down {
            for x in across.clone() {
                let color = encoding.decode(self.pixel(x, y));
                sum += color.alpha(1.0).to_vec4() * color.a.max(LEAST_WEIGHT);
                count += 1.0;
            }
        }
        encoding.encode(Color::from(sum / sum.w).alpha(sum.w / count))
    }

    #[inline]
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
    fn the_short_cut_agrees_with_the_weighted_mean() {
        for seed in 0..20_000_u32 {
            let byte = |i: u32| ((seed * 16 + i).wrapping_mul(0x9e37_79b9) >> 24) as u8;
            let rgba = (0..16).map(|i| byte(if i % 4 == 3 { 3 } else { i })).collect();
            let image = Image { width: 2, height: 2, rgba };
            for encoding in [Encoding::Srgb, Encoding::Linear] {
                let (short, long) =
                    (image.halved(encoding), image.weighted_mean(encoding, 0..2, 0..2));
                assert!(short.rgba.iter().zip(long).all(|(a, b)| a.abs_diff(b) <= 1), "{image:?}");
            }
        }
    }

    #[test]
    fn light_is_averaged_and_holes_give_no_colour() {
        assert_eq!(smallest(&[Color::BLACK, Color::WHITE]), [188, 188, 188, 255]);
        assert_eq!(smallest(&[Color::BLACK, Color::BLACK, Color::WHITE])[0], 156);
        assert_eq!(smallest(&[Color::BLACK.alpha(0.0), Color::WHITE]), [255, 255, 255, 128]);
    }
}
