//! The render pipelines. Those of models are built off the frame, and a fallback draws meanwhile.

use std::sync::OnceLock;

use tactus_gpu::{CANVAS_FORMAT, GpuError, Workshop};
use wgpu::{CompareFunction, RenderPipeline, VertexStepMode};

use super::bindings::Layouts;
use super::variant::{Pass, Variant};
use super::{DEPTH_FORMAT, SHADOW_FORMAT, Settings};
use crate::MAX_LIGHTS;
use crate::model::{TABLE_WIDTH, Vertex};
use crate::prepare::{InstanceData, Quad, Sprite};

pub(super) struct Pipelines {
    pub(super) layouts: Layouts,
    pub(super) sky: RenderPipeline,
    pub(super) sprites: RenderPipeline,
    pub(super) hud: RenderPipeline,
    models: [OnceLock<RenderPipeline>; Variant::COUNT],
    /// One for each pass.
    fallbacks: Vec<RenderPipeline>,
    model_shader: wgpu::ShaderModule,
    pub(super) device: wgpu::Device,
    pub(super) settings: Settings,
}

impl Pipelines {
    pub(super) fn new(device: &wgpu::Device, settings: Settings) -> Self {
        let layouts = Layouts::new(device);
        let quads = |label, source, buffers: &[_], blended| {
            let topology = wgpu::PrimitiveTopology::TriangleStrip;
            let recipe = Recipe {
                label,
                shader: &shader(device, label, source),
                constants: &[],
                groups: &[Some(&layouts.frame)],
                buffers,
                primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            };
            recipe.for_camera(device, settings, blended)
        };
        let sprite = [buffer::<Sprite>(VertexStepMode::Instance, &Sprite::ATTRIBUTES)];
        let quad = [buffer::<Quad>(VertexStepMode::Instance, &Quad::ATTRIBUTES)];
        let mut pipelines = Self {
            fallbacks: Vec::new(),
            sky: quads("sky", include_str!("../shaders/sky.wgsl"), &[], false),
            sprites: quads("sprites", include_str!("../shaders/sprite.wgsl"), &sprite, true),
            hud: quads("hud", include_str!("../shaders/hud.wgsl"), &quad, true),
            model_shader: shader(device, "model", include_str!("../shaders/model.wgsl")),
            models: [const { OnceLock::new() }; _],
            layouts,
            device: device.clone(),
            settings,
        };
        pipelines.fallbacks =
            Pass::ALL.map(|pass| pipelines.create(Variant::fallback(pass), true)).into();
        pipelines
    }

    pub(super) fn is_built(&self, variant: Variant) -> bool {
        self.models[variant.number()].get().is_some()
    }

    /// The pipeline of `variant`, or its fallback. No fallback bends, since every game would wait
    /// for that as it starts.
    pub(super) fn model(&self, variant: Variant) -> Option<&RenderPipeline> {
        let fallback = (!variant.skinned).then(|| &self.fallbacks[variant.pass as usize]);
        self.models[variant.number()].get().or(fallback)
    }

    /// `workshop` must be that of their own device.
    pub(super) fn build(&self, workshop: &Workshop, variant: Variant) -> Result<(), GpuError> {
        if !self.is_built(variant) {
            // Building outside the cell means that the GPU thread never waits for the compiler.
            let pipeline = workshop.make(|_| self.create(variant, false))?;
            self.models[variant.number()].get_or_init(|| pipeline);
        }
        Ok(())
    }

