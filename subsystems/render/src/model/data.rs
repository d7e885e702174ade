//! A model as plain data, in glTF's terms.

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::Encoding;
use crate::{Animation, Color};

/// What a loader or a [`Shape`](crate::Shape) fills in for [`Model::new`](crate::Model::new).
#[derive(Clone, Debug, Default)]
pub struct ModelData {
    /// The geometry. A mesh is drawn only through `instances`.
    pub meshes: Vec<Mesh>,
    /// Where the meshes are placed.
    pub instances: Vec<MeshInstance>,
    /// What primitives refer to.
    pub materials: Vec<Material>,
    /// What textures refer to.
    pub images: Vec<Image>,
    /// What moves; by default, nothing.
    pub animation: Animation,
}

/// Primitives that are placed together.
#[derive(Clone, Debug, Default)]
pub struct Mesh {
    /// One per material.
    pub primitives: Vec<Primitive>,
}

/// One placement of a mesh within its model.
#[derive(Clone, Copy, Debug)]
pub struct MeshInstance {
    /// An index into [`ModelData::meshes`].
    pub mesh: usize,
    /// From the mesh's space to the model's. It may mirror, or scale unevenly.
    pub transform: Mat4,
}

/// Triangles that share a material. Each attribute has one value per position.
#[derive(Clone, Debug, Default)]
pub struct Primitive {
    /// The vertices.
    pub positions: Vec<Vec3>,
    /// The way that the surface faces.
    pub normals: Vec<Vec3>,
    /// Texture coordinates, with (0, 0) at an image's top left. May be empty.
    pub uvs: Vec<Vec2>,
    /// Linear RGBA that multiplies the material's colour. May be empty.
    pub colors: Vec<Vec4>,
    /// Three per triangle, anticlockwise from the front.
    pub indices: Vec<u32>,
    /// An index into [`ModelData::materials`].
    pub material: usize,
}

/// How a surface meets light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// The colour and opacity.
    pub base_color: Color,
    /// Multiplies `base_color`.
    pub texture: Option<Texture>,
    /// 0 for paint or stone, 1 for bare metal.
    pub metallic: f32,
    /// 0 for polished, 1 for matt.
    pub roughness: f32,
    /// Its blue multiplies `metallic` and its green `roughness`. Its bytes are linear, not sRGB.
    pub metallic_roughness_texture: Option<Texture>,
    /// Light that the surface gives off.
    pub emissive: Color,
    /// Multiplies `emissive`.
    pub emissive_texture: Option<Texture>,
    /// What opacity means.
    pub alpha_mode: AlphaMode,
    /// Whether the backs of triangles are drawn too.
    pub double_sided: bool,
}

impl Default for Material {
    /// White paint.
    fn default() -> Self {
        Self {
            base_color: Color::WHITE,
            texture: None,
            metallic: 0.0,
            roughness: 0.7,
            metallic_roughness_texture: None,
            emissive: Color::BLACK,
            emissive_texture: None,
            alpha_mode: AlphaMode::Opaque,
            double_sided: false,
        }
    }
}

impl Material {
    /// Its textures in the order of their bindings, and how each is read.
    pub(crate) fn textures(&self) -> [(Option<Texture>, Encoding); 3] {
        [
            (self.texture, Encoding::Srgb),
            (self.metallic_roughness_texture, Encoding::Linear),
            (self.emissive_texture, Encoding::Srgb),
        ]
    }
}

/// What a material's opacity means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// Where it is below this cutoff, there is a hole in the surface and in its shadow.
    Mask(f32),
    /// What is behind shows through. The surface casts no shadow.
    Blend,
}

/// An image, and how it is sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Texture {
    /// An index into [`ModelData::images`].
    pub image: usize,
    /// What lies beyond the edges, across and down.
    pub wrap: [Wrap; 2],
    /// How it looks when magnified.
    pub filter: Filter,
}

/// What lies beyond the edge of a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// The image again, flipped each time.
    Mirror,
    /// The edge's colour.
    Clamp,
}

/// How a magnified texture looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// Smooth.
    #[default]
    Linear,
    /// Square pixels.
    Nearest,
}

/// A picture for a texture.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// sRGB pixels with straight alpha, four bytes each, row by row from the top.
    pub rgba: Vec<u8>,
}
