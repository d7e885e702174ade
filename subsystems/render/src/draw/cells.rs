//! The cached commands that draw a cell of static proxies.

use std::sync::{Arc, Weak};

use tactus_gpu::{CANVAS_FORMAT, Context, GpuError};

use super::kit::Kit;
use super::pipelines::Pass;
use super::stream::filled_buffer;
use super::{DEPTH_FORMAT, SHADOW_FORMAT};
use crate::prepare::{BakedCell, Batch};

/// A render bundle for each view. They keep the cell's instance buffer alive.
#[derive(Clone)]
pub(super) struct CachedCell {
    pub(super) solid: wgpu::RenderBundle,
    pub(super) shadow: wgpu::RenderBundle,
    /// Whether all its models had been uploaded. If not, an upload makes it out of date.
    pub(super) is_complete: bool,
    source: Weak<BakedCell>,
}

impl CachedCell {
    pub(super) fn new(
        context: &Context,
        kit: &mut Kit,
        cell: &Arc<BakedCell>,
    ) -> Result<Self, GpuError> {
        let instances =
            filled_buffer(context, "static cell", &cell.instances, wgpu::BufferUsages::VERTEX)?;
        Ok(Self {
            solid: bundle(kit, Pass::Solid, &cell.solid, &instances),
            shadow: bundle(kit, Pass::Shadow, &cell.shadow, &instances),
            is_complete: cell.solid.iter().all(|batch| kit.models.can_draw(batch)),
            source: Arc::downgrade(cell),
        })
    }

    /// Whether a scene or a packet still has the cell that this draws.
    pub(super) fn is_wanted(&self) -> bool {
        self.source.strong_count() > 0
    }
}

fn bundle(
    kit: &mut Kit,
    pass: Pass,
    batches: &[Batch],
    instances: &wgpu::Buffer,
) -> wgpu::RenderBundle {
    kit.models.variants(pass, batches).for_each(|variant| kit.pipelines.build(variant));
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
    encoder.set_bind_group(0, kit.binding(pass), &[]);
    kit.models.record(&mut encoder, &kit.pipelines, pass, batches, instances);
    encoder.finish(&Default::default())
}
