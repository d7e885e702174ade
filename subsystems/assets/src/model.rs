//! A decoded model: shared geometry, and where it is placed.

use glam::{Mat4, Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use crate::animation::Animation;
use crate::material::{Image, Material};

/// One scene of a glTF file. It holds only what that scene uses.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// Geometry, each mesh once however often it is placed.
    pub meshes: Vec<Mesh>,
    /// The materials that primitives name.
    pub materials: Vec<Material>,
    /// The images that textures name.
    pub images: Vec<Image>,
    /// Every placement of a mesh, at rest.
    pub instances: Vec<Instance>,
    /// What moves.
    pub animation: Animation,
}

/// Geometry that is placed as a whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    /// One for each material. There are none if the mesh held only points and lines.
    pub primitives: Vec<Primitive>,
}

/// At least one triangle, in one material. Every vertex is part of a triangle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Primitive {
    /// Vertex positions in the mesh's own space.
    #[serde(with = "tactus_helpers::plain")]
    pub positions: Vec<Vec3>,
    /// A unit normal for each vertex; flat if the file had none.
    #[serde(with = "tactus_helpers::plain")]
    pub normals: Vec<Vec3>,
    /// Where each vertex samples its material's textures. Empty if there are none.
    #[serde(with = "tactus_helpers::plain")]
    pub uvs: Vec<Vec2>,
    /// Linear RGBA for each vertex, which multiplies the base colour. Empty if the file had none.
    #[serde(with = "tactus_helpers::plain")]
    pub colors: Vec<Vec4>,
    /// Three vertices for each triangle, anticlockwise from the front.
    #[serde(with = "tactus_helpers::plain")]
    pub indices: Vec<u32>,
    /// An index into [`Model::materials`].
    pub material: usize,
}

/// A mesh placed in the scene.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instance {
    /// An index into [`Model::meshes`].
    pub mesh: usize,
    /// From the mesh's space to the world. It may mirror, which reverses the winding.
    pub transform: Mat4,
}

impl Model {
    /// The number of triangles, counting every instance.
    pub fn triangles(&self) -> u64 {
        self.placed().map(|(primitive, _)| primitive.indices.len() as u64 / 3).sum()
    }

    /// The least and greatest corners of the box around every instance, in world space.
    /// It is `None` if there are no triangles.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        self.placed()
            .flat_map(|(primitive, transform)| {
                primitive.positions.iter().map(move |&point| transform.transform_point3(point))
            })
            .map(|point| (point, point))
            .reduce(|(min, max), (point, _)| (min.min(point), max.max(point)))
    }

    fn placed(&self) -> impl Iterator<Item = (&Primitive, &Mat4)> {
        self.instances.iter().flat_map(|Instance { mesh, transform }| {
            self.meshes[*mesh].primitives.iter().map(move |primitive| (primitive, transform))
        })
    }
}
