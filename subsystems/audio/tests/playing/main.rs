//! Plays through the public API and the real threads, and listens to the recording.

mod outputs;
mod streams;
mod voices;

use tactus_audio::{Audio, AudioSettings, AudioThread, Output};
use tactus_platform::{Priority, Role, ThreadSpec};

fn start(output: Output, record: bool) -> AudioThread {
    let spec = ThreadSpec { priority: Priority::Normal, ..ThreadSpec::new("audio", Role::Audio) };
    AudioThread::start(spec, AudioSettings { output, record, ..Default::default() }).unwrap()
}

fn take(audio: &Audio) -> Vec<i16> {
    audio.take_recording().wait().unwrap().samples
}

/// Advances a stepped output, and returns the frames, of which ±1 is full scale.
fn hear(audio: &Audio, seconds: f64) -> Vec<[f32; 2]> {
    audio.advance(seconds);
    let scale = |sample| f32::from(sample) / f32::from(i16::MAX);
    take(audio).as_chunks().0.iter().map(|frame| frame.map(scale)).collect()
}
