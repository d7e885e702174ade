//! Where frames go.

use std::fmt::Debug;
use std::sync::Arc;

use wgpu::rwh::{HasDisplayHandle, HasWindowHandle};

use crate::GpuError;
use crate::error::one_line;

/// Where the GPU thread sends its frames. Each frame brings its own size.
pub struct Target(pub(crate) Option<WindowSurface>);

impl Target {
    /// Frames stay in a texture, from which they can be read back.
    pub fn offscreen() -> Self {
        Self(None)
    }

    /// Frames are also shown in `window`. Call this on the main thread, as some systems demand.
    pub fn window<W>(window: Arc<W>) -> Result<Self, GpuError>
    where
        W: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static,
    {
        let instance = new_instance(Some(Box::new(Arc::clone(&window))));
        let surface = new_surface(&instance, window.clone())?;
        Ok(Self(Some(WindowSurface { surface, instance, window })))
    }
}

/// A surface, with what it takes to make it again.
pub(crate) struct WindowSurface {
    pub(crate) surface: wgpu::Surface<'static>,
    pub(crate) instance: wgpu::Instance,
    window: Arc<dyn wgpu::DisplayAndWindowHandle>,
}

impl WindowSurface {
    /// Replaces a surface that the window system has lost.
    pub(crate) fn renew(&mut self) -> Result<(), GpuError> {
        self.surface = new_surface(&self.instance, Arc::clone(&self.window))?;
        Ok(())
    }
}

pub(crate) fn new_instance(
    display: Option<Box<dyn wgpu::wgt::WgpuHasDisplayHandle>>,
) -> wgpu::Instance {
    let descriptor = wgpu::InstanceDescriptor {
        // wgpu always validates calls. The drivers' debug layers are slow and print, so they
        // are left to `WGPU_VALIDATION` and `WGPU_DEBUG`.
        flags: wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL,
        display,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    wgpu::Instance::new(descriptor.with_env())
}

fn new_surface(
    instance: &wgpu::Instance,
    window: Arc<dyn wgpu::DisplayAndWindowHandle>,
) -> Result<wgpu::Surface<'static>, GpuError> {
    instance.create_surface(window).map_err(|error| GpuError::Surface(one_line(error)))
}
