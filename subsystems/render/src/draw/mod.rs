//! The stage that runs on the GPU thread.

mod bindings;
mod models;
mod painter;
mod pipelines;
mod stream;
mod textures;

use tactus_gpu::{CANVAS_FORMAT, Context, Gpu, GpuError};
use tactus_jobs::Handle;

use crate::{FramePacket, Model};
use painter::Painter;

const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
const SHADOW_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth16Unorm;

/// The trade between looks and speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quality {
    /// `Fine` on a GPU, and `Fast` on an adapter that draws with the CPU.
    #[default]
    Auto,
    /// No antialiasing, and a narrow shadow filter.
    Fast,
    /// 4× multisampling, a larger shadow map with a wider filter, and anisotropic textures.
    Fine,
}

/// What a [`Quality`] means on one device.
#[derive(Clone, Copy)]
struct Settings {
    fine: bool,
    samples: u32,
    shadow_map_side: u32,
}

impl Settings {
    fn new(context: &Context, quality: Quality) -> Self {
        let fine = match quality {
            Quality::Auto => !context.adapter().is_software,
            chosen => chosen == Quality::Fine,
        };
        let can_multisample = |format| context.can_multisample(format, 4);
        let multisample = fine && can_multisample(CANVAS_FORMAT) && can_multisample(DEPTH_FORMAT);
        let largest = context.device().limits().max_texture_dimension_2d;
        Self {
            fine,
            samples: if multisample { 4 } else { 1 },
            shadow_map_side: largest.min(if fine { 3072 } else { 1536 }),
        }
    }
}

/// Sends models and frames to the GPU thread. Any thread may use a clone.
#[derive(Clone)]
pub struct Renderer {
    gpu: Gpu,
    quality: Quality,
}

impl Renderer {
    /// Returns at once. Renderers on one GPU thread share its models, and the quality of the
    /// first that is used.
    pub fn new(gpu: Gpu, quality: Quality) -> Self {
        Self { gpu, quality }
    }

    /// Copies `model` to the GPU and builds its pipelines. Frames sent after this call show it.
    pub fn upload(&self, model: Model) -> Handle<(), GpuError> {
        self.call("upload model", move |painter, context| painter.upload(context, &model))
    }

    /// Draws and presents `packet`, and gives it back when the GPU is ready for another.
    pub fn draw(&self, packet: FramePacket) -> Handle<FramePacket, GpuError> {
        self.call("draw frame", |painter, context| painter.draw(context, &packet).map(|()| packet))
    }

    fn call<T: Send + 'static>(
        &self,
        name: &'static str,
        work: impl FnOnce(&mut Painter, &mut Context) -> Result<T, GpuError> + Send + 'static,
    ) -> Handle<T, GpuError> {
        let quality = self.quality;
        let create =
            move |context: &Context| Painter::new(context, Settings::new(context, quality));
        self.gpu.call_with(name, create, work)
    }
}
