//! What a game can do to a voice, and when it is heard.

use std::f32::consts::TAU;

use glam::Vec3;
use tactus_audio::{Audio, AudioThread, Bus, Clip, Moment, Output, Play, VoiceId};

use crate::{hear, start};

/// A constant, through which gains can be read directly.
fn level(value: f32) -> Clip {
    Clip::new(48_000, 1, vec![value; 100])
}

/// With the 240 frames that are mixed ahead already heard.
fn playing(clip: &Clip, play: Play) -> (AudioThread, Audio, VoiceId) {
    let thread = start(Output::Stepped, true);
    let audio = thread.audio();
    let voice = audio.play(clip, play.looping().start(audio.now()));
    assert_eq!(hear(&audio, 0.005), [[0.0; 2]; 240]);
    (thread, audio, voice)
}

fn largest_step(frames: &[[f32; 2]]) -> f32 {
    let steps = frames.windows(2).flat_map(|pair| [0, 1].map(|c| (pair[1][c] - pair[0][c]).abs()));
    steps.fold(0.0, f32::max)
}

#[track_caller]
fn assert_near(actual: [f32; 2], expected: [f32; 2]) {
    let near = (0..2).all(|side| (actual[side] - expected[side]).abs() < 2e-3);
    assert!(near, "{actual:?} is not {expected:?}");
}

#[test]
fn a_sound_starts_on_the_very_frame_that_it_was_given() {
    let thread = start(Output::Stepped, true);
    let (audio, click) = (thread.audio(), Clip::new(48_000, 1, vec![0.5]));
    let (mut heard, mut asked) = (Vec::new(), Vec::new());
    for step in 0..250 {
        let moment = audio.now().after(f64::from(step % 125) / 48_000.0);
        audio.play(&click, Play::default().start(moment));
        asked.push(moment.0 as usize);
        heard.extend(hear(&audio, 1.0 / 143.0));
    }
    heard.extend(hear(&audio, 0.1));
    assert!((0..heard.len()).filter(|&frame| heard[frame] != [0.0; 2]).eq(asked));
}

#[test]
fn a_start_in_the_past_plays_whole_and_one_that_is_stopped_first_never_plays() {
    let thread = start(Output::Stepped, true);
    let audio = thread.audio();
    let waiting = audio.play(&level(0.3), Play::default().start(audio.now().after(0.15)));
    hear(&audio, 0.1);
    audio.fade_out(waiting, 5.0);
    audio.play(&level(0.5), Play::default().start(Moment(0)));
    assert_eq!(hear(&audio, 0.2).iter().filter(|frame| frame[0] != 0.0).count(), 100);
}

#[test]
fn fades_take_the_time_that_was_asked_for_and_never_step() {
    let (_thread, audio, voice) = playing(&level(0.8), Play::default().fade_in(0.5));
    let mut heard = hear(&audio, 1.0);
    for (frame, level) in [(0, 0.0), (12_000, 0.4), (24_000, 0.8)] {
        assert_near(heard[frame], [level; 2]);
    }
    audio.fade_out(voice, 2.0);
    heard.extend(hear(&audio, 1.0));
    assert_near(heard[96_000 - 1], [0.4; 2]);
    audio.fade_out(voice, 60.0);
    heard.extend(hear(&audio, 1.01));
    assert_eq!(heard.last(), Some(&[0.0; 2]), "a longer fade does not prolong it");
    assert!(largest_step(&heard) < 1e-4);
}

#[test]
fn a_stop_in_mid_fade_is_quick_and_still_smooth() {
    let (_thread, audio, voice) = playing(&level(0.8), Play::default().fade_in(1.0));
    let mut heard = hear(&audio, 0.5);
    audio.stop(voice);
    heard.extend(hear(&audio, 0.02));
    assert!(heard.last() == Some(&[0.0; 2]) && largest_step(&heard) < 0.001);
}

#[test]
fn a_voice_follows_its_position_and_volume_without_a_step() {
    let (_thread, audio, voice) = playing(&level(0.4), Play::at(Vec3::X * 5.0));
    let mut heard = hear(&audio, 0.1);
    assert_near(heard[0], [0.0, 0.4]);
    audio.set_position(voice, Vec3::X * -20.0);
    audio.set_volume(voice, 2.0);
    audio.set_volume(voice, f32::NAN);
    heard.extend(hear(&audio, 0.2));
    assert_near(heard[heard.len() - 1], [0.4, 0.0]);
    assert!(largest_step(&heard) < 0.001);
}

#[test]
fn a_change_of_pitch_bends_the_tone_without_a_break() {
    let cycle = (0..480).map(|frame| 0.5 * (TAU * frame as f32 / 480.0).sin());
    let (_thread, audio, voice) = playing(&Clip::new(48_000, 1, cycle.collect()), Play::default());
    let mut heard = Vec::new();
    for (pitch, hertz) in [(1.0, 100), (3.0, 300), (0.5, 50)] {
        audio.set_pitch(voice, pitch);
        heard.extend(hear(&audio, 1.25));
        let second = heard[heard.len() - 48_000..].windows(2);
        let rises = second.filter(|pair| pair[0][0] < 0.0 && pair[1][0] >= 0.0).count();
        assert!(rises.abs_diff(hertz) <= 1, "{rises} Hz at a pitch of {pitch}");
    }
    assert!(largest_step(&heard) < 1.01 * 0.5 * TAU * 300.0 / 48_000.0);
}

#[test]
fn a_bus_turns_down_only_its_own_voices_and_the_master_all() {
    let (_thread, audio, _) = playing(&level(0.1), Play::default());
    audio.set_bus_volume(Bus(200), 0.5);
    audio.play(&level(0.4), Play::default().looping().bus(Bus(200)));
    assert_near(hear(&audio, 0.01)[479], [0.3; 2]);
    audio.set_bus_volume(Bus::EFFECTS, 0.0);
    let mut heard = hear(&audio, 0.2);
    assert_near(heard[9_599], [0.2; 2]);
    audio.set_master_volume(2.0);
    heard.extend(hear(&audio, 0.2));
    assert_near(heard[19_199], [0.4; 2]);
    assert!(largest_step(&heard) < 0.001);
}
