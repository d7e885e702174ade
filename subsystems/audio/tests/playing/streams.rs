//! Streams that a task makes.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Barrier, mpsc};

use tactus_audio::{Audio, Bus, Clip, Feed, Output, Play};
use tactus_jobs::{Event, Jobs, ThreadPlan, Tier, Topology, current_thread_name};

use crate::{hear, start};

fn wave(frames: usize, channels: u16) -> Vec<f32> {
    (0..frames * usize::from(channels)).map(|n| 0.2 * (n as f32 * 0.037).sin()).collect()
}

/// Writes a constant for ever, and counts the frames.
async fn drone(mut feed: Feed, written: Arc<AtomicUsize>) {
    loop {
        feed.write(48_000, 1, &[0.25; 1_000]).await;
        written.fetch_add(1_000, Relaxed);
    }
}

/// Asks the mixer again and again, so that the wait is never a spin.
fn until(audio: &Audio, is_so: impl Fn() -> bool) {
    while !is_so() {
        audio.output().wait().unwrap();
    }
}

#[test]
fn a_stream_sounds_exactly_like_the_same_clip() {
    let jobs = Jobs::new().unwrap();
    for (rate, channels, pitch) in [(48_000, 2, 1.0), (8_000, 1, 1.3), (192_000, 6, 2.0)] {
        let samples = wave(rate as usize / 2 + 7, channels);
        let clip = Clip::new(rate, channels, samples.clone());
        let threads = [(); 2].map(|()| start(Output::Stepped, true));
        let [streamed, whole] = threads.each_ref().map(|thread| thread.audio());
        let play = Play::default().pitch(pitch).fade_in(0.1).start(whole.now().after(0.0123));
        whole.play(&clip, play);
        let stream = streamed.play_stream(&jobs, play, |mut feed| async move {
            for piece in samples.chunks(333 * usize::from(channels)) {
                feed.write(rate, channels, piece).await;
            }
        });
        let heard = hear(&streamed, 0.6);
        assert!(heard == hear(&whole, 0.6) && heard.iter().any(|frame| frame[0] > 0.1));
        until(&streamed, || stream.has_ended());
    }
}

#[test]
fn an_endless_stream_is_bounded_outlasts_the_cap_and_is_cancelled_with_its_voice() {
    let (jobs, thread) = (Jobs::new().unwrap(), start(Output::Stepped, true));
    let (audio, written) = (thread.audio(), Arc::new(AtomicUsize::new(0)));
    audio.set_bus_volume(Bus::MUSIC, 0.1);
    let stream = audio.play_stream(&jobs, Play::default(), |feed| drone(feed, written.clone()));
    let late = Play::default().start(audio.now().after(100.0));
    (0..300).for_each(|_| _ = audio.play(&Clip::new(48_000, 1, vec![0.9]), late));

    assert!(hear(&audio, 30.0)[120..].iter().all(|frame| (frame[0] - 0.025).abs() < 1e-4));
    assert!(written.load(Relaxed) < (30 + 12) * 48_000);
    audio.stop(stream.voice());
    audio.advance(0.02);
    until(&audio, || stream.has_ended() && Arc::strong_count(&written) == 1);
    assert_eq!(audio.underruns(), 0);
}

#[test]
fn a_stream_decodes_in_the_background_and_plays_on_when_no_background_thread_can_run() {
    let plan = ThreadPlan::new(&Topology::detect(), Some(1));
    let (jobs, thread) = (Jobs::start(&plan).unwrap(), start(Output::Stepped, true));
    let (audio, in_background) = (thread.audio(), Arc::new(AtomicBool::new(false)));
    let seen = in_background.clone();
    audio.play_stream(&jobs, Play::default(), |mut feed| async move {
        loop {
            feed.write(48_000, 1, &[0.25; 1_000]).await;
            seen.fetch_or(current_thread_name() != "worker-1", Relaxed);
        }
    });
    while !in_background.load(Relaxed) {
        hear(&audio, 0.05);
    }

    // Far more blocked jobs than there are threads to take them, the relief thread included.
    let gate = Arc::new(std::sync::RwLock::new(()));
    let (closed, (entered, entries)) = (gate.write().unwrap(), mpsc::channel());
    for _ in 0..100 {
        let (gate, entered) = (gate.clone(), entered.clone());
        drop(jobs.run(Tier::Background, "block", move || drop((entered.send(()), gate.read()))));
    }
    plan.background.iter().for_each(|_| entries.recv().unwrap());
    assert!(hear(&audio, 30.0)[120..].iter().all(|frame| frame[0] > 0.24));
    drop(closed);
}

#[test]
fn in_real_time_a_stream_that_runs_dry_is_an_underrun_and_then_goes_on() {
    let (jobs, thread) = (Jobs::new().unwrap(), start(Output::RealTime, true));
    let (audio, more) = (thread.audio(), Event::new("more"));
    let (gate, written) = (more.handle(), Arc::new(Barrier::new(2)));
    let first_half = written.clone();
    let stream = audio.play_stream(&jobs, Play::default(), |mut feed| async move {
        feed.write(48_000, 1, &[0.25; 10_000]).await;
        first_half.wait();
        gate.await.unwrap();
        feed.write(48_000, 1, &[0.25; 2_000]).await;
    });
    written.wait();
    let dry = audio.now().after(0.25);
    until(&audio, || audio.now() > dry);
    assert!(audio.underruns() > 0 && !stream.has_ended());
    more.set();
    until(&audio, || stream.has_ended());
    let end = audio.now().after(0.01);
    until(&audio, || audio.now() > end);
    assert_eq!(hear(&audio, 0.0).iter().filter(|frame| frame[0] != 0.0).count(), 12_000);
}

#[test]
fn a_stream_that_is_empty_or_never_comes_holds_up_nothing_for_good() {
    let (jobs, thread) = (Jobs::new().unwrap(), start(Output::Stepped, true));
    let audio = thread.audio();
    let empty = audio.play_stream(&jobs, Play::default(), |_| async {});
    assert_eq!(hear(&audio, 0.01), [[0.0; 2]; 480]);
    until(&audio, || empty.has_ended());

    audio.play_stream(&jobs, Play::default(), |feed| async move {
        let _feed = feed;
        std::future::pending().await
    });
    audio.advance(1.0);
    drop(thread);
    assert_eq!(audio.backlog(), 0);
}
