//! A GPU thread to test, and ways to pace it.

use std::time::Duration;

use glam::{UVec2, uvec2};
use tactus_gpu::{Gpu, GpuError, GpuSettings, GpuThread, Target};
use tactus_jobs::Jobs;
use tactus_platform::{Role, ThreadSpec};

pub const BUDGET: usize = 1 << 16;

/// Once a frame has been drawn, chores get nothing but what frames grant.
pub const PACED: GpuSettings =
    GpuSettings { upload_budget: BUDGET, idle_after: Duration::from_secs(3600) };
pub const NEVER_PACED: GpuSettings = GpuSettings { idle_after: Duration::ZERO, ..PACED };

/// Runs `test`, unless this machine has no adapter and need not have one.
pub fn with_gpu(settings: GpuSettings, test: impl FnOnce(Gpu)) {
    let (spec, jobs) = (ThreadSpec::new("gpu", Role::Gpu), Jobs::with_workers(0).unwrap());
    let thread = GpuThread::start(spec, Target::offscreen(), settings, jobs.spawner()).unwrap();
    match thread.gpu().adapter().wait() {
        Ok(_) => test(thread.gpu()),
        Err(error) if std::env::var_os("TACTUS_REQUIRE_DEVICES").is_some() => panic!("{error}"),
        Err(error) => eprintln!("skipped: {error}"),
    }
}

pub fn clear(gpu: &Gpu, size: UVec2, red: f64) -> Result<(), GpuError> {
    let load = wgpu::LoadOp::Clear(wgpu::Color { r: red, ..wgpu::Color::BLUE });
    let handle = gpu.call("clear", move |context| {
        let canvas = context.canvas(size)?;
        let mut encoder = context.device().create_command_encoder(&Default::default());
        canvas.begin_pass(&mut encoder, load);
        context.present(canvas, [encoder.finish()])
    });
    handle.wait()
}

/// Draws a frame, and returns once the chores have had their turn after it.
pub fn frame(gpu: &Gpu) {
    clear(gpu, uvec2(2, 2), 0.0).unwrap();
    settle(gpu);
}

/// A call that is sent after another has returned runs after the chores' next turn.
pub fn settle(gpu: &Gpu) {
    gpu.adapter().wait().unwrap();
}
