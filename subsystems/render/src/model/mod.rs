//! Models: from plain data to something that is ready to upload.

mod animation;
mod channel;
mod data;
mod error;
mod geometry;
mod outline;
mod pixels;
mod rig;
mod shape;
mod solids;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use glam::{Affine3A, Mat4};
use tactus_jobs::checkpoint;

pub use animation::{
    Animation, AnimationClip, Attachment, Channel, Interpolation, Joint, Property,
};
pub use data::{
    AlphaMode, Filter, Image, Material, Mesh, MeshInstance, ModelData, Primitive, Texture, Wrap,
};
pub use error::ModelError;
use geometry::Geometry;
pub(crate) use geometry::Vertex;
pub(crate) use outline::Outline;
pub(crate) use pixels::Encoding;
pub use rig::ClipInfo;
pub(crate) use rig::Moment;
use rig::Rig;
pub use shape::Shape;
pub(crate) use shape::normal_transform;

use crate::Aabb;
use crate::draw::PartData;

/// A checked and packed model, ready for [`ModelSlot::fill`](crate::ModelSlot::fill).
pub struct Model {
    pub(crate) outline: Outline,
    pub(crate) geometry: Geometry,
    pub(crate) parts: Vec<Part>,
    /// One for each part.
    pub(crate) values: Vec<PartData>,
    /// The parts of each of the outline's pieces.
    pub(crate) pieces: Vec<Range<usize>>,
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
    pub(crate) is_mirrored: bool,
    /// In its piece's space.
    bounds: Aabb,
}

impl Model {
    /// Checks `data`, packs its vertices and makes its mipmaps. For a large model that is slow,
    /// and belongs in a background job.
    pub fn new(data: impl Into<ModelData>) -> Result<Self, ModelError> {
        let ModelData { meshes, instances, materials, images, animation } = data.into();
        let mut geometry = Geometry::with_room_for(&meshes);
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
                checkpoint();
                let (indices, material) = (packed.indices.clone(), packed.material);
                ModelError::check_index("material", material, materials.len())?;
                let bounds = packed.bounds.transformed(&Affine3A::from_mat4(transform));
                let is_mirrored = transform.determinant() < 0.0;
                parts.entry(joint).or_default().push(Part {
                    indices,
                    material,
                    transform,
                    is_mirrored,
                    bounds,
                });
            }
        }
        if parts.is_empty() {
            parts.insert(None, Vec::new());
        }

        let rig = Rig::new(animation.joints, animation.clips)?;
        let mipmaps = mipmaps(images, &materials)?;
        let outline = Outline::new(&parts, &materials, rig)?;
        let mut end = 0;
        let range = |parts: &Vec<Part>| {
            end += parts.len();
            end - parts.len()..end
        };
        let pieces = parts.values().map(range).collect();
        let parts: Vec<_> = parts.into_values().flatten().collect();
        let values = parts.iter().inspect(|_| checkpoint());
        let values = values.map(|part| PartData::new(part, &materials[part.material])).collect();
        Ok(Self { outline, geometry, parts, values, pieces, materials, mipmaps })
    }

    /// A box around the whole model at rest, in its own space.
    pub fn bounds(&self) -> Aabb {
        self.outline.bounds
    }

    /// The memory that it holds once it is in a slot, on the CPU and the GPU together. The CPU
    /// keeps its copy, in case the device is lost.
    pub fn bytes(&self) -> usize {
        let pixels: usize = self.mipmaps.values().flatten().map(|level| level.rgba.len()).sum();
        let on_both = pixels
            + size_of_val(&self.geometry.vertices[..])
            + size_of_val(&self.geometry.indices[..])
            + size_of_val(&self.values[..]);
        let on_cpu = size_of::<Self>()
            + size_of_val(&self.parts[..])
            + size_of_val(&self.materials[..])
            + self.outline.rig.bytes();
        2 * on_both + on_cpu
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model").field("bytes", &self.bytes()).finish_non_exhaustive()
    }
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
