//! How a model's surfaces look.

use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

/// A metallic-roughness material. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Material {
    /// RGBA, which multiplies the texture and the vertex colours.
    pub base_color: Vec4,
    /// The base-colour texture.
    pub texture: Option<Texture>,
    /// From 0, a dielectric, to 1, a metal.
    pub metallic: f32,
    /// From 0, a mirror, to 1, matt.
    pub roughness: f32,
    /// Linear data: its blue scales `metallic`, and its green `roughness`.
    pub metallic_roughness_texture: Option<Texture>,
    /// The light that the surface gives off.
    pub emissive: Vec3,
    /// Scales `emissive`.
    pub emissive_texture: Option<Texture>,
    /// What alpha means.
    pub alpha_mode: AlphaMode,
    /// Whether back faces are drawn.
    pub double_sided: bool,
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum AlphaMode {
    /// Nothing: the surface is solid.
    Opaque,
    /// The surface is either solid or absent.
    Mask {
        /// It is absent where alpha is below this.
        cutoff: f32,
    },
    /// How much the surface covers what is behind it.
    Blend,
}

/// An image, and how it is sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Texture {
    /// An index into [`Model::images`](crate::Model::images).
    pub image: usize,
    /// What lies past the left and right edges.
    pub wrap_u: Wrap,
    /// What lies past the top and bottom edges.
    pub wrap_v: Wrap,
    /// How it is magnified.
    pub filter: Filter,
}

/// What a texture shows past its edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// The image again, mirrored each time.
    Mirror,
    /// The pixels of the edge.
    Clamp,
}

/// What a texture shows between the centres of its pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Filter {
    /// The nearest pixel.
    Nearest,
    /// A blend of those around.
    Linear,
}

/// A decoded picture of at least one pixel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// RGBA bytes, top row first, not premultiplied. They are sRGB where they are colours.
    #[serde(with = "tactus_helpers::plain")]
    pub pixels: Vec<u8>,
}
