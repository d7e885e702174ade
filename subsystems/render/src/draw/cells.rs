//! Draws cells of static proxies: from cached commands, or directly until those are made.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::cast_slice;
use tactus_gpu::{CANVAS_FORMAT, Context, GpuError};
use wgpu::{BufferUsages, RenderPass};

use super::kit::Kit;
use super::models::Draws;
use super::stream::Stream;
use super::variant::Pass;
use super::{DEPTH_FORMAT, SHADOW_FORMAT};
use crate::FramePacket;
use crate::prepare::BakedCell;

/// A render bundle for each view. They keep the cell's instance buffer alive.
pub(crate) struct Bundles {
    device: u64,
    solid: wgpu::RenderBundle,
    shadow: wgpu::RenderBundle,
}

impl Bundles {
    /// `None` while a fallback would have to be cached.
    pub(super) fn new(
        context: &Context,
        kit: &Kit,
        cell: &BakedCell,
    ) -> Result<Option<Self>, GpuError> {
        if Draws::of_both_views(kit, cell)
            .into_iter()
            .flat_map(Draws::missing_pipelines)
            .next()
            .is_some()
        {
            return Ok(None);
        }
        let bytes: &[u8] = cast_slice(&cell.instances);
        let instances = context.buffer("static cell", bytes.len() as u64, BufferUsages::VERTEX)?;
        context.queue().write_buffer(&instances, 0, bytes);
        let [solid, shadow] =
            [Pass::Solid, Pass::Shadow].map(|pass| bundle(kit, pass, cell, &instances));
        context.check().map(|()| Some(Self { device: kit.device, solid, shadow }))
    }
}

fn bundle(kit: &Kit, pass: Pass, cell: &BakedCell, instances: &wgpu::Buffer) -> wgpu::RenderBundle {
    let (color_formats, format, sample_count): (&[_], _, _) = match pass {
        Pass::Shadow => (&[], SHADOW_FORMAT, 1),
        _ => (&[Some(CANVAS_FORMAT)], DEPTH_FORMAT, kit.pipelines.settings.samples),
    };
    let depth_stencil = Some(wgpu::RenderBundleDepthStencil {
        format,
        depth_read_only: false,
        stencil_read_only: true,
    });
    let mut encoder =
        kit.pipelines.device.create_render_bundle_encoder(&wgpu::RenderBundleEncoderDescriptor {
            label: Some("static cell"),
            color_formats,
            depth_stencil,
            sample_count,
            multiview: None,
        });
    Draws::of_cell(kit, pass, cell).record(&mut encoder, instances.slice(..));
    encoder.finish(&Default::default())
}

/// The cells of one frame that had no bundles when it was recorded. Their instances go end to end
/// in a stream.
#[derive(Default)]
pub(super) struct FreshCells {
    /// Where each starts in the stream, by the cell's address.
    offsets: HashMap<usize, u64>,
    pub(super) bytes: u64,
}

impl FreshCells {
    pub(super) fn of(packet: &FramePacket) -> Self {
        let mut fresh = Self::default();
        let is_fresh =
            |cell: &&Arc<BakedCell>| cell.bundles.get().is_none() && !cell.instances.is_empty();
        for cell in packet.cells.each().filter(is_fresh) {
            fresh.offsets.insert(Arc::as_ptr(cell).addr(), fresh.bytes);
            fresh.bytes += size_of_val(&cell.instances[..]) as u64;
        }
        fresh
    }

    fn offset(&self, cell: &Arc<BakedCell>) -> Option<u64> {
        self.offsets.get(&Arc::as_ptr(cell).addr()).copied()
    }

    /// Those of `cells` that are fresh, each with its place in the stream.
    pub(super) fn among<'a>(
        &self,
        cells: impl IntoIterator<Item = &'a Arc<BakedCell>>,
    ) -> impl Iterator<Item = (&'a BakedCell, u64)> {
        cells.into_iter().filter_map(|cell| Some((&**cell, self.offset(cell)?)))
    }

    /// Draws all of `cells`, fresh or not. It may leave nothing bound.
    pub(super) fn draw<'a>(
        &self,
        recorder: &mut RenderPass<'a>,
        kit: &'a Kit,
        pass: Pass,
        cells: &'a [Arc<BakedCell>],
    ) {
        for (cell, offset) in self.among(cells) {
            let instances = kit.streams.buffer(Stream::FreshCells).slice(offset..);
            Draws::of_cell(kit, pass, cell).record(recorder, instances);
        }
        let cached = cells.iter().filter(|cell| self.offset(cell).is_none());
        let cached = cached.filter_map(|cell| cell.bundles.get());
        // A cell from before a loss of the device is baked again as its models return.
        let usable = cached.filter(|bundles| bundles.device == kit.device);
        recorder.execute_bundles(
            usable.map(|both| if pass == Pass::Shadow { &both.shadow } else { &both.solid }),
        );
    }
}
