//! Models on the GPU, and the draw calls for them.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec4};
use tactus_gpu::{Context, GpuError};
use wgpu::util::RenderEncoder;
use wgpu::{BindingResource, BufferUsages};

use super::bindings::bind;
use super::pipelines::{Pass, Pipelines, Variant};
use super::stream::filled_buffer;
use super::textures;
use crate::model::{Encoding, Part, normal_transform};
use crate::prepare::Batch;
use crate::{AlphaMode, Color, Image, Material, Model};

/// `Part` in `model.wgsl`, padded to the offset alignment that every device accepts.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct PartData {
    transform: Mat4,
    normal_transform: Mat4,
    base_color: Vec4,
    emissive: Vec4,
    metallic: f32,
    roughness: f32,
    cutoff: f32,
    padding: [f32; 21],
}

const _: () = assert!(size_of::<PartData>() == 256);

impl PartData {
    fn new(part: &Part, material: &Material) -> Self {
        Self {
            transform: part.transform,
            normal_transform: Mat4::from_mat3(normal_transform(part.transform)),
            base_color: material.base_color.to_vec4(),
            emissive: material.emissive.to_vec4(),
            metallic: material.metallic.clamp(0.0, 1.0),
            roughness: material.roughness.clamp(0.0, 1.0),
            cutoff: if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.0 },
            padding: [0.0; _],
        }
    }
}

/// The pieces of every model that has arrived, by their serial numbers.
#[derive(Clone)]
pub(super) struct Models {
    uploaded: HashMap<u32, Arc<UploadedPiece>>,
    /// Fills the texture bindings that a material does not use.
    blank: wgpu::TextureView,
}

struct UploadedPiece {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    parts: Vec<UploadedPart>,
}

struct UploadedPart {
    indices: Range<u32>,
    binding: wgpu::BindGroup,
    /// Where its values are in the binding's uniform buffer.
    offset: u32,
    /// For the camera, in an instance that is not mirrored.
    variant: Variant,
}

impl UploadedPart {
    fn new(part: &Part, material: &Material, binding: wgpu::BindGroup, offset: u32) -> Self {
        let variant = Variant {
            pass: if material.alpha_mode == AlphaMode::Blend { Pass::Blended } else { Pass::Solid },
            textured: material.texture.is_some(),
            finish_mapped: material.metallic_roughness_texture.is_some(),
            emission_mapped: material.emissive_texture.is_some(),
            masked: matches!(material.alpha_mode, AlphaMode::Mask(_)),
            double_sided: material.double_sided,
            mirrored: part.transform.determinant() < 0.0,
        };
        Self { indices: part.indices.clone(), binding, offset, variant }
    }

    /// How this part is drawn in `pass`, if it is.
    fn variant(&self, pass: Pass, in_mirrored_instance: bool) -> Option<Variant> {
        let own =
            Variant { mirrored: self.variant.mirrored != in_mirrored_instance, ..self.variant };
        match (pass, own.pass) {
            (Pass::Shadow, Pass::Solid) => Some(Variant {
                pass,
                textured: own.textured && own.masked,
                finish_mapped: false,
                emission_mapped: false,
                ..own
            }),
            _ => (pass == own.pass).then_some(own),
        }
    }
}

impl Models {
    pub(super) fn new(context: &Context) -> Self {
        let white = [Image::from_fn(1, 1, |_, _| Color::WHITE)];
        let blank = textures::upload_mipmaps(context, &white, Encoding::Srgb);
        Self { uploaded: HashMap::new(), blank: blank.expect("one pixel fits") }
    }

