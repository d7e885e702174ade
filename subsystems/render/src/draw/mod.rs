//! The stages that need a GPU: recording on the workers, and submitting on the GPU thread.

mod bindings;
mod cells;
mod fill;
mod glyphs;
mod kit;
mod materials;
mod models;
mod painter;
mod passes;
mod pipelines;
mod stream;
mod transfer;
mod variant;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, PoisonError, RwLock, Weak};

use tactus_gpu::{CANVAS_FORMAT, Context, Gpu, GpuError, OnGpu};
use tactus_jobs::Handle;

use crate::slots::Lease;
use crate::{FramePacket, Model};
pub(crate) use cells::Bundles;
use fill::Fill;
use kit::Kit;
pub(crate) use materials::PartData;
pub(crate) use models::Uploaded;
use painter::Painter;
use passes::Recording;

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

/// What became of a packet after it was prepared.
#[derive(Default)]
pub(crate) struct Commands {
    recording: Option<Recording>,
    pub(crate) recorded_on_workers: bool,
    pub(crate) cells_built: usize,
    pub(crate) cells_reused: usize,
}

/// Sends models and frames to the GPU thread. Any thread may use a clone.
#[derive(Clone)]
pub struct Renderer {
    gpu: Gpu,
    quality: Quality,
    /// The GPU thread's kit, as of this renderer's last call.
    kit: Arc<RwLock<Weak<OnGpu<Kit>>>>,
}

impl Renderer {
    /// Returns at once. Renderers on one GPU thread share its models, and the quality of the
    /// first that is used.
    pub fn new(gpu: Gpu, quality: Quality) -> Self {
        Self { gpu, quality, kit: Arc::default() }
    }

    /// The thread that it draws on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub(crate) fn upload(
        &self,
        slot: &Arc<Lease>,
        fill: u64,
        model: Arc<Model>,
    ) -> Handle<(), GpuError> {
        self.gpu.start("upload model", Fill::new(self.clone(), Arc::downgrade(slot), fill, model))
    }

    fn painter(&self, context: &Context) -> Result<Rc<RefCell<Painter>>, GpuError> {
        let settings = || Settings::new(context, self.quality);
        context.resident(|context| Painter::new(context, self.gpu.clone(), settings()))
    }

    /// Records the passes of a prepared `packet`, as jobs on the calling thread's workers.
    ///
    /// It never waits for the GPU thread. If the packet needs something that only that thread can
    /// make, such as a larger buffer, this does nothing and [`draw`](Self::draw) records instead.
    pub fn record(&self, packet: &mut FramePacket) {
        let kit = self.kit.try_read().ok().and_then(|kit| kit.upgrade());
        let recording = kit.and_then(|kit| Recording::new(kit, packet));
        packet.commands =
            Commands { recorded_on_workers: recording.is_some(), recording, ..Commands::default() };
    }

    /// Draws and presents `packet`, and gives it back when the GPU is ready for another.
    pub fn draw(&self, mut packet: FramePacket) -> Handle<FramePacket, GpuError> {
        self.call("draw frame", |painter, context| {
            painter.draw(context, &mut packet).map(|()| packet)
        })
    }

    fn call<T: Send + 'static>(
        &self,
        name: &'static str,
        work: impl FnOnce(&mut Painter, &mut Context) -> Result<T, GpuError> + Send + 'static,
    ) -> Handle<T, GpuError> {
        let (renderer, shared) = (self.clone(), Arc::clone(&self.kit));
        self.gpu.call(name, move |context| {
            let painter = renderer.painter(context)?;
            let painter = &mut *painter.borrow_mut();
            let result = work(painter, context);
            let kit = Arc::downgrade(&painter.kit);
            // Writing makes a `record` that runs at the same instant give up.
            if !shared.read().is_ok_and(|shared| shared.ptr_eq(&kit)) {
                *shared.write().unwrap_or_else(PoisonError::into_inner) = kit;
            }
            result
        })
    }
}
