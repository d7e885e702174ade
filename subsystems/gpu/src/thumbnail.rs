//! Small pictures of frames.

use glam::{UVec2, Vec2, vec2};
use tactus_jobs::Handle;
use wgpu::util::{TextureBlitter, TextureBlitterBuilder};

use crate::read_back::Staged;
use crate::{CANVAS_FORMAT, Context, Gpu, GpuError, Picture};

const LARGEST: Vec2 = vec2(320.0, 180.0);

struct Shrinker(TextureBlitter);

impl Gpu {
    /// As [`read_frame`](Self::read_frame), scaled to fit in 320 × 180 pixels. Its sides are
    /// multiples of four.
    #[track_caller]
    pub fn read_thumbnail(&self) -> Handle<Picture, GpuError> {
        self.read("read thumbnail", shrink, Staged::into_picture)
    }
}

fn shrink(context: &Context) -> Result<Staged, GpuError> {
    let (frame, device) = (context.last_frame()?, context.device());
    let full = frame.size().as_vec2();
    let fours = (full * (LARGEST / full).min_element() / 4.0).round().as_uvec2().max(UVec2::ONE);
    let usage = wgpu::TextureUsages::COPY_SRC;
    let small = context.attachment("thumbnail", fours * 4, CANVAS_FORMAT, 1, usage);
    let shrinker = context.resident(|_| {
        let builder = TextureBlitterBuilder::new(device, CANVAS_FORMAT);
        Ok(Shrinker(builder.sample_type(wgpu::FilterMode::Linear).build()))
    })?;
    let mut encoder = device.create_command_encoder(&Default::default());
    shrinker.borrow().0.copy(device, &mut encoder, frame.view(), &small);
    context.submit([encoder.finish()])?;
    Staged::texture(context, small.texture())
}