    pub(super) fn upload(
        &mut self,
        context: &Context,
        pipelines: &mut Pipelines,
        model: &Model,
    ) -> Result<(), GpuError> {
        let Model { geometry, parts, materials, .. } = model;
        let values = parts.iter().flatten().map(|p| PartData::new(p, &materials[p.material]));
        let values: Vec<_> = values.collect();
        if values.is_empty() {
            return Ok(());
        }
        let values = filled_buffer(context, "parts", &values, BufferUsages::UNIFORM)?;
        let vertices =
            filled_buffer(context, "vertices", &geometry.vertices, BufferUsages::VERTEX)?;
        let indices = filled_buffer(context, "indices", &geometry.indices, BufferUsages::INDEX)?;
        let bindings = self.bind_materials(context, pipelines, model, &values);

        let mut offsets = (0..).step_by(size_of::<PartData>());
        for (piece, parts) in model.id().outline().pieces.iter().zip(parts) {
            let uploaded = |(part, offset): (&Part, _)| {
                let binding = bindings[part.material].clone();
                UploadedPart::new(part, &materials[part.material], binding, offset)
            };
            let parts: Vec<_> = parts.iter().zip(&mut offsets).map(uploaded).collect();
            for pass in Pass::ALL {
                let variants = parts.iter().filter_map(|part| part.variant(pass, false));
                variants.for_each(|variant| pipelines.build(variant));
            }
            let (vertices, indices) = (vertices.clone(), indices.clone());
            self.uploaded.insert(piece.serial, UploadedPiece { vertices, indices, parts }.into());
        }
        Ok(())
    }

    /// Uploads the images, and makes a binding for each material.
    fn bind_materials(
        &self,
        context: &Context,
        pipelines: &Pipelines,
        model: &Model,
        values: &wgpu::Buffer,
    ) -> Vec<wgpu::BindGroup> {
        let images: BTreeMap<_, _> = (model.mipmaps.iter())
            .map(|(&key, levels)| (key, textures::upload_mipmaps(context, levels, key.1)))
            .collect();
        let binding = |material: &Material| {
            let [base, finish, emissive] = material.textures().map(|(texture, encoding)| {
                let image = texture.and_then(|texture| images[&(texture.image, encoding)].as_ref());
                let sampler = textures::sampler(
                    context,
                    texture.unwrap_or_default(),
                    pipelines.settings.fine,
                );
                (image.unwrap_or(&self.blank), sampler)
            });
            let size = wgpu::BufferSize::new(size_of::<PartData>() as u64);
            let resources = [
                BindingResource::Buffer(wgpu::BufferBinding { buffer: values, offset: 0, size }),
                BindingResource::TextureView(base.0),
                BindingResource::Sampler(&base.1),
                BindingResource::TextureView(finish.0),
                BindingResource::Sampler(&finish.1),
                BindingResource::TextureView(emissive.0),
                BindingResource::Sampler(&emissive.1),
            ];
            bind(context.device(), &pipelines.layouts.part, resources)
        };
        model.materials.iter().map(binding).collect()
    }

    pub(super) fn can_draw(&self, batch: &Batch) -> bool {
        self.uploaded.contains_key(&batch.kind.piece)
    }

    /// The pipelines that `batches` use in `pass`, with repeats.
    pub(super) fn variants(&self, pass: Pass, batches: &[Batch]) -> impl Iterator<Item = Variant> {
        batches.iter().flat_map(move |Batch { kind, .. }| {
            let parts = self.uploaded.get(&kind.piece).into_iter().flat_map(|piece| &piece.parts);
            parts.filter_map(move |part| part.variant(pass, kind.mirrored))
        })
    }

    /// Draws `batches` of `instances`. Their [`variants`](Self::variants) must have been built.
    pub(super) fn record<'a>(
        &'a self,
        recorder: &mut impl RenderEncoder<'a>,
        pipelines: &'a Pipelines,
        pass: Pass,
        batches: &[Batch],
        instances: &'a wgpu::Buffer,
    ) {
        recorder.set_vertex_buffer(1, instances.slice(..).into());
        for batch in batches {
            let Some(piece) = self.uploaded.get(&batch.kind.piece) else { continue };
            recorder.set_vertex_buffer(0, piece.vertices.slice(..).into());
            recorder.set_index_buffer(piece.indices.slice(..), wgpu::IndexFormat::Uint32);
            for part in &piece.parts {
                let Some(variant) = part.variant(pass, batch.kind.mirrored) else { continue };
                recorder.set_pipeline(pipelines.model(variant).expect("built before recording"));
                recorder.set_bind_group(1, Some(&part.binding), &[part.offset]);
                recorder.draw_indexed(part.indices.clone(), 0, batch.instances.clone());
            }
        }
    }
}
