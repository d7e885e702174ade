//! The GPU thread: the one place where wgpu's queue is used.
//!
//! ```no_run
//! use tactus_gpu::{GpuThread, Target};
//! use tactus_platform::{Role, ThreadSpec};
//!
//! let thread = GpuThread::start(ThreadSpec::new("gpu", Role::Gpu), Target::offscreen())?;
//! let gpu = thread.gpu();
//! println!("drawing on {}", gpu.adapter().wait()?);
//!
//! let drawn = gpu.call("draw", |context| {
//!     context.draw_frame([640, 360].into(), |_context, _encoder, _canvas| {
//!         // Record render passes that end in the canvas.
//!         Ok(())
//!     })
//! });
//! drawn.wait()?;
//! let picture = gpu.read_frame().wait()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - Every call returns a handle at once, and calls run in the order in which they were sent.
//! - A missing adapter, a validation error and a lost device are errors on handles. Nothing
//!   here prints or panics.
//! - A frame is drawn to an offscreen canvas, then copied to the window if there is one. So
//!   drawing and reading back are the same with and without a window.
//! - Other threads may record command buffers that draw to a [`Canvas`], and send them here for
//!   [`Context::present`].
//! - A frame's handle completes only when the frame before it has left the GPU, so a caller that
//!   limits its unfinished handles also limits the GPU's queue.
//!
//! `WGPU_BACKEND` (`vulkan`, `gl`, `metal` or `dx12`) restricts the choice of adapter.

#![forbid(unsafe_code)]

mod allowance;
mod canvas;
mod chore;
mod context;
mod error;
mod on_gpu;
mod resources;
mod swapchain;
mod target;
mod thread;

pub use allowance::Allowance;
pub use canvas::{CANVAS_FORMAT, Canvas, Picture};
pub use chore::Chore;
pub use context::{Adapter, Context};
pub use error::GpuError;
pub use on_gpu::OnGpu;
pub use target::Target;
pub use thread::{Gpu, GpuThread};
