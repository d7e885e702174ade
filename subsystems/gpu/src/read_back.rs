//! Brings buffers and pictures back to the CPU, without waiting for the GPU.
//!
//! A read takes its copy on the GPU in the order of the calls. Once the GPU has got there, the
//! bytes cross under the same budget as uploads.

use tactus_jobs::Handle;
use wgpu::BufferUsages;

use crate::{Allowance, Buffer, Chore, Context, Gpu, GpuError, Step, Texture};

/// Pixels on the CPU.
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

impl Gpu {
    /// The bytes of `buffer`, after every dispatch that was sent before this call.
    #[track_caller]
    pub fn read_buffer(&self, buffer: &Buffer) -> Handle<Vec<u8>, GpuError> {
        let shared = buffer.shared.clone();
        let copy = move |context: &Context| Staged::buffer(context, shared.on(context)?);
        self.read("read buffer", copy, |staged| staged.bytes)
    }

    /// The pixels of `texture`.
    #[track_caller]
    pub fn read_texture(&self, texture: &Texture) -> Handle<Picture, GpuError> {
        let shared = texture.0.clone();
        let copy = move |context: &Context| Staged::texture(context, shared.on(context)?);
        self.read("read texture", copy, Staged::into_picture)
    }

    /// The last frame that was drawn before this call.
    #[track_caller]
    pub fn read_frame(&self) -> Handle<Picture, GpuError> {
        let copy =
            |context: &Context| Staged::texture(context, context.last_frame()?.view().texture());
        self.read("read frame", copy, Staged::into_picture)
    }

    #[track_caller]
    pub(crate) fn read<T: Send + 'static>(
        &self,
        name: &'static str,
        copy: impl Fn(&Context) -> Result<Staged, GpuError> + Send + 'static,
        finish: fn(Staged) -> T,
    ) -> Handle<T, GpuError> {
        self.start(name, ReadBack { copy, finish, staged: None })
    }
}

struct ReadBack<C, T> {
    copy: C,
    finish: fn(Staged) -> T,
    staged: Option<Staged>,
}

impl<C, T> Chore for ReadBack<C, T>
where
    C: Fn(&Context) -> Result<Staged, GpuError> + Send + 'static,
    T: Send + 'static,
{
    type Output = T;

    fn begin(&mut self, context: &Context) -> Result<Step<T>, GpuError> {
        self.staged = Some((self.copy)(context)?);
        Ok(Step::AwaitsGpu)
    }

    fn advance(&mut self, _: &Context, allowance: &mut Allowance) -> Result<Step<T>, GpuError> {
        let is_whole = self.staged.as_mut().expect("it has begun").fetch(allowance)?;
        let whole = self.staged.take_if(|_| is_whole);
        Ok(whole.map(self.finish).map_or(Step::Unfinished, Step::Done))
    }
}

/// A copy that the CPU can map, in rows of which only the start counts.
pub(crate) struct Staged {
    buffer: wgpu::Buffer,
    row: usize,
    padded_row: usize,
    bytes: Vec<u8>,
}

impl Staged {
    fn buffer(context: &Context, source: &wgpu::Buffer) -> Result<Self, GpuError> {
        // A mapped range must start at a multiple of eight.
        let row = wgpu::MAP_ALIGNMENT as usize;
        Self::new(context, source.size(), (row, row), |encoder, buffer| {
            encoder.copy_buffer_to_buffer(source, 0, buffer, 0, source.size());
        })
    }

    pub(crate) fn texture(context: &Context, source: &wgpu::Texture) -> Result<Self, GpuError> {
        let row = source.width() * 4;
        let padded_row = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let size = u64::from(padded_row) * u64::from(source.height());
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded_row), ..Default::default() };
        Self::new(context, size, (row as usize, padded_row as usize), |encoder, buffer| {
            let place = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(source.as_image_copy(), place, source.size());
        })
    }

    fn new(
        context: &Context,
        size: u64,
        (row, padded_row): (usize, usize),
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Self, GpuError> {
        let buffer = context.buffer("read-back", size, BufferUsages::MAP_READ)?;
        let mut encoder = context.device().create_command_encoder(&Default::default());
        copy(&mut encoder, &buffer);
        context.submit([encoder.finish()])?;
        // If mapping fails, so does `get_mapped_range`.
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        Ok(Self { buffer, row, padded_row, bytes: Vec::with_capacity(size as usize) })
    }

    /// Copies the next rows, and tells whether they were the last.
    fn fetch(&mut self, allowance: &mut Allowance) -> Result<bool, GpuError> {
        let (start, size) =
            (self.bytes.len() / self.row * self.padded_row, self.buffer.size() as usize);
        let end = start + allowance.take(size - start, self.padded_row);
        let mapped =
            self.buffer.get_mapped_range(start as u64..end as u64).map_err(GpuError::refused)?;
        if self.row == self.padded_row {
            self.bytes.extend_from_slice(&mapped);
        } else {
            mapped.chunks(self.padded_row).for_each(|row| self.bytes.extend(&row[..self.row]));
        }
        Ok(end == size)
    }

    pub(crate) fn into_picture(self) -> Picture {
        let (width, height) = (self.row / 4, self.bytes.len() / self.row);
        Picture { width: width as u32, height: height as u32, rgba: self.bytes }
    }
}
