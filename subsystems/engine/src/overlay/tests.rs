//! What the overlay reads, and when it works.

use std::sync::mpsc;

use tactus_jobs::Jobs;
use tactus_profiler::{RecorderSettings, Recording, plot};

use super::readings::Readings;
use super::*;

const SIZE: UVec2 = UVec2::new(1280, 720);

#[test]
fn a_late_frame_is_explained_and_outlasts_the_frames_after_it() {
    let recording = Recording::start(RecorderSettings::default()).unwrap();
    let (jobs, mut readings) = (Jobs::with_workers(1).unwrap(), Readings::default());
    recording.set_budget(Some(Duration::from_secs(3600)));
    // A thread has a lane only once it has started.
    jobs.on_thread("worker-1").unwrap().run(Tier::Normal, "start", || ()).wait().unwrap();
    jobs.frame(|| plot("crates", 7.0));
    readings.update(&recording, Duration::MAX);
    assert_eq!((readings.frames.len(), readings.plots["crates"]), (1, 7.0));
    assert!(readings.late.is_none() && readings.threads.iter().any(|it| it.role == "worker"));

    // It is found although the chart does not reach back to it.
    recording.set_budget(Some(Duration::from_nanos(1)));
    jobs.frame(|| ());
    readings.update(&recording, Duration::ZERO);
    assert_eq!(readings.late.as_ref().map(|late| late.frame), Some(2));

    recording.set_budget(Some(Duration::from_secs(3600)));
    jobs.frame(|| ());
    readings.update(&recording, Duration::MAX);
    assert_eq!((readings.frames.len(), readings.late.map(|late| late.frame)), (3, Some(2)));
}

#[test]
fn it_does_nothing_while_hidden_and_no_frame_waits_for_it() {
    let jobs = Jobs::with_workers(0).unwrap();
    let mut overlay = Overlay::new(false, Gpu::NONE, jobs.spawner());
    assert!(overlay.layer(SIZE).or(overlay.finished_layer(SIZE)).is_none());
    assert!(overlay.job.is_none() && overlay.author.is_none());

    let block = |_| {
        let ((start, started), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
        drop(jobs.run(Tier::Background, "block", move || (start.send(()), released.recv())));
        started.recv().map(|()| release).unwrap()
    };
    let _blocked: Vec<_> = jobs.threads().map(block).collect();
    overlay.toggle();
    assert!((0..3).all(|_| overlay.layer(SIZE).is_none()));
    for size in [SIZE, UVec2::ZERO, UVec2::new(1, 9000), UVec2::splat(16_000)] {
        assert!(overlay.finished_layer(size).and(overlay.layer(size)).is_some());
    }
    overlay.toggle();
    assert!(overlay.layer(SIZE).is_none() && overlay.job.is_none());
}
