//! The names that the engine records and the analysis looks for.

/// The coordinator's wait for its next slot.
pub const BETWEEN_FRAMES: &str = "parked until the next frame";
/// The thread that draws.
pub const GPU_THREAD: &str = "gpu";
/// Its zone for one frame.
pub const DRAW_FRAME: &str = "draw frame";
/// The plot of how many paced frames have gone undrawn so far.
pub const UNDRAWN_FRAMES: &str = "undrawn frames";
