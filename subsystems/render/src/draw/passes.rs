//! Records the passes of a frame, on any thread. Nothing here uses the queue or makes a resource.

use std::sync::Arc;

use tactus_gpu::{Canvas, OnGpu, Stopwatch};
use tactus_jobs::join;
use tactus_profiler::{Label, zone};
use wgpu::{CommandBuffer, LoadOp, Operations, RenderPass, StoreOp};

use super::cells::FreshCells;
use super::kit::{Attachments, Kit};
use super::models::Draws;
use super::stream::Stream;
use super::variant::{Pass, Variant};
use crate::FramePacket;

/// What Tracy calls the passes, in their order.
pub(super) const PASS_LABELS: [Label; 2] = [Label::new("shadow pass"), Label::new("main pass")];

/// The finished command buffers of one frame.
pub(super) struct Recording {
    pub(super) passes: [CommandBuffer; 2],
    pub(super) canvas: Canvas,
    pub(super) fresh: FreshCells,
    /// The pipelines for which a fallback may have been recorded.
    pub(super) missing: Vec<Variant>,
    /// Whether the passes write the stopwatch's timestamps.
    pub(super) is_timed: bool,
    /// Dropped last. While it is held, the GPU thread keeps all that the passes refer to, so
    /// dropping them destroys nothing.
    pub(super) kit: Arc<OnGpu<Kit>>,
}

impl Recording {
    /// Records one pass per job. Does nothing unless `kit` fits `packet`.
    pub(super) fn new(kit: Arc<OnGpu<Kit>>, packet: &FramePacket) -> Option<Self> {
        let fresh = FreshCells::of(packet);
        let attachments = kit.fitting(packet, &fresh)?;
        let mut missing = Vec::from_iter(missing_pipelines(&kit, packet, &fresh));
        missing.sort_unstable_by_key(|variant| variant.number());
        missing.dedup();
        let stopwatch = kit.stopwatch.as_ref().and_then(Stopwatch::if_watched);
        let is_timed = stopwatch.is_some();
        let frame = Frame { kit: &kit, packet, fresh: &fresh, stopwatch };
        let (main, shadow) = join(|| frame.main_pass(attachments), || frame.shadow_pass());
        Some(Self {
            passes: [shadow, main],
            canvas: attachments.canvas.clone(),
            fresh,
            missing,
            is_timed,
            kit,
        })
    }
}

/// The pipelines that a frame uses and that have not been built, with repeats.
pub(super) fn missing_pipelines<'a>(
    kit: &'a Kit,
    packet: &'a FramePacket,
    fresh: &'a FreshCells,
) -> impl Iterator<Item = Variant> {
    let moving = Pass::ALL.map(|pass| Draws::of_packet(kit, pass, packet));
    let cells =
        fresh.among(packet.cells.each()).flat_map(|(cell, _)| Draws::of_both_views(kit, cell));
    moving.into_iter().chain(cells).flat_map(Draws::missing_pipelines)
}

struct Frame<'a> {
    fresh: &'a FreshCells,
    kit: &'a Kit,
    packet: &'a FramePacket,
    stopwatch: Option<&'a Stopwatch>,
}

impl<'a> Frame<'a> {
    fn shadow_pass(&self) -> CommandBuffer {
        let _zone = zone("record shadow pass");
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("shadows"),
            timestamp_writes: self.stopwatch.map(|it| it.around(0)),
            depth_stencil_attachment: cleared_depth(&self.kit.shadow_map, 1.0, StoreOp::Store),
            ..Default::default()
        };
        self.record(&descriptor, |pass| {
            self.draw_models(pass, Pass::Shadow, Stream::Shadow);
            self.fresh.draw(pass, self.kit, Pass::Shadow, &self.packet.cells.sun);
        })
    }

    fn main_pass(
        &self,
        Attachments { canvas, depth, multisampled }: &Attachments,
    ) -> CommandBuffer {
        let _zone = zone("record main pass");
        let Self { kit, packet, fresh, .. } = *self;
        let store = if multisampled.is_some() { StoreOp::Discard } else { StoreOp::Store };
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("main"),
            timestamp_writes: self.stopwatch.map(|it| it.around(1)),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: multisampled.as_ref().unwrap_or(canvas.view()),
                resolve_target: multisampled.as_ref().map(|_| canvas.view()),
                depth_slice: None,
                ops: Operations { load: LoadOp::Clear(wgpu::Color::BLACK), store },
            })],
            depth_stencil_attachment: cleared_depth(depth, 0.0, StoreOp::Discard),
            ..Default::default()
        };
        self.record(&descriptor, |pass| {
            self.draw_models(pass, Pass::Solid, Stream::Solid);
            fresh.draw(pass, kit, Pass::Solid, &packet.cells.camera);
            pass.set_bind_group(0, &kit.frame_binding, &[]);
            pass.set_pipeline(&kit.pipelines.sky);
            pass.draw(0..3, 0..1);
            self.draw_models(pass, Pass::Blended, Stream::Blended);
            for (stream, pipeline, count) in [
                (Stream::Sprites, &kit.pipelines.sprites, packet.sprites.sorted.len()),
                (Stream::Hud, &kit.pipelines.hud, packet.overlay.quads.len()),
            ] {
                let Some(quads) = kit.streams.filled(stream, packet) else { continue };
                pass.set_pipeline(pipeline);
                pass.set_vertex_buffer(0, quads.slice(..));
                pass.draw(0..4, 0..count as u32);
            }
        })
    }

    fn record(
        &self,
        descriptor: &wgpu::RenderPassDescriptor,
        draw: impl FnOnce(&mut RenderPass<'a>),
    ) -> CommandBuffer {
        let mut encoder = self.kit.pipelines.device.create_command_encoder(&Default::default());
        draw(&mut encoder.begin_render_pass(descriptor).forget_lifetime());
        encoder.finish()
    }

    fn draw_models(&self, recorder: &mut RenderPass<'a>, pass: Pass, stream: Stream) {
        let Self { kit, packet, .. } = *self;
        if let Some(instances) = kit.streams.filled(stream, packet) {
            Draws::of_packet(kit, pass, packet).record(recorder, instances.slice(..));
        }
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
