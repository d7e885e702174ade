//! What the overlay reads, and when it works.

use std::sync::mpsc;

use tactus_jobs::Jobs;
use tactus_profiler::trace::names::{LATENCY, UNDRAWN_FRAMES};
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
fn it_says_when_the_gpu_shows_few_of_the_frames() {
    let recording = Recording::start(RecorderSettings::default()).unwrap();
    let (jobs, mut readings) = (Jobs::with_workers(0).unwrap(), Readings::default());
    (0..10).for_each(|_| jobs.frame(|| plot(LATENCY, 20.0)));
    readings.update(&recording, Duration::MAX);
    assert!(!readings.is_gpu_behind && readings.shown_per_second > Some(0.0));

    let slow = Recording::start(RecorderSettings::default()).unwrap();
    (1..=10).for_each(|lost| jobs.frame(|| plot(UNDRAWN_FRAMES, lost.into())));
    readings.update(&slow, Duration::MAX);
    assert!(readings.is_gpu_behind && readings.shown_per_second == Some(0.0));
}

#[test]
fn it_does_nothing_while_hidden_and_shows_while_every_background_thread_is_taken() {
    let jobs = Jobs::with_workers(1).unwrap();
    let mut overlay = Overlay::new(false, Gpu::NONE, jobs.spawner());
    assert!(overlay.layer(SIZE).or(overlay.finished_layer(SIZE)).is_none());
    assert!(overlay.job.is_none() && overlay.author.is_none());

    let block = |thread: Spawner| {
        let ((start, started), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
        drop(thread.run(Tier::Background, "block", move || (start.send(()), released.recv())));
        started.recv().map(|()| release).unwrap()
    };
    let threads = (0..).map_while(|number| jobs.on_thread(&format!("background-{number}")).ok());
    let _blocked: Vec<_> = threads.map(block).collect();
    overlay.toggle();
    assert!(overlay.layer(SIZE).is_none(), "no frame waits for it");
    // Frames only poll, so some other thread has to make the sheet.
    while jobs.frame(|| overlay.layer(SIZE)).is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    for size in [SIZE, UVec2::ZERO, UVec2::new(1, 9000), UVec2::splat(16_000)] {
        assert!(overlay.finished_layer(size).and(overlay.layer(size)).is_some());
    }
    overlay.toggle();
    assert!(overlay.layer(SIZE).is_none() && overlay.job.is_none());
}
