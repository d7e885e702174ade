//! Shows the canvas in a window, through resizes and lost surfaces.

use glam::UVec2;
use wgpu::CurrentSurfaceTexture as Acquired;
use wgpu::util::TextureBlitter;

use crate::GpuError;
use crate::target::WindowSurface;

pub(crate) struct Swapchain {
    window: WindowSurface,
    format: wgpu::TextureFormat,
    blitter: TextureBlitter,
    /// The size for which the surface is configured; `None` when it must be configured again.
    configured: Option<UVec2>,
}

impl Swapchain {
    pub(crate) fn new(
        window: WindowSurface,
        adapter: &wgpu::Adapter,
        device: &wgpu::Device,
    ) -> Result<Self, GpuError> {
        let formats = window.surface.get_capabilities(adapter).formats;
        let format = (formats.into_iter().find(wgpu::TextureFormat::is_srgb))
            .ok_or_else(|| GpuError::Surface("it has no sRGB format".into()))?;
        Ok(Self { window, format, blitter: TextureBlitter::new(device, format), configured: None })
    }

    /// Records a copy of `canvas` to the window's next image, and returns that image to present.
    /// There is none while the window is hidden or changing.
    pub(crate) fn copy_from(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &wgpu::TextureView,
        size: UVec2,
    ) -> Result<Option<wgpu::SurfaceTexture>, GpuError> {
        let image = self.acquire(device, size)?;
        if let Some(image) = &image {
            let view = image.texture.create_view(&Default::default());
            self.blitter.copy(device, encoder, canvas, &view);
        }
        Ok(image)
    }

    fn acquire(
        &mut self,
        device: &wgpu::Device,
        size: UVec2,
    ) -> Result<Option<wgpu::SurfaceTexture>, GpuError> {
        // One retry mends a stale surface. If it is stale again, so is this frame's size.
        for _ in 0..2 {
            if self.configured != Some(size) {
                self.configure(device, size);
            }
            match self.window.surface.get_current_texture() {
                Acquired::Success(image) => return Ok(Some(image)),
                Acquired::Suboptimal(image) => {
                    self.configured = None;
                    return Ok(Some(image));
                }
                Acquired::Timeout | Acquired::Occluded => break,
                Acquired::Outdated | Acquired::Validation => self.configured = None,
                Acquired::Lost => {
                    self.configured = None;
                    self.window.renew()?;
                }
            }
        }
        Ok(None)
    }

    fn configure(&mut self, device: &wgpu::Device, size: UVec2) {
        let configuration = wgpu::SurfaceConfiguration {
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            format: self.format,
            color_space: Default::default(),
            width: size.x,
            height: size.y,
            present_mode: wgpu::PresentMode::Fifo,
            desired_maximum_frame_latency: 2,
            alpha_mode: wgpu::CompositeAlphaMode::Auto,
            view_formats: Vec::new(),
        };
        self.window.surface.configure(device, &configuration);
        self.configured = Some(size);
    }
}
