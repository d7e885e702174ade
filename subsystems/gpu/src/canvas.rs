//! The texture that frames are drawn to, and reading it back.

use glam::{UVec2, uvec2};

use crate::{Context, GpuError};

/// The format of the canvas. Shaders write linear light, and the GPU encodes it.
pub const CANVAS_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

const BYTES_PER_PIXEL: u32 = 4;

/// A frame, read back from the GPU.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// sRGB pixels of four bytes, row by row from the top, with no padding.
    pub rgba: Vec<u8>,
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Picture({}x{})", self.width, self.height)
    }
}

/// The texture that a frame is drawn to, from [`Context::canvas`].
#[derive(Clone)]
pub struct Canvas {
    view: wgpu::TextureView,
}

impl Canvas {
    pub(crate) fn new(context: &Context, size: UVec2) -> Self {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_SRC;
        Self { view: context.attachment("canvas", size, CANVAS_FORMAT, 1, usage) }
    }

    /// The view to use as an attachment.
    pub fn view(&self) -> &wgpu::TextureView {
        &self.view
    }

    /// Its size in pixels.
    pub fn size(&self) -> UVec2 {
        uvec2(self.view.texture().width(), self.view.texture().height())
    }

    /// Blocks until everything drawn so far has reached the CPU.
    pub(crate) fn read(&self, context: &Context) -> Result<Picture, GpuError> {
        let UVec2 { x: width, y: height } = self.size();
        let row = width * BYTES_PER_PIXEL;
        let padded_row = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = context.buffer(
            "read-back",
            u64::from(padded_row) * u64::from(height),
            wgpu::BufferUsages::MAP_READ,
        )?;
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded_row), ..Default::default() };
        let texture = self.view.texture();
        let mut encoder = context.device().create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        let submission = context.queue().submit([encoder.finish()]);
        // If mapping fails, so does `get_mapped_range`.
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        context.wait_for(submission)?;

        let mapped = buffer.get_mapped_range(..).map_err(GpuError::refused)?;
        let rows: Vec<_> =
            mapped.chunks(padded_row as usize).map(|padded| &padded[..row as usize]).collect();
        Ok(Picture { width, height, rgba: rows.concat() })
    }
}
