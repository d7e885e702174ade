//! Models: from plain data to something that is ready to upload.

mod animation;
mod channel;
mod data;
mod error;
mod geometry;
mod id;
mod pixels;
mod rig;
mod shape;
mod solids;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::{Affine3A, Mat4};

pub use animation::{
    Animation, AnimationClip, Attachment, Channel, Interpolation, Joint, Property,
};
pub use data::{
    AlphaMode, Filter, Image, Material, Mesh, MeshInstance, ModelData, Primitive, Texture, Wrap,
};
pub use error::ModelError;
use geometry::Geometry;
pub(crate) use geometry::Vertex;
pub use id::ModelId;
use id::Outline;
pub(crate) use id::Piece;
pub(crate) use pixels::Encoding;
pub use rig::ClipInfo;
pub(crate) use rig::Moment;
use rig::Rig;
pub use shape::Shape;
pub(crate) use shape::normal_transform;

use crate::Aabb;

/// A checked and packed model, ready for [`Renderer::upload`](crate::Renderer::upload).
pub struct Model {
    id: ModelId,
    pub(crate) geometry: Geometry,
    /// The parts of each of the id's pieces.
    pub(crate) parts: Vec<Vec<Part>>,
    pub(crate) materials: Vec<Material>,
    pub(crate) mipmaps: Mipmaps,
}

/// The levels of each image, largest first, for each way in which a material reads it.
pub(crate) type Mipmaps = BTreeMap<(usize, Encoding), Vec<Image>>;

/// One placement of one primitive: one draw call for any number of copies of its model.
pub(crate) struct Part {
    pub(crate) indices: Range<u32>,
    pub(crate) material: usize,
    /// From the primitive's space to its piece's.
    pub(crate) transform: Mat4,
    /// In its piece's space.
    bounds: Aabb,
}

impl Model {
    /// Checks `data`, packs its vertices and makes its mipmaps. For a large model that is slow,
    /// and belongs in a background job.
    pub fn new(data: impl Into<ModelData>) -> Result<Self, ModelError> {
        let ModelData { meshes, instances, materials, images, animation } = data.into();
        let mut geometry = Geometry::default();
        let mut packed_meshes = Vec::new();
        for mesh in meshes {
            let packed = mesh.primitives.into_iter().filter_map(|p| geometry.pack(p).transpose());
            packed_meshes.push(packed.collect::<Result<Vec<_>, _>>()?);
        }

        let mut placements: Vec<_> = instances.into_iter().map(|placed| (None, placed)).collect();
        for Attachment { instance, joint, transform } in animation.attachments {
            ModelError::check_index("instance", instance, placements.len())?;
            ModelError::check_index("joint", joint, animation.joints.len())?;
            placements[instance] =
                (Some(joint), MeshInstance { transform, ..placements[instance].1 });
        }
        let mut parts = BTreeMap::<_, Vec<_>>::new();
        for (joint, MeshInstance { mesh, transform }) in placements {
            ModelError::check_index("mesh", mesh, packed_meshes.len())?;
            if !transform.is_finite() {
                return Err(ModelError::NotFinite);
            }
            for packed in &packed_meshes[mesh] {
                let (indices, material) = (packed.indices.clone(), packed.material);
                ModelError::check_index("material", material, materials.len())?;
                let bounds = packed.bounds.transformed(&Affine3A::from_mat4(transform));
                parts.entry(joint).or_default().push(Part { indices, material, transform, bounds });
            }
        }
        if parts.is_empty() {
            parts.insert(None, Vec::new());
        }

        let rig = Rig::new(animation.joints, animation.clips)?;
        let mipmaps = mipmaps(images, &materials)?;
        let id = ModelId::new(outline(&parts, &materials, rig)?);
        Ok(Self { id, geometry, parts: parts.into_values().collect(), materials, mipmaps })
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

/// Makes a piece of the parts of each joint.
fn outline(
    parts: &BTreeMap<Option<usize>, Vec<Part>>,
    materials: &[Material],
    rig: Rig,
) -> Result<Outline, ModelError> {
    static NEXT_SERIAL: AtomicU32 = AtomicU32::new(0);

    let is_blended = |part: &Part| materials[part.material].alpha_mode == AlphaMode::Blend;
    let piece = |(&joint, parts): (_, &Vec<Part>)| Piece {
        // Only uniqueness matters, which the addition gives under any ordering.
        serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed),
        joint,
        bounds: parts.iter().map(|part| part.bounds).reduce(Aabb::union).unwrap_or_default(),
        has_blended_parts: parts.iter().any(is_blended),
    };
    let pieces: Vec<_> = parts.iter().map(piece).collect();
    let at_rest = |piece: &Piece| match piece.joint {
        Some(joint) => piece.bounds.transformed(&rig.pose(joint, Moment::REST)),
        None => piece.bounds,
    };
    let bounds = pieces.iter().map(at_rest).reduce(Aabb::union).unwrap_or_default();
    let motion_bounds = rig.sweep(pieces.iter().map(|piece| (piece.joint, piece.bounds)));
    if !(motion_bounds.min.is_finite() && motion_bounds.max.is_finite()) {
        return Err(ModelError::NotFinite);
    }
    Ok(Outline { pieces, rig, bounds, motion_bounds })
}

fn mipmaps(images: Vec<Image>, materials: &[Material]) -> Result<Mipmaps, ModelError> {
    let mut encodings = vec![BTreeSet::new(); images.len()];
    for (texture, encoding) in materials.iter().flat_map(Material::textures) {
        let Some(Texture { image, .. }) = texture else { continue };
        ModelError::check_index("image", image, images.len())?;
        if !images[image].is_well_formed() {
            return Err(ModelError::MalformedImage(image));
        }
        encodings[image].insert(encoding);
    }
    let mut mipmaps = Mipmaps::new();
    for (number, (image, encodings)) in images.into_iter().zip(encodings).enumerate() {
        for (image, encoding) in std::iter::repeat_n(image, encodings.len()).zip(encodings) {
            mipmaps.insert((number, encoding), image.into_mipmaps(encoding));
        }
    }
    Ok(mipmaps)
}
