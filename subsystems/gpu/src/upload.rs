//! A game's own uploads.

use glam::uvec2;
use tactus_jobs::Handle;
use wgpu::BufferUsages;

use crate::objects::Shared;
use crate::{
    Allowance, Buffer, CANVAS_FORMAT, Chore, Context, Gpu, GpuError, Picture, Step, Texture,
};

impl Gpu {
    /// Copies `bytes` to a new buffer, which a kernel can bind as storage or as a uniform. Their
    /// length must be a multiple of four, and not zero.
    #[track_caller]
    pub fn upload_buffer(&self, bytes: Vec<u8>) -> Handle<Buffer, GpuError> {
        self.start(
            "upload buffer",
            BufferUpload { gpu: self.clone(), bytes, done: 0, buffer: None },
        )
    }

    /// Copies `picture` to a new texture, which a kernel can read as a `texture_2d<f32>`.
    #[track_caller]
    pub fn upload_texture(&self, picture: Picture) -> Handle<Texture, GpuError> {
        let upload = TextureUpload { gpu: self.clone(), picture, done: 0, texture: None };
        self.start("upload texture", upload)
    }
}

struct BufferUpload {
    gpu: Gpu,
    bytes: Vec<u8>,
    done: usize,
    buffer: Option<wgpu::Buffer>,
}

impl Chore for BufferUpload {
    type Output = Buffer;

    fn advance(
        &mut self,
        context: &Context,
        allowance: &mut Allowance,
    ) -> Result<Step<Buffer>, GpuError> {
        let size = self.bytes.len();
        if size == 0 || !size.is_multiple_of(4) {
            return Err(GpuError::Refused(format!("{size} bytes do not make one or more words")));
        }
        let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC;
        let buffer =
            self.buffer.take().map_or_else(|| context.buffer("game", size as u64, usage), Ok)?;
        if allowance.write_buffer(context, &buffer, &self.bytes, &mut self.done) {
            let shared = Shared::new(&self.gpu, context.serial(), buffer);
            return Ok(Step::Done(Buffer { shared, size }));
        }
        self.buffer = Some(buffer);
        Ok(Step::Unfinished)
    }
}

struct TextureUpload {
    gpu: Gpu,
    picture: Picture,
    done: usize,
    texture: Option<wgpu::Texture>,
}

impl Chore for TextureUpload {
    type Output = Texture;

    fn advance(
        &mut self,
        context: &Context,
        allowance: &mut Allowance,
    ) -> Result<Step<Texture>, GpuError> {
        let Picture { width, height, ref rgba } = self.picture;
        let bytes = rgba.len();
        if bytes == 0 || bytes as u128 != u128::from(width) * u128::from(height) * 4 {
            let cause = format!("{bytes} bytes do not make a picture of {width}x{height} pixels");
            return Err(GpuError::Refused(cause));
        }
        let new = || context.texture("game", uvec2(width, height), CANVAS_FORMAT, 1);
        let texture = self.texture.take().map_or_else(new, Ok)?;
        if allowance.write_texture(context, (&texture, 0), rgba, &mut self.done) {
            return Ok(Step::Done(Texture(Shared::new(&self.gpu, context.serial(), texture))));
        }
        self.texture = Some(texture);
        Ok(Step::Unfinished)
    }
}
