//! Sends Tracy a small picture of a frame, as often as they can be read back.

use tactus_gpu::{Gpu, GpuError, Picture};
use tactus_jobs::Handle;
use tactus_profiler::{thumbnail, wants_thumbnails};

#[derive(Default)]
pub(super) struct Thumbnails {
    /// With the number of its frame. One at a time, so no frame gets two.
    on_its_way: Option<(u64, Handle<Picture, GpuError>)>,
}

impl Thumbnails {
    /// Call it when `frame` has been sent to be drawn.
    pub(super) fn take(&mut self, gpu: &Gpu, frame: u64) {
        if self.on_its_way.is_none() && wants_thumbnails() {
            self.on_its_way = Some((frame, gpu.read_thumbnail()));
        }
    }

    /// Call it on the coordinator, between `last_frame` and the next.
    pub(super) fn deliver(&mut self, last_frame: u64) {
        if let Some((frame, picture)) = self.on_its_way.take_if(|(_, it)| it.is_done())
            && let Ok(Picture { width, height, rgba }) = picture.wait()
            && let Ok(marks_ago) = u8::try_from(last_frame - frame + 1)
        {
            thumbnail(&rgba, [width as u16, height as u16], marks_ago);
        }
    }
}
