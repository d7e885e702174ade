//! What recording a frame refers to on the GPU, apart from models and cells.
//!
//! Only the GPU thread makes resources, and it never changes a kit that it has shared: it makes a
//! changed copy. So a worker records from its kit with no lock.

use std::sync::Arc;

use tactus_gpu::{CANVAS_FORMAT, Canvas, Context, GpuError, Stopwatch};
use wgpu::TextureUsages;

use super::DEPTH_FORMAT;
use super::cells::FreshCells;
use super::pipelines::Pipelines;
use super::stream::Streams;
use super::variant::Pass;
use crate::FramePacket;

#[derive(Clone)]
pub(super) struct Kit {
    /// The serial number of the device.
    pub(super) device: u64,
    pub(super) pipelines: Arc<Pipelines>,
    pub(super) streams: Streams,
    pub(super) attachments: Option<Attachments>,
    pub(super) frame_binding: wgpu::BindGroup,
    pub(super) shadow_binding: wgpu::BindGroup,
    pub(super) shadow_map: wgpu::TextureView,
    pub(super) stopwatch: Option<Stopwatch>,
    /// Never called. wgpu panics if an encoder is made after the last handle to it is gone.
    pub(super) _queue: wgpu::Queue,
}

/// The textures that have the frame's size.
#[derive(Clone)]
pub(super) struct Attachments {
    pub(super) canvas: Canvas,
    pub(super) depth: wgpu::TextureView,
    pub(super) multisampled: Option<wgpu::TextureView>,
}

impl Kit {
    /// The attachments, if they and the streams fit a frame.
    pub(super) fn fitting(&self, packet: &FramePacket, fresh: &FreshCells) -> Option<&Attachments> {
        self.attachments_for(packet).filter(|_| self.streams.outgrown(packet, fresh).count() == 0)
    }

    fn attachments_for(&self, packet: &FramePacket) -> Option<&Attachments> {
        self.attachments.as_ref().filter(|old| old.canvas.size() == packet.size)
    }

    /// A copy that fits a frame.
    pub(super) fn refitted(
        &self,
        context: &Context,
        packet: &FramePacket,
        fresh: &FreshCells,
    ) -> Result<Self, GpuError> {
        let mut kit = self.clone();
        if self.attachments_for(packet).is_none() {
            let canvas = context.canvas(packet.size)?;
            let samples = self.pipelines.settings.samples;
            let new = |label, format| {
                context.attachment(label, packet.size, format, samples, TextureUsages::empty())
            };
            let multisampled = (samples > 1).then(|| new("samples", CANVAS_FORMAT));
            let depth = new("depth", DEPTH_FORMAT);
            kit.attachments = Some(Attachments { canvas, depth, multisampled });
        }
        for (stream, bytes) in self.streams.outgrown(packet, fresh) {
            kit.streams.grow(context, stream, bytes)?;
        }
        context.check().map(|()| kit)
    }

    /// Group 0 of `pass`.
    pub(super) fn binding(&self, pass: Pass) -> &wgpu::BindGroup {
        if pass == Pass::Shadow { &self.shadow_binding } else { &self.frame_binding }
    }
}
