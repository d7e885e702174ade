//! Drawing that another crate adds on top of a frame.

use tactus_gpu::{Canvas, Context, GpuError};

/// Something drawn over a finished frame, from [`FramePacket::cover`](crate::FramePacket::cover).
pub trait Layer: Send + Sync {
    /// Records itself onto `canvas`, on the GPU thread. Unless it `must_show`, as in a screenshot,
    /// it should leave a frame alone and not keep it waiting for a pipeline.
    fn paint(
        &self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &Canvas,
        must_show: bool,
    ) -> Result<(), GpuError>;
}
