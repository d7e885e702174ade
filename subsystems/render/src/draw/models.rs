//! Models on the GPU, and the draw calls for them.

use std::collections::HashMap;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec4};
use tactus_gpu::{Context, GpuError};
use wgpu::{BindingResource, BufferUsages};

use super::bindings::bind;
use super::pipelines::{Pass, Pipelines, Variant};
use super::stream::Stream;
use super::{Settings, textures};
use crate::model::{Part, normal_transform};
use crate::prepare::DrawList;
use crate::{AlphaMode, Color, Image, Material, Model};

/// Anything smoother has a highlight too small for a pixel, which sparkles.
const LEAST_ROUGHNESS: f32 = 0.15;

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
            roughness: material.roughness.clamp(LEAST_ROUGHNESS, 1.0),
            cutoff: if let AlphaMode::Mask(cutoff) = material.alpha_mode { cutoff } else { 0.0 },
            padding: [0.0; _],
        }
    }
}

/// Every model that has arrived, by its serial number.
pub(super) struct Models {
    uploaded: HashMap<u32, Uploaded>,
    /// Fills the texture binding of materials that have none.
    blank: wgpu::TextureView,
    settings: Settings,
}

struct Uploaded {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    /// One per material.
    bindings: Vec<wgpu::BindGroup>,
    /// In the order of their values in the uniform buffer.
    parts: Vec<UploadedPart>,
}

struct UploadedPart {
    indices: Range<u32>,
    material: usize,
    /// For the camera, in an instance that is not mirrored.
    variant: Variant,
}

impl UploadedPart {
    fn new(part: &Part, material: &Material) -> Self {
        let variant = Variant {
            pass: if material.alpha_mode == AlphaMode::Blend { Pass::Blended } else { Pass::Solid },
            textured: material.texture.is_some(),
            masked: matches!(material.alpha_mode, AlphaMode::Mask(_)),
            double_sided: material.double_sided,
            mirrored: part.transform.determinant() < 0.0,
        };
        Self { indices: part.indices.clone(), material: part.material, variant }
    }

    /// How this part is drawn in `pass`, if it is.
    fn variant(&self, pass: Pass, in_mirrored_instance: bool) -> Option<Variant> {
        let own =
            Variant { mirrored: self.variant.mirrored != in_mirrored_instance, ..self.variant };
        match (pass, own.pass) {
            (Pass::Shadow, Pass::Solid) => {
                Some(Variant { pass, textured: own.textured && own.masked, ..own })
            }
            _ => (pass == own.pass).then_some(own),
        }
    }
}

impl Models {
    pub(super) fn new(context: &Context, settings: Settings) -> Self {
        let blank = textures::upload_mipmaps(context, &[Image::from_fn(1, 1, |_, _| Color::WHITE)]);
        Self { uploaded: HashMap::new(), blank: blank.expect("one pixel fits"), settings }
    }

    pub(super) fn upload(
        &mut self,
        context: &Context,
        pipelines: &mut Pipelines,
        model: &Model,
    ) -> Result<(), GpuError> {
        let Model { geometry, parts, materials, mipmaps, .. } = model;
        if parts.is_empty() {
            return Ok(());
        }
        let with_materials = || parts.iter().map(|part| (part, &materials[part.material]));
        let values: Vec<_> = with_materials().map(|(p, m)| PartData::new(p, m)).collect();
        let values = filled_buffer(context, "parts", &values, BufferUsages::UNIFORM)?;
        let vertices =
            filled_buffer(context, "vertices", &geometry.vertices, BufferUsages::VERTEX)?;
        let indices = filled_buffer(context, "indices", &geometry.indices, BufferUsages::INDEX)?;
        let images: Vec<_> = mipmaps.iter().map(|m| textures::upload_mipmaps(context, m)).collect();

        let binding = |&Material { texture, .. }: &Material| {
            let image = texture.and_then(|texture| images[texture.image].as_ref());
            let sampler =
                textures::sampler(context, texture.unwrap_or_default(), self.settings.fine);
            let size = wgpu::BufferSize::new(size_of::<PartData>() as u64);
            let resources = [
                BindingResource::Buffer(wgpu::BufferBinding { buffer: &values, offset: 0, size }),
                BindingResource::TextureView(image.unwrap_or(&self.blank)),
                BindingResource::Sampler(&sampler),
            ];
            bind(context.device(), &pipelines.layouts.part, resources)
        };
        let bindings = materials.iter().map(binding).collect();

        let parts: Vec<_> = with_materials().map(|(p, m)| UploadedPart::new(p, m)).collect();
        for pass in [Pass::Shadow, Pass::Solid, Pass::Blended] {
            for variant in parts.iter().filter_map(|part| part.variant(pass, false)) {
                pipelines.model(variant);
            }
        }
        context.check()?;
        self.uploaded.insert(model.id().serial, Uploaded { vertices, indices, bindings, parts });
        Ok(())
    }

    /// Draws the batches of `list`, whose instances are in `stream`.
    pub(super) fn record(
        &self,
        recorder: &mut wgpu::RenderPass,
        pipelines: &mut Pipelines,
        pass: Pass,
        list: &DrawList,
        stream: &Stream,
    ) {
        let Some(instances) = stream.filled() else { return };
        recorder.set_vertex_buffer(1, instances.slice(..));
        for batch in &list.batches {
            let Some(model) = self.uploaded.get(&batch.kind.model) else { continue };
            recorder.set_vertex_buffer(0, model.vertices.slice(..));
            recorder.set_index_buffer(model.indices.slice(..), wgpu::IndexFormat::Uint32);
            for (number, part) in model.parts.iter().enumerate() {
                let Some(variant) = part.variant(pass, batch.kind.mirrored) else { continue };
                let offset = (number * size_of::<PartData>()) as u32;
                recorder.set_pipeline(pipelines.model(variant));
                recorder.set_bind_group(1, &model.bindings[part.material], &[offset]);
                recorder.draw_indexed(part.indices.clone(), 0, batch.instances.clone());
            }
        }
    }
}

fn filled_buffer<T: Pod>(
    context: &Context,
    label: &str,
    items: &[T],
    usage: BufferUsages,
) -> Result<wgpu::Buffer, GpuError> {
    let buffer = context.buffer(label, size_of_val(items) as u64, usage)?;
    context.queue().write_buffer(&buffer, 0, bytemuck::cast_slice(items));
    Ok(buffer)
}
