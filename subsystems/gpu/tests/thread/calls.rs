//! Calls and frames.

use glam::uvec2;
use tactus_gpu::GpuError;

use crate::support::*;

#[test]
fn a_frame_reads_back_as_srgb_without_row_padding() {
    with_gpu(NEVER_PACED, |gpu| {
        assert!(matches!(gpu.read_frame().wait(), Err(GpuError::NoFrame)));
        clear(&gpu, uvec2(37, 5), 0.216).unwrap();
        let picture = gpu.read_frame().wait().unwrap();
        assert_eq!((picture.width, picture.height), (37, 5));
        assert_eq!(picture.rgba, [128, 0, 255, 255].repeat(37 * 5));
    });
}

#[test]
fn drawing_resumes_after_empty_and_oversized_frames() {
    with_gpu(NEVER_PACED, |gpu| {
        clear(&gpu, uvec2(8, 8), 0.0).unwrap();
        assert!(matches!(clear(&gpu, uvec2(0, 0), 1.0), Err(GpuError::Refused(_))));
        assert!(matches!(clear(&gpu, uvec2(1 << 30, 1), 1.0), Err(GpuError::TooLarge { .. })));
        assert_eq!(gpu.read_frame().wait().unwrap().rgba, [0, 0, 255, 255].repeat(64));
        clear(&gpu, uvec2(3, 2), 1.0).unwrap();
        assert_eq!(gpu.read_frame().wait().unwrap().rgba, [255, 0, 255, 255].repeat(6));
    });
}

#[test]
fn an_invalid_call_fails_its_own_handle_only() {
    with_gpu(NEVER_PACED, |gpu| {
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
fn a_fault_on_a_recording_thread_fails_the_next_frame_only() {
    with_gpu(NEVER_PACED, |gpu| {
        let device = gpu.call("lend", |context| Ok(context.device().clone())).wait().unwrap();
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.pop_debug_group();
        drop(encoder.finish());
        gpu.upload_buffer(vec![0; 4]).wait().unwrap();
        assert!(matches!(clear(&gpu, uvec2(2, 2), 0.0), Err(GpuError::Refused(_))));
        clear(&gpu, uvec2(2, 2), 0.0).unwrap();
    });
}

#[test]
fn resident_state_is_made_once_and_sees_calls_in_order() {
    with_gpu(NEVER_PACED, |gpu| {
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

#[test]
fn a_thumbnail_keeps_the_frames_shape_and_colour() {
    with_gpu(NEVER_PACED, |gpu| {
        for (frame, small) in
            [((1280, 720), (320, 180)), ((300, 901), (60, 180)), ((2000, 1), (320, 4))]
        {
            clear(&gpu, frame.into(), 1.0).unwrap();
            let picture = gpu.read_thumbnail().wait().unwrap();
            assert_eq!((picture.width, picture.height), small);
            assert!(picture.rgba.chunks(4).all(|pixel| pixel == [255, 0, 255, 255]));
        }
    });
}
