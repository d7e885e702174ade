//! Vertex buffers that are filled anew for each frame.
//!
//! All packets share them: the GPU thread writes a packet's contents just before it submits that
//! packet's commands, and the queue keeps the order.

use bytemuck::{Pod, cast_slice};
use tactus_gpu::{Context, GpuError};
use wgpu::BufferUsages;

use crate::FramePacket;

/// A smaller buffer would only have to grow again.
const LEAST_BYTES: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub(super) enum Stream {
    Shadow,
    Solid,
    Blended,
    Sprites,
    Hud,
}

impl Stream {
    pub(super) const ALL: [Self; 5] =
        [Self::Shadow, Self::Solid, Self::Blended, Self::Sprites, Self::Hud];

    pub(super) fn contents(self, packet: &FramePacket) -> &[u8] {
        match self {
            Self::Shadow => cast_slice(packet.instances.shadow.instances()),
            Self::Solid => cast_slice(packet.instances.solid.instances()),
            Self::Blended => cast_slice(packet.instances.blended.instances()),
            Self::Sprites => cast_slice(&packet.sprites.sorted),
            Self::Hud => cast_slice(&packet.overlay.quads),
        }
    }
}

/// A buffer for each stream, which grows to fit and then stays.
#[derive(Clone, Default)]
pub(super) struct Streams([Option<wgpu::Buffer>; Stream::ALL.len()]);

impl Streams {
    pub(super) fn capacity(&self, stream: Stream) -> u64 {
        self.0[stream as usize].as_ref().map_or(0, wgpu::Buffer::size)
    }

    pub(super) fn grow(
        &mut self,
        context: &Context,
        stream: Stream,
        bytes: u64,
    ) -> Result<(), GpuError> {
        let limit = context.device().limits().max_buffer_size;
        let roomy = bytes.next_power_of_two().max(LEAST_BYTES).min(limit).max(bytes);
        self.0[stream as usize] = Some(context.buffer("stream", roomy, BufferUsages::VERTEX)?);
        Ok(())
    }

    /// The buffer, unless `packet` puts nothing in it.
    pub(super) fn filled(&self, stream: Stream, packet: &FramePacket) -> Option<&wgpu::Buffer> {
        self.0[stream as usize].as_ref().filter(|_| !stream.contents(packet).is_empty())
    }

    pub(super) fn write(&self, context: &Context, packet: &FramePacket) {
        for stream in Stream::ALL {
            if let Some(buffer) = self.filled(stream, packet) {
                context.queue().write_buffer(buffer, 0, stream.contents(packet));
            }
        }
    }
}

/// A buffer that is filled once.
pub(super) fn filled_buffer<T: Pod>(
    context: &Context,
    label: &str,
    items: &[T],
    usage: BufferUsages,
) -> Result<wgpu::Buffer, GpuError> {
    let buffer = context.buffer(label, size_of_val(items) as u64, usage)?;
    context.queue().write_buffer(&buffer, 0, cast_slice(items));
    Ok(buffer)
}
