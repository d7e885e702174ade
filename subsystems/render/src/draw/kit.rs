//! Everything on the GPU that recording a frame refers to.
//!
//! Only the GPU thread makes resources, and it never changes a kit that it has shared: it makes a
//! changed copy. So a worker records from its kit with no lock.

use std::collections::HashMap;
use std::sync::Arc;

use glam::UVec2;
use tactus_gpu::{CANVAS_FORMAT, Canvas, Context, GpuError};
use wgpu::TextureUsages;

use super::DEPTH_FORMAT;
use super::cells::CachedCell;
use super::models::Models;
use super::pipelines::{Pass, Pipelines, Variant};
use super::stream::{Stream, Streams};
use crate::FramePacket;
use crate::prepare::BakedCell;

#[derive(Clone)]
pub(super) struct Kit {
    pub(super) pipelines: Pipelines,
    pub(super) models: Models,
    /// By the serial number of their [`BakedCell`].
    pub(super) cells: HashMap<u64, CachedCell>,
    pub(super) streams: Streams,
    pub(super) attachments: Option<Attachments>,
    pub(super) frame_binding: wgpu::BindGroup,
    pub(super) shadow_binding: wgpu::BindGroup,
    pub(super) shadow_map: wgpu::TextureView,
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

/// Something that a packet needs and a kit lacks.
pub(super) enum Need<'a> {
    Attachments(UVec2),
    Room { stream: Stream, bytes: u64 },
    Pipeline(Variant),
    Cell(&'a Arc<BakedCell>),
}

impl Kit {
    /// What must be supplied before `packet` can be recorded, perhaps with repeats.
    pub(super) fn needs<'a>(&'a self, packet: &'a FramePacket) -> impl Iterator<Item = Need<'a>> {
        let fits = self.attachments.as_ref().is_some_and(|old| old.canvas.size() == packet.size);
        let room = Stream::ALL.into_iter().filter_map(|stream| {
            let bytes = stream.contents(packet).len() as u64;
            (bytes > self.streams.capacity(stream)).then_some(Need::Room { stream, bytes })
        });
        let pipelines = (Pass::ALL.into_iter())
            .flat_map(|pass| self.models.variants(pass, pass.batches(packet)))
            .filter(|&variant| self.pipelines.model(variant).is_none());
        let cells = (packet.cells.camera.iter().chain(&packet.cells.sun))
            .filter(|cell| !self.cells.contains_key(&cell.serial));
        ((!fits).then_some(Need::Attachments(packet.size)).into_iter())
            .chain(room)
            .chain(pipelines.map(Need::Pipeline))
            .chain(cells.map(Need::Cell))
    }

    pub(super) fn supply(&mut self, context: &Context, need: Need) -> Result<(), GpuError> {
        match need {
            Need::Attachments(size) => {
                let canvas = context.canvas(size)?;
                let samples = self.pipelines.settings.samples;
                let new = |label, format| {
                    context.attachment(label, size, format, samples, TextureUsages::empty())
                };
                let multisampled = (samples > 1).then(|| new("samples", CANVAS_FORMAT));
                let depth = new("depth", DEPTH_FORMAT);
                self.attachments = Some(Attachments { canvas, depth, multisampled });
            }
            Need::Room { stream, bytes } => self.streams.grow(context, stream, bytes)?,
            Need::Pipeline(variant) => self.pipelines.build(variant),
            Need::Cell(cell) if self.cells.contains_key(&cell.serial) => {}
            Need::Cell(cell) => {
                let cached = CachedCell::new(context, self, cell)?;
                self.cells.insert(cell.serial, cached);
            }
        }
        Ok(())
    }

    /// Group 0 of `pass`.
    pub(super) fn binding(&self, pass: Pass) -> &wgpu::BindGroup {
        if pass == Pass::Shadow { &self.shadow_binding } else { &self.frame_binding }
    }
}
