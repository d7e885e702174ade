//! A count of bytes that may still be copied, and copies that stop when it is spent.

use glam::{UVec2, uvec2};

use crate::Context;

/// What any piece of work counts as, since a call to the driver costs as much as copying this.
const LEAST_CHARGE: usize = 4096;

/// How many bytes a [`Chore`](crate::Chore) may copy before it must give way.
#[derive(Debug)]
pub struct Allowance {
    left: usize,
    /// The part of `left` that is kept from the chore in hand, for others.
    reserved: usize,
}

impl Allowance {
    pub(crate) fn new(bytes: usize) -> Self {
        Self { left: bytes, reserved: 0 }
    }

    pub(crate) fn left(&self) -> usize {
        self.left
    }

    pub(crate) fn reserve(&mut self, bytes: usize) {
        self.reserved = bytes;
    }

    /// Whether the work must stop for now.
    pub fn is_spent(&self) -> bool {
        self.left <= self.reserved
    }

    /// Counts one piece of work that is as costly as copying `bytes`.
    pub fn charge(&mut self, bytes: usize) {
        self.left = self.left.saturating_sub(bytes.max(LEAST_CHARGE));
    }

    /// Ends the work of this frame, after something that cannot be split or measured in bytes.
    pub fn forfeit(&mut self) {
        self.left = 0;
    }

    /// Charges for as much of `wanted` as is allowed, in whole `unit`s and at least one.
    pub(crate) fn take(&mut self, wanted: usize, unit: usize) -> usize {
        let bytes =
            self.left.saturating_sub(self.reserved).max(1).next_multiple_of(unit).min(wanted);
        self.charge(bytes);
        bytes
    }

    /// Copies the next piece of `bytes`, of which `done` are in `buffer`, and tells whether that
    /// was the last. Their length must be a multiple of four.
    pub fn write_buffer(
        &mut self,
        context: &Context,
        buffer: &wgpu::Buffer,
        bytes: &[u8],
        done: &mut usize,
    ) -> bool {
        let length = self.take(bytes.len() - *done, wgpu::COPY_BUFFER_ALIGNMENT as usize);
        context.queue().write_buffer(buffer, *done as u64, &bytes[*done..][..length]);
        *done += length;
        *done == bytes.len()
    }

    /// As [`write_buffer`](Self::write_buffer), for the rows of one mipmap `level` of `texture`.
    pub fn write_texture(
        &mut self,
        context: &Context,
        (texture, level): (&wgpu::Texture, u32),
        bytes: &[u8],
        done: &mut usize,
    ) -> bool {
        let size = (uvec2(texture.width(), texture.height()) >> level).max(UVec2::ONE);
        let row = bytes.len() / size.y as usize;
        let length = self.take(bytes.len() - *done, row);
        let (corner, rows) = (uvec2(0, (*done / row) as u32), (length / row) as u32);
        context.write_texels(texture, level, corner, size.with_y(rows), &bytes[*done..][..length]);
        *done += length;
        *done == bytes.len()
    }
}
