//! How the GPU thread shares its time between frames and chores.

use std::time::Duration;

/// What [`GpuThread::start`](crate::GpuThread::start) takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GpuSettings {
    /// The bytes that uploads and read-backs may copy after each frame, give or take a row of a
    /// texture. Less than 64 KiB counts as that much.
    pub upload_budget: usize,
    /// With no frame for this long, chores go on without waiting for one.
    pub idle_after: Duration,
}

impl Default for GpuSettings {
    /// 240 MiB a second at 60 Hz, for about a millisecond of copying in each frame.
    fn default() -> Self {
        Self { upload_budget: 4 << 20, idle_after: Duration::from_millis(100) }
    }
}
