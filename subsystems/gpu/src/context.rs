//! The open device, as calls on the GPU thread see it.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::UVec2;
use tactus_jobs::block_on;

use crate::canvas::Canvas;
use crate::error::{Faults, one_line};
use crate::swapchain::Swapchain;
use crate::target::new_instance;
use crate::{GpuError, Picture, Target};

/// The adapter that the GPU thread opened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Adapter {
    /// The driver's name for it.
    pub name: String,
    /// `vulkan`, `gl`, `metal` or `dx12`.
    pub backend: &'static str,
    /// Whether it draws on the CPU, as llvmpipe does.
    pub is_software: bool,
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} through {}", self.name, self.backend)
    }
}

/// The device, its queue and the target. It exists only on the GPU thread.
pub struct Context {
    /// Declared first, so that they are dropped before the device that they use.
    residents: RefCell<HashMap<TypeId, Rc<dyn Any>>>,
    serial: u64,
    swapchain: Option<Swapchain>,
    canvas: Option<Canvas>,
    previous_frame: Option<wgpu::SubmissionIndex>,
    faults: Arc<Faults>,
    queue: wgpu::Queue,
    device: wgpu::Device,
    adapter: wgpu::Adapter,
}

impl Context {
    pub(crate) fn open(Target(window): Target) -> Result<Self, GpuError> {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);

        let instance = window.as_ref().map_or_else(|| new_instance(None), |w| w.instance.clone());
        let adapter =
            block_on(
                instance.request_adapter(&wgpu::RequestAdapterOptions {
                    power_preference: wgpu::PowerPreference::from_env()
                        .unwrap_or(wgpu::PowerPreference::HighPerformance),
                    compatible_surface: window.as_ref().map(|window| &window.surface),
                    ..Default::default()
                }),
            )
            .map_err(|_| no_adapter())?;
        let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            ..Default::default()
        }))
        .map_err(|error| GpuError::Unavailable(one_line(error)))?;
        let faults = Faults::watch(&device);
        let swapchain =
            window.map(|window| Swapchain::new(window, &adapter, &device)).transpose()?;
        Ok(Self {
            residents: RefCell::default(),
            // Only uniqueness matters, which the addition gives under any ordering.
            serial: NEXT_SERIAL.fetch_add(1, Ordering::Relaxed),
            swapchain,
            canvas: None,
            previous_frame: None,
            faults,
            queue,
            device,
            adapter,
        })
    }

    /// The device, for creating resources.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The queue. No other thread may call it.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// Which adapter this is.
    pub fn adapter(&self) -> Adapter {
        let info = self.adapter.get_info();
        Adapter {
            name: info.name,
            backend: info.backend.to_str(),
            is_software: info.device_type == wgpu::DeviceType::Cpu,
        }
    }

    /// Whether attachments of `format` can have `samples` samples per pixel.
    pub fn can_multisample(&self, format: wgpu::TextureFormat, samples: u32) -> bool {
        self.adapter.get_texture_format_features(format).flags.sample_count_supported(samples)
    }

    /// Fails if the device has refused anything since the last check, or is lost. Every call ends
    /// with this; use it earlier to avoid keeping an invalid resource.
    pub fn check(&self) -> Result<(), GpuError> {
        self.faults.take()
    }

    /// Tells this device from every other that the process has opened.
    pub fn serial(&self) -> u64 {
        self.serial
    }

    /// State, such as pipelines, that stays on the GPU thread and lives as long as the device.
    /// There is one `S` per type, which `create` makes at first use.
    pub fn resident<S: 'static>(
        &self,
        create: impl FnOnce(&Self) -> Result<S, GpuError>,
    ) -> Result<Rc<RefCell<S>>, GpuError> {
        if let Some(resident) = self.residents.borrow().get(&TypeId::of::<S>()) {
            return Ok(Rc::clone(resident).downcast().expect("keyed by its type"));
        }
        let state = create(self);
        let resident = Rc::new(RefCell::new(self.check().and(state)?));
        self.residents.borrow_mut().insert(TypeId::of::<S>(), resident.clone());
        Ok(resident)
    }

    /// Lets `record` draw to a canvas of `size` pixels, submits that, and presents it with vsync.
    /// Returns when the frame before this one has left the GPU. A frame with no area is skipped.
    pub fn draw_frame(
        &mut self,
        size: UVec2,
        record: impl FnOnce(
            &Self,
            &mut wgpu::CommandEncoder,
            &wgpu::TextureView,
        ) -> Result<(), GpuError>,
    ) -> Result<(), GpuError> {
        if size.min_element() == 0 {
            return Ok(());
        }
        let canvas = self.canvas(size)?;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(self, &mut encoder, canvas.view())?;
        self.present(canvas, [encoder.finish()])
    }

    /// A canvas of `size` pixels: the last frame's, if that fits. Any thread may record to it.
    pub fn canvas(&self, size: UVec2) -> Result<Canvas, GpuError> {
        self.check_side("a frame's side in pixels", size)?;
        let reusable = self.canvas.clone().filter(|canvas| canvas.size() == size);
        let canvas = reusable.unwrap_or_else(|| Canvas::new(self, size));
        self.check().map(|()| canvas)
    }

    /// Submits `commands`, which draw to `canvas`, and presents that with vsync. Returns when the
    /// frame before this one has left the GPU.
    pub fn present(
        &mut self,
        canvas: Canvas,
        commands: impl IntoIterator<Item = wgpu::CommandBuffer>,
    ) -> Result<(), GpuError> {
        self.check()?;
        let (mut image, mut copy) = (None, None);
        if let Some(chain) = &mut self.swapchain {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            image = chain.copy_from(&self.device, &mut encoder, canvas.view(), canvas.size())?;
            copy = Some(encoder.finish());
        }
        let submission = self.queue.submit(commands.into_iter().chain(copy));
        self.check()?;
        self.canvas = Some(canvas);
        if let Some(image) = image {
            self.queue.present(image);
        }
        self.previous_frame.replace(submission).map_or(Ok(()), |previous| self.wait_for(previous))
    }

    pub(crate) fn read_frame(&self) -> Result<Picture, GpuError> {
        self.canvas.as_ref().ok_or(GpuError::NoFrame)?.read(self)
    }

    pub(crate) fn wait_for(&self, submission: wgpu::SubmissionIndex) -> Result<(), GpuError> {
        // The index of a refused submission is not one that can be waited for.
        self.check()?;
        let wait = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
        self.device.poll(wait).map_err(GpuError::refused)?;
        self.check()
    }
}

/// wgpu's own message lists every backend that it has heard of.
fn no_adapter() -> GpuError {
    GpuError::Unavailable(match std::env::var("WGPU_BACKEND") {
        Ok(backend) => format!("no adapter was found for WGPU_BACKEND={backend}"),
        Err(_) => "no installed graphics driver offers an adapter".into(),
    })
}
