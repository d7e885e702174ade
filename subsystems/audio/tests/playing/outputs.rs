//! The audio thread with the outputs that need no sound device.

use glam::Vec3;
use tactus_audio::{Clip, Output, Play};

use crate::{start, take};

/// Rises by one step of a 16-bit sample each frame, so that a lost or repeated frame shows.
fn staircase() -> Clip {
    Clip::new(48_000, 1, (1..=10_000).map(|step| step as f32 / f32::from(i16::MAX)).collect())
}

#[test]
fn steps_of_any_length_do_not_drift() {
    let thread = start(Output::Stepped, true);
    let audio = thread.audio();
    (0..144 * 20).for_each(|_| audio.advance(1.0 / 144.0));
    [f64::NAN, f64::INFINITY, -1.0].into_iter().for_each(|seconds| audio.advance(seconds));
    let recording = audio.take_recording().wait().unwrap();
    assert_eq!((recording.sample_rate, recording.samples.len()), (48_000, 2 * 48_000 * 20));
    assert_eq!(take(&audio), []);
    assert_eq!(audio.underruns(), 0);
}

#[test]
fn stepped_runs_repeat_exactly_however_often_the_recording_is_taken() {
    let run = |take_every: u32| {
        let thread = start(Output::Stepped, true);
        let (audio, clip) = (thread.audio(), staircase());
        let mut samples = Vec::new();
        for step in 1..=60 {
            let angle = step as f32 * 0.1;
            let voice = audio.play(&clip, Play::at(Vec3::X * angle).pitch(0.5 + angle));
            audio.set_listener(Vec3::Z, Vec3::new(angle.cos(), 0.0, angle.sin()));
            audio.advance(1.0 / 60.0);
            if step % 7 == 0 {
                audio.stop(voice);
            }
            if step % take_every == 0 {
                samples.extend(take(&audio));
            }
        }
        samples
    };
    let whole = run(60);
    assert!(whole.iter().any(|&sample| sample > 1000));
    assert!(whole == run(1));
}

#[test]
fn stop_all_leaves_silence() {
    let thread = start(Output::Stepped, true);
    let audio = thread.audio();
    audio.play(&staircase(), Play::default().looping());
    audio.advance(0.1);
    audio.stop_all();
    audio.advance(0.02);
    assert!(take(&audio).iter().any(|&sample| sample != 0));
    audio.advance(0.1);
    assert_eq!(take(&audio), [0; 9600]);
}

#[test]
fn nothing_is_kept_unless_recording() {
    let thread = start(Output::Stepped, false);
    thread.audio().advance(1.0);
    assert_eq!(take(&thread.audio()), []);
}

#[test]
fn real_time_plays_a_clip_through_by_the_clock_alone() {
    let thread = start(Output::RealTime, true);
    let audio = thread.audio();
    let info = audio.output().wait().unwrap();
    assert_eq!((info.output, info.sample_rate, info.fallback), (Output::RealTime, 48_000, None));
    assert_eq!(info.latency.as_millis(), 20);

    audio.play(&staircase(), Play::default());
    let mut left = Vec::new();
    while left.len() < 10_000 {
        left.extend(take(&audio).into_iter().step_by(2).filter(|&sample| sample != 0));
    }
    assert!(left.into_iter().eq(1..=10_000));
}

#[test]
fn a_flood_of_commands_keeps_its_order_and_a_long_step_is_recorded_whole() {
    let thread = start(Output::Stepped, true);
    let (audio, clip) = (thread.audio(), staircase());
    for _ in 0..20_000 {
        audio.stop(audio.play(&clip, Play::default()));
    }
    audio.play(&clip, Play::default());
    audio.advance(30.0);
    let samples = take(&audio);
    assert_eq!(samples.len(), 2 * 30 * 48_000);
    assert!(samples.into_iter().step_by(2).filter(|&sample| sample != 0).eq(1..=10_000));
    assert_eq!((audio.backlog(), audio.underruns()), (0, 0));
}

#[test]
fn a_question_is_answered_if_it_was_asked_before_the_thread_stopped_and_fails_after() {
    let thread = start(Output::Stepped, true);
    let audio = thread.audio();
    audio.advance(1.0);
    let recording = audio.take_recording();
    drop(thread);
    assert_eq!(recording.wait().unwrap().samples.len(), 2 * 48_000);
    assert!(audio.output().wait().is_err());
}
