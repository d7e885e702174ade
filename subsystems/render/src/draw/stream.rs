//! Vertex buffers that are filled anew for each frame.
//!
//! All packets share them: the GPU thread writes a packet's contents just before it submits that
//! packet's commands, and the queue keeps the order.

use bytemuck::cast_slice;
use tactus_gpu::{Context, GpuError};
use wgpu::BufferUsages;

use super::cells::FreshCells;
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
    FreshCells,
}

impl Stream {
    pub(super) const ALL: [Self; 6] =
        [Self::Shadow, Self::Solid, Self::Blended, Self::Sprites, Self::Hud, Self::FreshCells];

    /// What it holds in one piece.
    pub(super) fn contents(self, packet: &FramePacket) -> &[u8] {
        match self {
            Self::Shadow => cast_slice(packet.instances.shadow.instances()),
            Self::Solid => cast_slice(packet.instances.solid.instances()),
            Self::Blended => cast_slice(packet.instances.blended.instances()),
            Self::Sprites => cast_slice(&packet.sprites.sorted),
            Self::Hud => cast_slice(&packet.overlay.quads),
            Self::FreshCells => &[],
        }
    }
}

/// A buffer for each stream, which grows to fit and then stays.
#[derive(Clone)]
pub(super) struct Streams(Vec<wgpu::Buffer>);

impl Streams {
    pub(super) fn new(context: &Context) -> Result<Self, GpuError> {
        Stream::ALL.iter().map(|_| buffer(context, 0)).collect::<Result<_, _>>().map(Self)
    }

    /// The streams that are too small for a frame, each with the bytes that it must hold.
    pub(super) fn outgrown(
        &self,
        packet: &FramePacket,
        fresh: &FreshCells,
    ) -> impl Iterator<Item = (Stream, u64)> {
        let needs = Stream::ALL.map(|stream| match stream {
            Stream::FreshCells => (stream, fresh.bytes),
            _ => (stream, stream.contents(packet).len() as u64),
        });
        needs.into_iter().filter(|&(stream, bytes)| bytes > self.buffer(stream).size())
    }

    pub(super) fn grow(
        &mut self,
        context: &Context,
        stream: Stream,
        bytes: u64,
    ) -> Result<(), GpuError> {
        buffer(context, bytes).map(|larger| self.0[stream as usize] = larger)
    }

    pub(super) fn buffer(&self, stream: Stream) -> &wgpu::Buffer {
        &self.0[stream as usize]
    }

    /// The buffer, unless `packet` puts nothing in it.
    pub(super) fn filled(&self, stream: Stream, packet: &FramePacket) -> Option<&wgpu::Buffer> {
        (!stream.contents(packet).is_empty()).then(|| self.buffer(stream))
    }

    pub(super) fn write(&self, context: &Context, packet: &FramePacket, fresh: &FreshCells) {
        for stream in Stream::ALL {
            if let Some(buffer) = self.filled(stream, packet) {
                context.queue().write_buffer(buffer, 0, stream.contents(packet));
            }
        }
        for (cell, offset) in fresh.among(packet.cells.each()) {
            let buffer = self.buffer(Stream::FreshCells);
            context.queue().write_buffer(buffer, offset, cast_slice(&cell.instances));
        }
    }
}

fn buffer(context: &Context, bytes: u64) -> Result<wgpu::Buffer, GpuError> {
    let limit = context.device().limits().max_buffer_size;
    let roomy = bytes.next_power_of_two().max(LEAST_BYTES).min(limit).max(bytes);
    context.buffer("stream", roomy, BufferUsages::VERTEX)
}
