//! Work that the GPU thread does a piece at a time.

use std::task::Poll;

use tactus_jobs::Handle;

use crate::{Allowance, Context, Gpu, GpuError};

/// Work that is too long for one call.
pub trait Chore: Send + 'static {
    /// What its handle gives.
    type Output: Send + 'static;

    /// Works until it is done or `allowance` is spent.
    fn advance(
        &mut self,
        context: &Context,
        allowance: &mut Allowance,
    ) -> Result<Poll<Self::Output>, GpuError>;

    /// What its handle gives when the device or the chore itself has failed with `error`.
    fn fail(&mut self, error: GpuError) -> Result<Self::Output, GpuError> {
        Err(error)
    }
}

impl Gpu {
    /// Runs `chore` to its end.
    pub fn start<C: Chore>(&self, name: &'static str, mut chore: C) -> Handle<C::Output, GpuError> {
        self.0.call(name, move |device| {
            let mut run = || loop {
                let context = device.context.as_ref().map_err(GpuError::clone)?;
                let step = chore.advance(context, &mut Allowance::new(1 << 30))?;
                context.queue().submit([]);
                if let Poll::Ready(output) = context.check().map(|()| step)? {
                    return Ok(output);
                }
            };
            run().or_else(|error| chore.fail(error))
        })
    }
}
