//! The renderer's state on the GPU thread, and the passes of a frame.

use glam::UVec2;
use tactus_gpu::{CANVAS_FORMAT, Context, GpuError};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::{LoadOp, Operations, StoreOp, TextureUsages};

use super::bindings::bind;
use super::models::Models;
use super::pipelines::{Pass, Pipelines};
use super::stream::Stream;
use super::textures::GlyphAtlas;
use super::{DEPTH_FORMAT, SHADOW_FORMAT, Settings};
use crate::prepare::Globals;
use crate::{FramePacket, Model};

pub(super) struct Painter {
    settings: Settings,
    pipelines: Pipelines,
    models: Models,
    atlas: GlyphAtlas,
    globals: wgpu::Buffer,
    frame_binding: wgpu::BindGroup,
    shadow_binding: wgpu::BindGroup,
    shadow_map: wgpu::TextureView,
    attachments: Option<Attachments>,
    streams: Streams,
}

#[derive(Default)]
struct Streams {
    shadow: Stream,
    solid: Stream,
    blended: Stream,
    sprites: Stream,
    hud: Stream,
}

/// The textures that have the frame's size.
struct Attachments {
    size: UVec2,
    depth: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
}

impl Painter {
    pub(super) fn new(context: &Context, settings: Settings) -> Result<Self, GpuError> {
        let device = context.device();
        let pipelines = Pipelines::new(device, settings);
        let atlas = GlyphAtlas::new(context);
        let globals =
            context.buffer("globals", size_of::<Globals>() as u64, wgpu::BufferUsages::UNIFORM)?;
        let side = UVec2::splat(settings.shadow_map_side);
        let shadow_map =
            context.attachment("shadows", side, SHADOW_FORMAT, 1, TextureUsages::TEXTURE_BINDING);
        let bilinear = |compare| {
            device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare,
                ..Default::default()
            })
        };
        let (shadow_sampler, atlas_sampler) =
            (bilinear(Some(wgpu::CompareFunction::LessEqual)), bilinear(None));
        let frame_resources = [
            globals.as_entire_binding(),
            TextureView(&shadow_map),
            Sampler(&shadow_sampler),
            TextureView(&atlas.view),
            Sampler(&atlas_sampler),
        ];
        let layouts = &pipelines.layouts;
        Ok(Self {
            frame_binding: bind(device, &layouts.frame, frame_resources),
            shadow_binding: bind(device, &layouts.shadow_frame, [globals.as_entire_binding()]),
            models: Models::new(context, settings),
            attachments: None,
            streams: Streams::default(),
            settings,
            pipelines,
            atlas,
            globals,
            shadow_map,
        })
    }

    pub(super) fn upload(&mut self, context: &Context, model: &Model) -> Result<(), GpuError> {
        self.models.upload(context, &mut self.pipelines, model)
    }

    pub(super) fn draw(
        &mut self,
        context: &mut Context,
        packet: &FramePacket,
    ) -> Result<(), GpuError> {
        // The writes wait for a submission, so they are made only for a frame that has one.
        context.draw_frame(packet.size, |context, encoder, canvas| {
            self.write(context, packet)?;
            self.shadow_pass(encoder, packet);
            let fitting = self.attachments.take().filter(|old| old.size == packet.size);
            let attachments = fitting.unwrap_or_else(|| self.new_attachments(context, packet.size));
            context.check()?;
            self.main_pass(encoder, packet, canvas, &attachments);
            self.attachments = Some(attachments);
            Ok(())
        })
    }

    fn write(&mut self, context: &Context, packet: &FramePacket) -> Result<(), GpuError> {
        context.queue().write_buffer(&self.globals, 0, bytemuck::bytes_of(&packet.globals));
        self.atlas.include(context, &packet.overlay.glyphs);
        self.streams.shadow.write(context, &packet.instances.shadow.instances)?;
        self.streams.solid.write(context, &packet.instances.solid.instances)?;
        self.streams.blended.write(context, &packet.instances.blended.instances)?;
        self.streams.sprites.write(context, &packet.sprites.sorted)?;
        self.streams.hud.write(context, &packet.overlay.quads)
    }

    fn new_attachments(&self, context: &Context, size: UVec2) -> Attachments {
        let samples = self.settings.samples;
        let new = |label, format| {
            context.attachment(label, size, format, samples, TextureUsages::empty())
        };
        let multisampled = (samples > 1).then(|| new("samples", CANVAS_FORMAT));
        Attachments { size, depth: new("depth", DEPTH_FORMAT), multisampled }
    }

    fn shadow_pass(&mut self, encoder: &mut wgpu::CommandEncoder, packet: &FramePacket) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadows"),
            depth_stencil_attachment: cleared_depth(&self.shadow_map, 1.0, StoreOp::Store),
            ..Default::default()
        });
        pass.set_bind_group(0, &self.shadow_binding, &[]);
        let (list, stream) = (&packet.instances.shadow, &self.streams.shadow);
        self.models.record(&mut pass, &mut self.pipelines, Pass::Shadow, list, stream);
    }

    fn main_pass(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        packet: &FramePacket,
        canvas: &wgpu::TextureView,
        Attachments { depth, multisampled, .. }: &Attachments,
    ) {
        let store = if multisampled.is_some() { StoreOp::Discard } else { StoreOp::Store };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("main"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: multisampled.as_ref().unwrap_or(canvas),
                resolve_target: multisampled.as_ref().map(|_| canvas),
                depth_slice: None,
                ops: Operations { load: LoadOp::Clear(wgpu::Color::BLACK), store },
            })],
            depth_stencil_attachment: cleared_depth(depth, 0.0, StoreOp::Discard),
            ..Default::default()
        });
        pass.set_bind_group(0, &self.frame_binding, &[]);
        let (Self { models, pipelines, streams, .. }, lists) = (self, &packet.instances);
        models.record(&mut pass, pipelines, Pass::Solid, &lists.solid, &streams.solid);
        pass.set_pipeline(&pipelines.sky);
        pass.draw(0..3, 0..1);
        models.record(&mut pass, pipelines, Pass::Blended, &lists.blended, &streams.blended);
        streams.sprites.draw_quads(&mut pass, &pipelines.sprites);
        streams.hud.draw_quads(&mut pass, &pipelines.hud);
    }
}

fn cleared_depth(
    view: &wgpu::TextureView,
    farthest: f32,
    store: StoreOp,
) -> Option<wgpu::RenderPassDepthStencilAttachment<'_>> {
    let depth_ops = Some(Operations { load: LoadOp::Clear(farthest), store });
    Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None })
}
