//! Linear colours, and sRGB's encoding of them.

use std::ops::Mul;

use glam::{Vec3, Vec4};

/// Linear light with straight alpha. Channels may exceed 1, for lights and fire.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity, from 0 to 1.
    pub a: f32,
}

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);

    /// An opaque colour from linear channels.
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b, a: 1.0 }
    }

    /// An opaque colour from sRGB's `0xRRGGBB`, as a colour picker shows it.
    pub const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self::rgb(decode_srgb(r), decode_srgb(g), decode_srgb(b))
    }

    /// This colour with opacity `a`.
    pub const fn alpha(self, a: f32) -> Self {
        Self { a, ..self }
    }

    /// This colour at `t` = 0, and `other` at 1.
    pub fn lerp(self, other: Self, t: f32) -> Self {
        self.to_vec4().lerp(other.to_vec4(), t).into()
    }

    #[inline]
    pub(crate) fn to_vec3(self) -> Vec3 {
        self.to_vec4().truncate()
    }

    #[inline]
    pub(crate) fn to_vec4(self) -> Vec4 {
        Vec4::new(self.r, self.g, self.b, self.a)
    }
}

/// Scales the brightness, and leaves the opacity.
impl Mul<f32> for Color {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self::rgb(self.r * factor, self.g * factor, self.b * factor).alpha(self.a)
    }
}

impl From<Vec4> for Color {
    fn from(rgba: Vec4) -> Self {
        Self::from(rgba.truncate()).alpha(rgba.w)
    }
}

impl From<Vec3> for Color {
    fn from(rgb: Vec3) -> Self {
        Self::rgb(rgb.x, rgb.y, rgb.z)
    }
}

#[inline]
pub(crate) const fn decode_srgb(byte: u8) -> f32 {
    LINEAR[byte as usize]
}

#[inline]
pub(crate) fn encode_srgb(linear: f32) -> u8 {
    ENCODED[((linear * STEPS as f32 + 0.5) as usize).min(STEPS)]
}

/// Five of these equal steps of linear light fit between the two darkest bytes.
const STEPS: usize = 1 << 14;

/// The sRGB byte that is nearest to each step.
static ENCODED: [u8; STEPS + 1] = {
    let mut table = [0; STEPS + 1];
    let (mut step, mut byte) = (0, 0);
    while step <= STEPS {
        if byte < 255 && step as f32 / STEPS as f32 > LINEAR[byte].midpoint(LINEAR[byte + 1]) {
            byte += 1;
        }
        table[step] = byte as u8;
        step += 1;
    }
    table
};

/// The linear value of each sRGB byte.
static LINEAR: [f32; 256] = {
    let mut table = [0.0; 256];
    let mut byte = 0;
    while byte < 256 {
        let encoded = byte as f64 / 255.0;
        let base = (encoded + 0.055) / 1.055;
        let square = base * base;
        // `powf` is not const, but a power of 2.4 is a square times its fifth root.
        let linear = if encoded <= 0.04045 { encoded / 12.92 } else { square * fifth_root(square) };
        table[byte] = linear as f32;
        byte += 1;
    }
    table
};

/// Newton's method, for `x` in about 0.003 to 1.
const fn fifth_root(x: f64) -> f64 {
    let (mut root, mut steps) = (1.0, 0);
    while steps < 16 {
        root = (4.0 * root + x / (root * root * root * root)) / 5.0;
        steps += 1;
    }
    root
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn srgb_matches_its_definition_and_round_trips() {
        for byte in 11..=255 {
            let expected = ((f32::from(byte) / 255.0 + 0.055) / 1.055).powf(2.4);
            assert!((decode_srgb(byte) - expected).abs() < 1e-6, "{byte}");
        }
        assert!((0..=255).all(|byte| encode_srgb(decode_srgb(byte)) == byte));
        assert_eq!([-1.0, 0.5, 9.0].map(encode_srgb), [0, 188, 255]);
    }
}