    fn create(&self, variant: Variant, is_fallback: bool) -> RenderPipeline {
        let Self { layouts, device, settings, .. } = self;
        let Variant { pass, textured, masked, double_sided, mirrored, .. } = variant;
        let frame = if pass == Pass::Shadow { &layouts.shadow_frame } else { &layouts.frame };
        let recipe = Recipe {
            label: "model",
            shader: &self.model_shader,
            constants: &[
                ("TEXTURED", textured.into()),
                ("FINISH_MAPPED", variant.finish_mapped.into()),
                ("EMISSION_MAPPED", variant.emission_mapped.into()),
                ("SKINNED", variant.skinned.into()),
                ("MASKED", masked.into()),
                ("BLENDED", (pass == Pass::Blended).into()),
                ("FALLBACK", is_fallback.into()),
                ("WIDE_SHADOW_FILTER", settings.fine.into()),
                ("SHADOW_MAP_SIDE", settings.shadow_map_side.into()),
            ],
            groups: &[Some(frame), Some(&layouts.part)],
            buffers: &[
                buffer::<Vertex>(VertexStepMode::Vertex, &Vertex::ATTRIBUTES),
                buffer::<InstanceData>(VertexStepMode::Instance, &InstanceData::ATTRIBUTES),
            ],
            primitive: wgpu::PrimitiveState {
                front_face: if mirrored { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode: (!double_sided).then_some(wgpu::Face::Back),
                ..Default::default()
            },
        };
        match pass {
            Pass::Shadow => recipe.for_sun(device, masked),
            _ => recipe.for_camera(device, *settings, pass == Pass::Blended),
        }
    }
}

/// The parts of a pipeline that do not depend on what it draws to.
struct Recipe<'a> {
    label: &'a str,
    shader: &'a wgpu::ShaderModule,
    constants: &'a [(&'a str, f64)],
    groups: &'a [Option<&'a wgpu::BindGroupLayout>],
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    primitive: wgpu::PrimitiveState,
}

impl Recipe<'_> {
    fn for_camera(
        &self,
        device: &wgpu::Device,
        settings: Settings,
        blended: bool,
    ) -> RenderPipeline {
        let blend = blended.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let targets = [Some(wgpu::ColorTargetState { blend, ..CANVAS_FORMAT.into() })];
        let depth = depth(DEPTH_FORMAT, CompareFunction::GreaterEqual, !blended);
        self.build(device, "vertex", Some(("fragment", &targets)), depth, settings.samples)
    }

    fn for_sun(&self, device: &wgpu::Device, masked: bool) -> RenderPipeline {
        let bias = wgpu::DepthBiasState { constant: 2, slope_scale: 1.0, clamp: 0.0 };
        let depth =
            wgpu::DepthStencilState { bias, ..depth(SHADOW_FORMAT, CompareFunction::Less, true) };
        self.build(device, "shadow_vertex", masked.then_some(("shadow_fragment", &[])), depth, 1)
    }

    fn build(
        &self,
        device: &wgpu::Device,
        vertex: &str,
        fragment: Option<(&str, &[Option<wgpu::ColorTargetState>])>,
        depth: wgpu::DepthStencilState,
        samples: u32,
    ) -> RenderPipeline {
        let options =
            || wgpu::PipelineCompilationOptions { constants: self.constants, ..Default::default() };
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: self.groups,
            ..Default::default()
        });
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.label),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: self.shader,
                entry_point: Some(vertex),
                compilation_options: options(),
                buffers: self.buffers,
            },
            fragment: fragment.map(|(entry_point, targets)| wgpu::FragmentState {
                module: self.shader,
                entry_point: Some(entry_point),
                compilation_options: options(),
                targets,
            }),
            primitive: self.primitive,
            depth_stencil: Some(depth),
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

fn shader(device: &wgpu::Device, label: &str, source: &str) -> wgpu::ShaderModule {
    let common = include_str!("../shaders/common.wgsl");
    let source = format!(
        "const MAX_LIGHTS = {MAX_LIGHTS};\nconst TABLE_WIDTH = {TABLE_WIDTH}u;\n{common}{source}"
    );
    device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: Some(label),
        source: wgpu::ShaderSource::Wgsl(source.into()),
    })
}

fn buffer<T>(
    step_mode: VertexStepMode,
    attributes: &[wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'_>> {
    Some(wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
}

fn depth(
    format: wgpu::TextureFormat,
    test: CompareFunction,
    write: bool,
) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format,
        depth_write_enabled: Some(write),
        depth_compare: Some(test),
        stencil: Default::default(),
        bias: Default::default(),
    }
}
