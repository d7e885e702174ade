//! The calling side of the renderer.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, MutexGuard, Weak};

use arc_swap::ArcSwap;
use tactus_gpu::{Context, Gpu, GpuError, OnGpu};
use tactus_jobs::Handle;
use tactus_platform::Mutex;
use tactus_profiler::trace::names::DRAW_FRAME;

use super::fill::Fill;
use super::kit::Kit;
use super::painter::Painter;
use super::passes::Recording;
use super::{Commands, Quality, Settings};
use crate::slots::Lease;
use crate::{FramePacket, Model};

/// Sends frames to the GPU thread, and the models of [`Models`](crate::Models). Any thread may use
/// a clone.
#[derive(Clone)]
pub struct Renderer(Arc<Shared>);

struct Shared {
    gpu: Gpu,
    quality: Quality,
    /// The GPU thread's kit, as of the last frame.
    kit: ArcSwap<Weak<OnGpu<Kit>>>,
    /// The slots that have been filled, by their index. Only the GPU thread takes the lock.
    library: Mutex<HashMap<u32, Weak<Lease>>>,
}

impl Renderer {
    /// Returns at once. Renderers on one GPU thread share the quality of the first.
    pub fn new(gpu: Gpu, quality: Quality) -> Self {
        let (kit, library) = Default::default();
        let renderer = Self(Shared { gpu, quality, kit, library }.into());
        let restorer = renderer.clone();
        renderer.gpu().after_reopening(move || restorer.restore());
        // An error here is also that of the first frame.
        drop(renderer.call("prepare to draw", |_, _| Ok(())));
        renderer
    }

    /// The thread that it draws on.
    pub fn gpu(&self) -> &Gpu {
        &self.0.gpu
    }

    /// Records the passes of a prepared `packet`, as jobs on the calling thread's workers.
    ///
    /// It reads only what never changes, so it waits neither for the GPU thread nor for GL's
    /// context lock, and models may come and go meanwhile. If the packet needs something that only
    /// that thread can make, such as a larger buffer or a new size, this does nothing and
    /// [`draw`](Self::draw) records instead.
    pub fn record(&self, packet: &mut FramePacket) {
        let kit = self.0.kit.load().upgrade();
        let recording = kit.and_then(|kit| Recording::new(kit, packet));
        packet.commands =
            Commands { recorded_on_workers: recording.is_some(), recording, ..Commands::default() };
    }

    /// Draws and presents `packet`, and gives it back when the GPU is ready for another.
    pub fn draw(&self, mut packet: FramePacket) -> Handle<FramePacket, GpuError> {
        self.call(DRAW_FRAME, |painter, context| {
            painter.draw(context, &mut packet, false).map(|()| packet)
        })
    }

    /// As [`draw`](Self::draw), but waits for any pipeline and draws no fallback. For screenshots.
    pub fn draw_finished(&self, mut packet: FramePacket) -> Handle<FramePacket, GpuError> {
        self.call("draw finished frame", |painter, context| {
            painter.draw(context, &mut packet, true).map(|()| packet)
        })
    }

    pub(crate) fn upload(
        &self,
        slot: &Arc<Lease>,
        fill: u64,
        model: Arc<Model>,
    ) -> Handle<(), GpuError> {
        self.gpu().start("upload model", Fill::new(self.clone(), Arc::downgrade(slot), fill, model))
    }

    /// Uploads the model of every live slot to a new device.
    fn restore(&self) {
        for slot in self.library().values().filter_map(Weak::upgrade) {
            if let Some(content) = slot.content()
                && let Some(model) = &content.model
            {
                drop(self.upload(&slot, content.fill, Arc::clone(model)));
            }
        }
    }

    pub(super) fn library(&self) -> MutexGuard<'_, HashMap<u32, Weak<Lease>>> {
        self.0.library.lock()
    }

    pub(super) fn painter(&self, context: &Context) -> Result<Rc<RefCell<Painter>>, GpuError> {
        let settings = || Settings::new(context, self.0.quality);
        context.resident(|context| Painter::new(context, self.gpu().clone(), settings()))
    }

    fn call<T: Send + 'static>(
        &self,
        name: &'static str,
        work: impl FnOnce(&mut Painter, &Context) -> Result<T, GpuError> + Send + 'static,
    ) -> Handle<T, GpuError> {
        let renderer = self.clone();
        self.gpu().call(name, move |context| {
            let painter = renderer.painter(context)?;
            let painter = &mut *painter.borrow_mut();
            let result = work(painter, context);
            let kit = Arc::downgrade(&painter.kit);
            if !renderer.0.kit.load().ptr_eq(&kit) {
                renderer.0.kit.store(kit.into());
            }
            result
        })
    }
}
