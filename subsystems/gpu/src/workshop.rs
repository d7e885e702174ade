//! Builds shaders and pipelines off the frame.
//!
//! No background thread may call wgpu. Each call takes locks that recording and submitting a frame
//! need too: those of its tables of resources, of the device's error scopes, and of the driver.

use tactus_frame::Device;
use tactus_jobs::{Handle, Tier, block_on};
use wgpu::ErrorFilter;

use crate::thread::failed;
use crate::{Allowance, Chore, Context, Gpu, GpuError, Step};

/// The thread that runs builds. Its priority is low, but other programs cannot starve it.
pub(crate) struct Compiler;

impl Device for Compiler {
    type Message = std::convert::Infallible;
}

/// The device, as a build sees it on whichever thread it runs.
pub struct Workshop {
    device: wgpu::Device,
    serial: u64,
}

impl Workshop {
    /// As [`Context::serial`].
    pub fn serial(&self) -> u64 {
        self.serial
    }

    /// What `create` makes, unless the device refuses any of it.
    pub fn make<T>(&self, create: impl FnOnce(&wgpu::Device) -> T) -> Result<T, GpuError> {
        // A scope belongs to its thread, so no call on the GPU thread is blamed.
        let [memory, internal, validation] =
            [ErrorFilter::OutOfMemory, ErrorFilter::Internal, ErrorFilter::Validation];
        let outer = self.device.push_error_scope(memory);
        let middle = self.device.push_error_scope(internal);
        let inner = self.device.push_error_scope(validation);
        let made = create(&self.device);
        let errors = [inner, middle, outer].map(|scope| block_on(scope.pop()));
        errors.into_iter().flatten().next().map_or(Ok(made), |error| Err(GpuError::refused(error)))
    }
}

impl Context {
    /// For building something at once, on this thread.
    pub fn workshop(&self) -> Workshop {
        Workshop { device: self.device().clone(), serial: self.serial() }
    }
}

impl Gpu {
    /// Runs `work` on the compiler thread, in its turn as background work.
    ///
    /// GL compiles under its one context lock, which would keep the GPU thread waiting in the
    /// middle of a frame. There `work` is a chore that takes a whole frame's budget.
    #[track_caller]
    pub fn build<T: Send + 'static>(
        &self,
        name: &'static str,
        work: impl FnOnce(&Workshop) -> Result<T, GpuError> + Send + 'static,
    ) -> Handle<T, GpuError> {
        let (gpu, compiler, jobs) = match self.link() {
            Ok(link) => (self.clone(), link.compiler.clone(), &link.jobs),
            Err(error) => return failed(name, error),
        };
        let elsewhere = self.call("lend the device", |context| {
            Ok((context.backend() != wgpu::Backend::Gl).then(|| context.workshop()))
        });
        jobs.spawn(Tier::Background, name, async move {
            match elsewhere.await? {
                Some(workshop) => {
                    compiler.call(name, move |_| work(&workshop)).cancel_on_drop().await
                }
                None => gpu.start(name, Build(Some(work))).cancel_on_drop().await,
            }
        })
    }
}

struct Build<F>(Option<F>);

impl<T, F> Chore for Build<F>
where
    T: Send + 'static,
    F: FnOnce(&Workshop) -> Result<T, GpuError> + Send + 'static,
{
    type Output = T;

    fn advance(
        &mut self,
        context: &Context,
        allowance: &mut Allowance,
    ) -> Result<Step<T>, GpuError> {
        allowance.forfeit();
        self.0.take().expect("it has one turn")(&context.workshop()).map(Step::Done)
    }
}
