//! The renderer's state on the GPU thread: it makes resources, writes and submits.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::UVec2;
use tactus_gpu::{Context, GpuError};
use wgpu::BindingResource::{Sampler, TextureView};
use wgpu::TextureUsages;

use super::bindings::bind;
use super::kit::Kit;
use super::models::Models;
use super::passes::Recording;
use super::pipelines::Pipelines;
use super::stream::Streams;
use super::textures::GlyphAtlas;
use super::{Commands, SHADOW_FORMAT, Settings};
use crate::prepare::Globals;
use crate::{FramePacket, Model};

pub(super) struct Painter {
    pub(super) kit: Arc<Kit>,
    /// Earlier kits that a worker or a packet may still hold. Destroying a resource takes GL's
    /// context lock, so this thread must be the last to let go of each.
    retired: Vec<Arc<Kit>>,
    atlas: GlyphAtlas,
    globals: wgpu::Buffer,
    /// The cells of the frame in hand, to count each once.
    cells_drawn: HashSet<u64>,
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
        let kit = Kit {
            frame_binding: bind(device, &layouts.frame, frame_resources),
            shadow_binding: bind(device, &layouts.shadow_frame, [globals.as_entire_binding()]),
            models: Models::new(context),
            cells: HashMap::new(),
            streams: Streams::default(),
            attachments: None,
            pipelines,
            shadow_map,
            _queue: context.queue().clone(),
        };
        Ok(Self {
            kit: kit.into(),
            retired: Vec::new(),
            atlas,
            globals,
            cells_drawn: HashSet::new(),
        })
    }

    pub(super) fn upload(&mut self, context: &Context, model: &Model) -> Result<(), GpuError> {
        self.revise_kit(context, |kit| {
            kit.cells.retain(|_, cell| cell.is_complete);
            kit.models.upload(context, &mut kit.pipelines, model)
        })
    }

    pub(super) fn draw(
        &mut self,
        context: &mut Context,
        packet: &mut FramePacket,
    ) -> Result<(), GpuError> {
        let recorded = std::mem::take(&mut packet.commands).recording;
        // Writes wait for a submission, so they are made only for a frame that has one.
        if packet.size.min_element() == 0 {
            return Ok(());
        }
        // A recording from an earlier kit may lack a model, or read a buffer that was replaced.
        let recorded = recorded.filter(|recording| Arc::ptr_eq(&recording.kit, &self.kit));
        packet.commands =
            Commands { recorded_on_workers: recorded.is_some(), ..self.count_cells(packet) };
        let Recording { passes, canvas, .. } = match recorded {
            Some(recording) => recording,
            None => self.record(context, packet)?,
        };
        self.release_retired_kits();
        context.queue().write_buffer(&self.globals, 0, bytemuck::bytes_of(&packet.globals));
        self.atlas.include(context, &packet.overlay.glyphs);
        self.kit.streams.write(context, packet);
        context.present(canvas, passes)
    }

    /// Makes whatever `packet` needs, and records it on this thread.
    fn record(&mut self, context: &Context, packet: &FramePacket) -> Result<Recording, GpuError> {
        if let Some(recording) = Recording::new(Arc::clone(&self.kit), packet) {
            return Ok(recording);
        }
        let old = Arc::clone(&self.kit);
        self.revise_kit(context, |kit| {
            old.needs(packet).try_for_each(|need| kit.supply(context, need))
        })?;
        Ok(Recording::new(Arc::clone(&self.kit), packet).expect("every need was supplied"))
    }

    fn count_cells(&mut self, packet: &FramePacket) -> Commands {
        let cells = packet.cells.camera.iter().chain(&packet.cells.sun);
        self.cells_drawn.clear();
        self.cells_drawn.extend(cells.map(|cell| cell.serial));
        let cells_reused =
            self.cells_drawn.iter().filter(|c| self.kit.cells.contains_key(c)).count();
        Commands {
            cells_built: self.cells_drawn.len() - cells_reused,
            cells_reused,
            ..Commands::default()
        }
    }

    /// Replaces the kit with a changed copy, unless the change fails.
    fn revise_kit(
        &mut self,
        context: &Context,
        change: impl FnOnce(&mut Kit) -> Result<(), GpuError>,
    ) -> Result<(), GpuError> {
        let mut kit = Kit::clone(&self.kit);
        kit.cells.retain(|_, cell| cell.is_wanted());
        change(&mut kit)?;
        context.check()?;
        self.retired.push(std::mem::replace(&mut self.kit, kit.into()));
        self.release_retired_kits();
        Ok(())
    }

    fn release_retired_kits(&mut self) {
        let retired = std::mem::take(&mut self.retired).into_iter();
        self.retired = retired.filter_map(|kit| Arc::try_unwrap(kit).err()).collect();
    }
}
