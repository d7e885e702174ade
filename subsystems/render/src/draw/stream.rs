//! Vertex buffers that are filled anew for each frame.

use bytemuck::Pod;
use tactus_gpu::{Context, GpuError};

/// A buffer that grows to fit, and then stays.
#[derive(Default)]
pub(super) struct Stream {
    buffer: Option<wgpu::Buffer>,
    count: u32,
}

impl Stream {
    pub(super) fn write<T: Pod>(&mut self, context: &Context, items: &[T]) -> Result<(), GpuError> {
        let size = size_of_val(items) as u64;
        if size > self.buffer.as_ref().map_or(0, wgpu::Buffer::size) {
            let roomy = size.next_power_of_two().min(context.device().limits().max_buffer_size);
            self.buffer =
                Some(context.buffer("stream", roomy.max(size), wgpu::BufferUsages::VERTEX)?);
        }
        self.count = items.len() as u32;
        if let Some(buffer) = self.filled() {
            context.queue().write_buffer(buffer, 0, bytemuck::cast_slice(items));
        }
        Ok(())
    }

    /// The buffer, unless this frame put nothing in it.
    pub(super) fn filled(&self) -> Option<&wgpu::Buffer> {
        self.buffer.as_ref().filter(|_| self.count > 0)
    }

    /// Draws one quad per item.
    pub(super) fn draw_quads(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
        if let Some(buffer) = self.filled() {
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(0, buffer.slice(..));
            pass.draw(0..4, 0..self.count);
        }
    }
}
