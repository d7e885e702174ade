//! When uploads run, and in what order.

use std::time::Duration;

use tactus_gpu::{Buffer, Context, Gpu, GpuError, GpuSettings};
use tactus_jobs::{Handle, TaskError, Tier};

use crate::support::*;

type Upload = Handle<Buffer, GpuError>;

/// Starts a thread whose first budget is spent.
fn paced(test: impl FnOnce(Gpu)) {
    with_gpu(PACED, |gpu| {
        frame(&gpu);
        upload(&gpu, 1.0).wait().unwrap();
        test(gpu);
    });
}

fn upload(gpu: &Gpu, budgets: f32) -> Upload {
    gpu.upload_buffer(vec![7; (BUDGET as f32 * budgets) as usize])
}

/// The frame after which each of `uploads` was done.
fn frames_taken<const N: usize>(gpu: &Gpu, uploads: [&Upload; N]) -> [usize; N] {
    let mut taken = [0; N];
    while !uploads.iter().all(|upload| upload.is_done()) {
        taken.iter_mut().zip(uploads).for_each(|(count, it)| *count += usize::from(!it.is_done()));
        assert!(taken.iter().all(|&count| count < 100), "{taken:?}");
        frame(gpu);
    }
    taken
}

#[test]
fn each_frame_grants_one_budget_and_a_large_upload_goes_in_pieces() {
    paced(|gpu| {
        let [large, a, b, c] = [10.0, 0.5, 0.5, 0.5].map(|budgets| upload(&gpu, budgets));
        assert_eq!(frames_taken(&gpu, [&large, &a, &b, &c]), [10, 11, 11, 12]);
    });
}

#[test]
fn a_raised_upload_overtakes_and_a_cancelled_one_takes_nothing() {
    paced(|gpu| {
        let [oldest, cancelled, plain, raised] = [2.0, 50.0, 1.0, 1.5].map(|it| upload(&gpu, it));
        settle(&gpu);
        raised.set_tier(Tier::Normal);
        cancelled.cancel();
        assert_eq!(frames_taken(&gpu, [&raised, &oldest, &plain]), [2, 4, 5]);
        assert!(matches!(cancelled.wait(), Err(GpuError::Task(TaskError::Cancelled(_)))));
    });
}

#[test]
fn one_mesh_waits_a_bounded_time_under_an_endless_stream_of_more_urgent_uploads() {
    paced(|gpu| {
        let mesh = upload(&gpu, 2.0);
        let frames = (1..100).find(|_| {
            (0..3).for_each(|_| upload(&gpu, 1.0).set_tier(Tier::Normal));
            frame(&gpu);
            mesh.is_done()
        });
        assert_eq!(frames, Some(8));
    });
}

#[test]
fn uploads_go_on_when_frames_stop_or_one_is_blocked_on_them() {
    with_gpu(PACED, |gpu| drop(upload(&gpu, 20.0).wait().expect("before any frame")));
    with_gpu(GpuSettings { idle_after: Duration::from_millis(20), ..PACED }, |gpu| {
        frame(&gpu);
        upload(&gpu, 20.0).wait().expect("after the last frame");
    });
    paced(|gpu| {
        let needed = upload(&gpu, 20.0);
        needed.set_tier(Tier::Critical);
        needed.wait().expect("needed by a frame");
    });
}

#[test]
fn a_call_waits_for_one_budget_of_a_huge_upload_that_no_frame_is_pacing() {
    with_gpu(NEVER_PACED, |gpu| {
        let sender = gpu.clone();
        // Both are sent from the thread itself, so they arrive in its next two rounds.
        let nested = gpu.call("send the upload", move |_| {
            let (huge, later) = (upload(&sender, 3.0), sender.clone());
            Ok(sender.call("send the call", move |_| {
                Ok(later.call("look", move |_| Ok(huge.try_take())))
            }))
        });
        let seen = nested.wait().unwrap().wait().unwrap().wait().unwrap();
        seen.expect_err("the upload is not done yet").wait().unwrap();
    });
}

#[test]
fn a_read_back_leaves_frames_running_and_crosses_under_the_budget() {
    paced(|gpu| {
        let buffer = upload(&gpu, 5.0);
        gpu.finish_chores().wait().unwrap();
        let read = gpu.read_buffer(&buffer.try_take().unwrap().unwrap());
        let frames = (1..100).find(|_| (frame(&gpu), read.is_done()).1);
        assert!(frames.is_some_and(|frames| (4..=7).contains(&frames)), "{frames:?}");
        assert!(read.wait().unwrap() == vec![7; 5 * BUDGET]);
    });
}

#[test]
fn stopping_abandons_chores_at_once() {
    let mut pending = None;
    paced(|gpu| pending = Some(upload(&gpu, 2.0)));
    assert!(
        pending.is_none_or(|it| matches!(it.wait(), Err(GpuError::Task(TaskError::Abandoned(_)))))
    );
}

#[test]
fn a_lost_device_fails_what_is_pending_and_is_replaced() {
    paced(|gpu| {
        let old = upload(&gpu, 0.5);
        frame(&gpu);
        let (old, pending) = (old.wait().unwrap(), upload(&gpu, 5.0));
        frame(&gpu);
        settle(&gpu);
        let reading = gpu.read_buffer(&old);
        let serial = || gpu.call("serial", |context| Ok(context.serial())).wait().unwrap();
        let first = serial();
        let destroy = |context: &Context| {
            context.device().destroy();
            // The loss is reported once the queue is empty.
            Ok(context.device().poll(wgpu::PollType::wait_indefinitely()).is_ok())
        };
        let _ = gpu.call("destroy", destroy).wait();
        let _ = clear(&gpu, [2, 2].into(), 0.0);
        assert!(matches!(pending.wait(), Err(GpuError::Lost(_))));
        assert!(matches!(reading.wait(), Err(GpuError::Lost(_))));

        assert_ne!(serial(), first);
        assert!(matches!(gpu.read_buffer(&old).wait(), Err(GpuError::Lost(_))));
        clear(&gpu, [1, 1].into(), 1.0).unwrap();
        let picture = gpu.read_frame();
        gpu.finish_chores().wait().unwrap();
        assert_eq!(picture.wait().unwrap().rgba, [255, 0, 255, 255]);
    });
}
