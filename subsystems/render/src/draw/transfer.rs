//! Copies a model to the GPU a piece at a time: its geometry, then its mipmaps from the smallest.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::cast_slice;
use glam::uvec2;
use tactus_gpu::{Allowance, Context, GpuError};
use wgpu::BufferUsages;

use super::materials::Binder;
use super::models::Uploaded;
use crate::Model;
use crate::model::Encoding;

type ImageKey = (usize, Encoding);

pub(super) struct Transfer {
    model: Arc<Model>,
    /// As in [`buffer_contents`].
    buffers: [wgpu::Buffer; 3],
    /// Each texture that has been begun, with its sharpest level that is whole.
    textures: BTreeMap<ImageKey, (wgpu::Texture, u32)>,
    /// What is left to copy, last first.
    steps: Vec<Step>,
    /// Of the step in hand.
    bytes_done: usize,
}

#[derive(Clone, Copy)]
enum Step {
    Buffer(usize),
    /// `top` is the first of the image's levels that the device can hold.
    Level {
        image: ImageKey,
        top: usize,
        level: usize,
    },
}

fn buffer_contents(model: &Model) -> [(&[u8], BufferUsages); 3] {
    [
        (cast_slice(&model.values), BufferUsages::UNIFORM),
        (cast_slice(&model.geometry.vertices), BufferUsages::VERTEX),
        (cast_slice(&model.geometry.indices), BufferUsages::INDEX),
    ]
}

impl Transfer {
    /// `model` must have a part.
    pub(super) fn new(context: &Context, model: Arc<Model>) -> Result<Self, GpuError> {
        let [values, vertices, indices] = buffer_contents(&model)
            .map(|(bytes, usage)| context.buffer("model", bytes.len() as u64, usage));
        let limit = context.device().limits().max_texture_dimension_2d;
        let mut levels = Vec::new();
        for (&image, mipmaps) in &model.mipmaps {
            let top = mipmaps.partition_point(|level| level.width.max(level.height) > limit);
            let step =
                |level: usize| (mipmaps[level].rgba.len(), Step::Level { image, top, level });
            levels.extend((top..mipmaps.len()).map(step));
        }
        levels.sort_by_key(|&(bytes, _)| !bytes);
        let steps = levels.into_iter().map(|(_, step)| step).chain((0..3).map(Step::Buffer));
        Ok(Self {
            buffers: [values?, vertices?, indices?],
            textures: BTreeMap::new(),
            steps: steps.collect(),
            bytes_done: 0,
            model,
        })
    }

    /// Copies until `allowance` is spent, and tells whether a buffer or a level was completed.
    pub(super) fn advance(
        &mut self,
        context: &Context,
        allowance: &mut Allowance,
    ) -> Result<bool, GpuError> {
        let steps_before = self.steps.len();
        while let Some(&step) = self.steps.last().filter(|_| !allowance.is_spent()) {
            if self.copy(context, step, allowance)? {
                self.steps.pop();
                self.bytes_done = 0;
            }
        }
        context.check().map(|()| self.steps.len() < steps_before)
    }

    fn copy(
        &mut self,
        context: &Context,
        step: Step,
        allowance: &mut Allowance,
    ) -> Result<bool, GpuError> {
        let Self { model, buffers, textures, bytes_done, .. } = self;
        match step {
            Step::Buffer(number) => {
                let bytes = buffer_contents(model)[number].0;
                Ok(allowance.write_buffer(context, &buffers[number], bytes, bytes_done))
            }
            Step::Level { image, top, level } => {
                let (levels, level) = (&model.mipmaps[&image][top..], (level - top) as u32);
                let texture = match textures.get(&image) {
                    Some((texture, _)) => texture.clone(),
                    None => {
                        let size = uvec2(levels[0].width, levels[0].height);
                        context.texture("image", size, image.1.format(), levels.len() as u32)?
                    }
                };
                // The first level is one pixel, so it is whole after one write.
                let bytes = &levels[level as usize].rgba;
                let is_whole =
                    allowance.write_texture(context, (&texture, level), bytes, bytes_done);
                if is_whole {
                    textures.insert(image, (texture, level));
                }
                Ok(is_whole)
            }
        }
    }

    pub(super) fn model(&self) -> &Model {
        &self.model
    }

    pub(super) fn is_complete(&self) -> bool {
        self.steps.is_empty()
    }

    /// Whether the geometry has arrived, and at least the blurriest level of each image.
    pub(super) fn is_drawable(&self) -> bool {
        !matches!(self.steps.last(), Some(Step::Buffer(_)))
            && self.textures.len() == self.model.mipmaps.len()
    }

    /// The model as far as it has arrived.
    pub(super) fn bind(
        &self,
        context: &Context,
        binder: &mut Binder,
        allowance: &mut Allowance,
    ) -> Result<Uploaded, GpuError> {
        let view = |(texture, base_mip_level): &(wgpu::Texture, u32)| {
            let base_mip_level = *base_mip_level;
            texture
                .create_view(&wgpu::TextureViewDescriptor { base_mip_level, ..Default::default() })
        };
        let views: BTreeMap<_, _> = self.textures.iter().map(|(key, it)| (key, view(it))).collect();
        let [values, vertices, indices] = self.buffers.clone();
        let binding = |material| {
            allowance.charge(0);
            binder.bind(context, material, &values, |image, encoding| views.get(&(image, encoding)))
        };
        let bindings = self.model.materials.iter().map(binding).collect();
        let (device, model) = (context.serial(), Arc::clone(&self.model));
        context.check().map(|()| Uploaded { device, model, vertices, indices, bindings })
    }
}
