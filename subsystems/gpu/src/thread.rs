//! The device thread, and the calls that other threads make to it.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use tactus_frame::{DeviceThread, Port};
use tactus_jobs::{Handle, Label, Spawner, promise};
use tactus_platform::{Priority, Thread, ThreadSpec};

use crate::device::GpuDevice;
use crate::workshop::Compiler;
use crate::{Adapter, Context, GpuError, GpuSettings, Target};

/// Owns the GPU thread. Dropping it finishes the queued calls, abandons the chores, and closes the
/// device.
pub struct GpuThread {
    /// Declared first, so that a build ends before the device is closed.
    compiler: DeviceThread<Compiler>,
    thread: DeviceThread<GpuDevice>,
    gpu: Gpu,
}

impl GpuThread {
    /// Starts the thread and returns at once. [`Gpu::adapter`] tells how opening the device went.
    /// Pipelines are built on a second thread, `gpu-compiler`, once `jobs` has time to spare.
    pub fn start(
        spec: ThreadSpec,
        target: Target,
        settings: GpuSettings,
        jobs: Spawner,
    ) -> io::Result<Self> {
        let low = ThreadSpec { priority: Priority::Low, ..spec.named("gpu-compiler") };
        let compiler = DeviceThread::start(low, |_| Compiler)?;
        let chore_count = Arc::default();
        let counter = Arc::clone(&chore_count);
        let open = move |doorbell| GpuDevice::open(target, settings, doorbell, counter);
        let thread = DeviceThread::start(spec, open)?;
        let link = Link { port: thread.port(), compiler: compiler.port(), jobs, chore_count };
        Ok(Self { compiler, thread, gpu: Gpu(Some(link.into())) })
    }

    /// A way to call this thread from any other.
    pub fn gpu(&self) -> Gpu {
        self.gpu.clone()
    }

    /// The OS thread, for reports.
    pub fn thread(&self) -> &Thread {
        self.thread.thread()
    }

    /// The thread that builds pipelines, for reports.
    pub fn compiler(&self) -> &Thread {
        self.compiler.thread()
    }
}

/// Sends calls and chores to the GPU thread. Calls run in the order in which they were sent.
#[derive(Clone)]
pub struct Gpu(Option<Arc<Link>>);

pub(crate) struct Link {
    pub(crate) port: Port<GpuDevice>,
    pub(crate) compiler: Port<Compiler>,
    pub(crate) jobs: Spawner,
    chore_count: Arc<AtomicUsize>,
}

impl Gpu {
    /// Stands for a GPU that is switched off. Every call fails with [`GpuError::Unavailable`].
    pub const NONE: Self = Self(None);

    /// The adapter, once it is open, or why there is none.
    pub fn adapter(&self) -> Handle<Adapter, GpuError> {
        self.call("gpu adapter", |context| Ok(context.adapter()))
    }

    /// Runs `work` in the profiler zone `name`. Whatever the device refuses fails the handle.
    ///
    /// Frames wait behind it, so long work belongs in a [`Chore`](crate::Chore).
    #[track_caller]
    pub fn call<T: Send + 'static>(
        &self,
        name: &'static str,
        work: impl FnOnce(&Context) -> Result<T, GpuError> + Send + 'static,
    ) -> Handle<T, GpuError> {
        let label = Label::new(name);
        self.command(name, move |device| device.call(&label, work))
    }

    /// Runs every queued chore to its end, whatever the budget. Frames wait behind it.
    pub fn finish_chores(&self) -> Handle<(), GpuError> {
        self.command("finish chores", GpuDevice::finish_chores)
    }

    /// About how many chores are unfinished.
    pub fn chore_count(&self) -> usize {
        self.link().map_or(0, |link| link.chore_count.load(Relaxed))
    }

    /// Calls `restore` on the GPU thread each time that a lost device has been replaced.
    pub fn after_reopening(&self, restore: impl FnMut() + Send + 'static) {
        if let Ok(link) = self.link() {
            link.port
                .post("note a restorer", |device| device.after_reopening.push(Box::new(restore)));
        }
    }

    #[track_caller]
    fn command<T: Send + 'static>(
        &self,
        name: &'static str,
        command: impl FnOnce(&mut GpuDevice) -> Result<T, GpuError> + Send + 'static,
    ) -> Handle<T, GpuError> {
        match self.link() {
            Ok(link) => link.port.call(name, command),
            Err(error) => failed(name, error),
        }
    }

    pub(crate) fn link(&self) -> Result<&Link, GpuError> {
        self.0.as_deref().ok_or_else(|| GpuError::Unavailable("it is switched off".into()))
    }
}

pub(crate) fn failed<T: Send + 'static>(
    name: &'static str,
    error: GpuError,
) -> Handle<T, GpuError> {
    let (promise, handle) = promise(name);
    promise.fulfil(Err(error));
    handle
}
