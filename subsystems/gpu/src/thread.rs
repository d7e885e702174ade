//! The device thread, and the calls that other threads make to it.

use std::io;

use tactus_frame::{Device, DeviceThread, Port};
use tactus_jobs::Handle;
use tactus_platform::{Thread, ThreadSpec};

use crate::{Adapter, Context, GpuError, Picture, Target};

/// Owns the GPU thread. Dropping it finishes the queued calls and closes the device.
pub struct GpuThread(DeviceThread<GpuDevice>);

impl GpuThread {
    /// Starts the thread and returns at once. [`Gpu::adapter`] tells how opening the device went.
    pub fn start(spec: ThreadSpec, target: Target) -> io::Result<Self> {
        let open = |_| GpuDevice { context: Context::open(target) };
        DeviceThread::start(spec, open).map(Self)
    }

    /// A way to call this thread from any other.
    pub fn gpu(&self) -> Gpu {
        Gpu(self.0.port())
    }

    /// The OS thread, for reports.
    pub fn thread(&self) -> &Thread {
        self.0.thread()
    }
}

/// Sends calls to the GPU thread. They run in the order in which they were sent.
#[derive(Clone)]
pub struct Gpu(pub(crate) Port<GpuDevice>);

impl Gpu {
    /// The adapter, once it is open, or why there is none.
    pub fn adapter(&self) -> Handle<Adapter, GpuError> {
        self.call("gpu adapter", |context| Ok(context.adapter()))
    }

    /// The last frame that was drawn before this call.
    pub fn read_frame(&self) -> Handle<Picture, GpuError> {
        self.call("read frame", |context| context.read_frame())
    }

    /// Runs `work` in the profiler zone `name`. Whatever the device refuses fails the handle.
    pub fn call<T: Send + 'static>(
        &self,
        name: &'static str,
        work: impl FnOnce(&mut Context) -> Result<T, GpuError> + Send + 'static,
    ) -> Handle<T, GpuError> {
        self.0.call(name, |device: &mut GpuDevice| {
            let context = device.context.as_mut().map_err(|error| error.clone())?;
            // A refusal here was left by a call that panicked, and is not this call's fault.
            if let lost @ Err(GpuError::Lost(_)) = context.check() {
                lost?;
            }
            let result = work(context);
            context.check().and(result)
        })
    }
}

pub(crate) struct GpuDevice {
    pub(crate) context: Result<Context, GpuError>,
}

impl Device for GpuDevice {
    type Message = std::convert::Infallible;
}
