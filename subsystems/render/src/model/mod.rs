//! Models: from plain data to something that is ready to upload.

mod data;
mod error;
mod geometry;
mod pixels;
mod shape;
mod solids;

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::{Affine3A, Mat4};

pub use data::{
    AlphaMode, Filter, Image, Material, Mesh, MeshInstance, ModelData, Primitive, Texture, Wrap,
};
pub use error::ModelError;
use geometry::Geometry;
pub(crate) use geometry::Vertex;
pub use shape::Shape;
pub(crate) use shape::normal_transform;

use crate::Aabb;

/// Names a model in a [`Scene`](crate::Scene). It carries all that culling needs, so it can be
/// used before the model is uploaded, or with no GPU at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ModelId {
    pub(crate) serial: u32,
    pub(crate) has_blended_parts: bool,
    bounds: Aabb,
}

impl ModelId {
    /// A box around the whole model, in its own space.
    pub fn bounds(&self) -> Aabb {
        self.bounds
    }
}

/// A checked and packed model, ready for [`Renderer::upload`](crate::Renderer::upload).
pub struct Model {
    id: ModelId,
    pub(crate) geometry: Geometry,
    pub(crate) parts: Vec<Part>,
    pub(crate) materials: Vec<Material>,
    /// The levels of each image, largest first; none for an image that no material uses.
    pub(crate) mipmaps: Vec<Vec<Image>>,
}

/// One placement of one primitive: one draw call for any number of copies of its model.
pub(crate) struct Part {
    pub(crate) indices: Range<u32>,
    pub(crate) material: usize,
    pub(crate) transform: Mat4,
}

impl Model {
    /// Checks `data`, packs its vertices and makes its mipmaps. For a large model that is slow,
    /// and belongs in a background job.
    pub fn new(data: impl Into<ModelData>) -> Result<Self, ModelError> {
        static NEXT_SERIAL: AtomicU32 = AtomicU32::new(0);

        let ModelData { meshes, instances, materials, images } = data.into();
        let mut geometry = Geometry::default();
        let mut packed_meshes = Vec::new();
        for mesh in meshes {
            let packed = mesh.primitives.into_iter().filter_map(|p| geometry.pack(p).transpose());
            packed_meshes.push(packed.collect::<Result<Vec<_>, _>>()?);
        }

        let (mut parts, mut bounds) = (Vec::new(), None);
        for MeshInstance { mesh, transform } in instances {
            ModelError::check_index("mesh", mesh, packed_meshes.len())?;
            if !transform.is_finite() {
                return Err(ModelError::NotFinite);
            }
            for packed in &packed_meshes[mesh] {
                let (indices, material) = (packed.indices.clone(), packed.material);
                ModelError::check_index("material", material, materials.len())?;
                let placed = packed.bounds.transformed(&Affine3A::from_mat4(transform));
                bounds = Some(placed.union(bounds.unwrap_or(placed)));
                parts.push(Part { indices, material, transform });
            }
        }

        let is_blended = |part: &Part| materials[part.material].alpha_mode == AlphaMode::Blend;
        let id = ModelId {
            // Only uniqueness matters, which the addition gives under any ordering.
            serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed),
            has_blended_parts: parts.iter().any(is_blended),
            bounds: bounds.unwrap_or_default(),
        };
        Ok(Self { id, geometry, parts, mipmaps: mipmaps(images, &materials)?, materials })
    }

    /// What scenes call this model.
    pub fn id(&self) -> ModelId {
        self.id
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model").field("id", &self.id).finish_non_exhaustive()
    }
}

fn mipmaps(images: Vec<Image>, materials: &[Material]) -> Result<Vec<Vec<Image>>, ModelError> {
    let mut used = vec![false; images.len()];
    for Texture { image, .. } in materials.iter().filter_map(|material| material.texture) {
        ModelError::check_index("image", image, images.len())?;
        if !images[image].is_well_formed() {
            return Err(ModelError::MalformedImage(image));
        }
        used[image] = true;
    }
    let levels = |(image, used): (Image, _)| if used { image.into_mipmaps() } else { Vec::new() };
    Ok(images.into_iter().zip(used).map(levels).collect())
}
