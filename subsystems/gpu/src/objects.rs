//! What a game holds of the GPU's memory.

use std::fmt;
use std::sync::Arc;

use glam::{UVec2, uvec2};

use crate::{Context, Gpu, GpuError, OnGpu};

/// A resource, with the serial number of the device that made it.
#[derive(Clone)]
pub(crate) struct Shared<T: Send + 'static>(Arc<OnGpu<T>>, u64);

impl<T: Send + 'static> Shared<T> {
    pub(crate) fn new(gpu: &Gpu, device: u64, resource: T) -> Self {
        Self(gpu.guard(resource).into(), device)
    }

    pub(crate) fn on(&self, context: &Context) -> Result<&T, GpuError> {
        let is_here = self.1 == context.serial();
        is_here
            .then_some(&**self.0)
            .ok_or_else(|| GpuError::Lost("this was made before that".into()))
    }
}

/// Bytes on the GPU, from [`Gpu::upload_buffer`]. They are freed with the last clone.
#[derive(Clone)]
pub struct Buffer {
    pub(crate) shared: Shared<wgpu::Buffer>,
    pub(crate) size: usize,
}

impl Buffer {
    /// Its length in bytes.
    pub fn size(&self) -> usize {
        self.size
    }
}

/// An sRGB picture on the GPU, from [`Gpu::upload_texture`]. It is freed with the last clone.
#[derive(Clone)]
pub struct Texture(pub(crate) Shared<wgpu::Texture>);

impl Texture {
    /// Its size in pixels.
    pub fn size(&self) -> UVec2 {
        uvec2(self.0.0.width(), self.0.0.height())
    }
}

/// A compute shader that is ready to run, from [`Gpu::compile`].
#[derive(Clone)]
pub struct Kernel(pub(crate) Shared<wgpu::ComputePipeline>);

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({} bytes)", self.size)
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({}x{})", self.size().x, self.size().y)
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Kernel")
    }
}
