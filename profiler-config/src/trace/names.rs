//! The names that the engine records and the analysis looks for.

/// The coordinator's wait for its next slot.
pub const BETWEEN_FRAMES: &str = "parked until the next frame";
/// The zone in which a save is copied, because it changed while it was being written.
pub const COPY_SAVE: &str = "copy save";
/// The thread that draws.
pub const GPU_THREAD: &str = "gpu";
/// Its zone for one frame.
pub const DRAW_FRAME: &str = "draw frame";
/// The plot that gains a value as each frame is shown.
pub const LATENCY: &str = "latency ms";
/// The plot of how many slots have passed so far with no frame, in waits for the GPU.
pub const SKIPPED_FRAMES: &str = "skipped frames";
/// The plot of how many paced frames have gone undrawn so far.
pub const UNDRAWN_FRAMES: &str = "undrawn frames";
