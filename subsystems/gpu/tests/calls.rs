//! The GPU thread on a real adapter, offscreen.

use glam::{UVec2, uvec2};
use tactus_gpu::{Gpu, GpuError, GpuThread, Target};
use tactus_platform::{Role, ThreadSpec};

/// Runs `test`, unless this machine has no adapter and need not have one.
fn with_gpu(test: impl FnOnce(Gpu)) {
    let thread = GpuThread::start(ThreadSpec::new("gpu", Role::Gpu), Target::offscreen()).unwrap();
    match thread.gpu().adapter().wait() {
        Ok(_) => test(thread.gpu()),
        Err(error) if std::env::var_os("TACTUS_REQUIRE_DEVICES").is_some() => panic!("{error}"),
        Err(error) => eprintln!("skipped: {error}"),
    }
}

fn clear(gpu: &Gpu, size: UVec2, red: f64) -> Result<(), GpuError> {
    let load = wgpu::LoadOp::Clear(wgpu::Color { r: red, ..wgpu::Color::BLUE });
    let handle = gpu.call("clear", move |context| {
        context.draw_frame(size, |_, encoder, view| {
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view,
                    depth_slice: None,
                    resolve_target: None,
                    ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
                })],
                ..Default::default()
            });
            Ok(())
        })
    });
    handle.wait()
}

#[test]
fn a_frame_reads_back_as_srgb_without_row_padding() {
    with_gpu(|gpu| {
        assert!(matches!(gpu.read_frame().wait(), Err(GpuError::NoFrame)));
        clear(&gpu, uvec2(37, 5), 0.216).unwrap();
        let picture = gpu.read_frame().wait().unwrap();
        assert_eq!((picture.width, picture.height), (37, 5));
        assert_eq!(picture.rgba, [128, 0, 255, 255].repeat(37 * 5));
    });
}

#[test]
fn drawing_resumes_after_empty_and_oversized_frames() {
    with_gpu(|gpu| {
        clear(&gpu, uvec2(8, 8), 0.0).unwrap();
        clear(&gpu, UVec2::ZERO, 1.0).unwrap();
        assert!(matches!(clear(&gpu, uvec2(1 << 30, 1), 1.0), Err(GpuError::TooLarge { .. })));
        assert_eq!(gpu.read_frame().wait().unwrap().rgba, [0, 0, 255, 255].repeat(64));
        clear(&gpu, uvec2(3, 2), 1.0).unwrap();
        assert_eq!(gpu.read_frame().wait().unwrap().rgba, [255, 0, 255, 255].repeat(6));
    });
}

#[test]
fn an_invalid_call_fails_its_own_handle_only() {
    with_gpu(|gpu| {
        let invalid = gpu.call("overrun", |context| {
            let buffer = context.buffer("small", 4, wgpu::BufferUsages::VERTEX)?;
            context.queue().write_buffer(&buffer, 0, &[0; 8]);
            Ok(())
        });
        let huge = gpu.call("huge", |context| {
            context.buffer("huge", u64::MAX, wgpu::BufferUsages::VERTEX).map(drop)
        });
        clear(&gpu, uvec2(2, 2), 0.0).unwrap();
        let Err(GpuError::Refused(cause)) = invalid.wait() else { panic!("it was not refused") };
        assert!(cause.contains("write_buffer"), "{cause}");
        assert!(matches!(huge.wait(), Err(GpuError::TooLarge { size: u64::MAX, .. })));
    });
}

#[test]
fn a_lost_device_fails_every_later_call() {
    with_gpu(|gpu| {
        clear(&gpu, uvec2(2, 2), 0.0).unwrap();
        let _destroying = gpu.call("destroy", |context| {
            context.device().destroy();
            Ok(())
        });
        let result = clear(&gpu, uvec2(2, 2), 0.0);
        assert!(matches!(result, Err(GpuError::Lost(_))), "{result:?}");
        assert!(matches!(gpu.read_frame().wait(), Err(GpuError::Lost(_))));
    });
}

#[test]
fn resident_state_is_made_once_and_sees_calls_in_order() {
    with_gpu(|gpu| {
        let push = |number| {
            gpu.call("push", move |context| {
                let numbers = context.resident(|_| Ok(vec![0]))?;
                numbers.borrow_mut().push(number);
                Ok(numbers.borrow().clone())
            })
        };
        let [.., last] = [1, 2, 3].map(push);
        assert_eq!(last.wait().unwrap(), [0, 1, 2, 3]);
    });
}
