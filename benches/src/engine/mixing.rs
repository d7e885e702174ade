//! Many positioned voices of mixed rates and pitches, on Tactus's mixer and on rodio's.
//!
//! The figure is the process's CPU time for each second of sound.
//!
//! - Tactus runs its real threads, and its time includes starting and stopping the voices, its
//!   limiter, and a windowed-sinc resampler.
//! - rodio's mixer is pulled directly, with no `Player`, limiter or live control, and its time leaves
//!   out starting the voices. Its resampler is linear. Both orders of panning and resampling are
//!   tried, and the faster counts.

use std::hint::black_box;
use std::num::NonZero;
use std::time::Duration;

use rodio::Source;
use rodio::buffer::SamplesBuffer;
use rodio::source::{Spatial, UniformSourceIterator};
use serde::{Deserialize, Serialize};
use tactus_audio::{AudioSettings, AudioThread, Clip, Output, Play, SAMPLE_RATE};
use tactus_platform::{Priority, Role, ThreadSpec};

use crate::drivers::{Measured, Scheduler};
use crate::timing::{Effort, cpu_time};
use crate::trial::Figures;

const CLIP_RATES: [u32; 4] = [22_050, 32_000, 44_100, 48_000];
const CLIPS: usize = 16;

/// Each clip lasts a second, so none ends within this at any pitch.
const SECONDS: f64 = 0.5;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Mixing {
    pub voices: usize,
}

struct Voice {
    clip: usize,
    pitch: f32,
    position: [f32; 3],
}

impl Mixing {
    pub fn measure(self, scheduler: Scheduler, effort: Effort) -> Measured {
        Ok(Figures::of(match scheduler {
            Scheduler::Rodio => self.nanos_on_rodio(effort),
            _ => self.nanos_on_tactus(effort)?,
        }))
    }

    fn nanos_on_tactus(self, effort: Effort) -> std::io::Result<f64> {
        let spec =
            ThreadSpec { priority: Priority::Normal, ..ThreadSpec::new("audio", Role::Audio) };
        let settings = AudioSettings { output: Output::Stepped, ..AudioSettings::default() };
        let thread = AudioThread::start(spec, settings)?;
        let (audio, clips) = (thread.audio(), clips(|rate, samples| Clip::new(rate, 1, samples)));
        Ok(effort.median_nanos(|| {
            cpu_time_for_a_second(|| {
                for Voice { clip, pitch, position } in self.voices() {
                    audio.play(&clips[clip], Play::at(position.into()).pitch(pitch));
                }
                // The voices fade out within the rest.
                audio.advance(SECONDS - 0.01);
                audio.stop_all();
                audio.advance(0.01);
                audio.output().wait().expect("the mixer is running");
            })
        }))
    }

    fn nanos_on_rodio(self, effort: Effort) -> f64 {
        let [mono, stereo] = [1, 2].map(|channels| NonZero::new(channels).expect("not zero"));
        let hertz = |rate| NonZero::new(rate).expect("not zero");
        let clips = clips(|rate, samples| SamplesBuffer::new(mono, hertz(rate), samples));
        let sample = |resamples_first| {
            let (mixer, mix) = rodio::mixer::mixer(stereo, hertz(SAMPLE_RATE));
            for Voice { clip, pitch, position } in self.voices() {
                let source = clips[clip].clone().speed(pitch);
                let [left, right] = [[-0.1, 0.0, 0.0], [0.1, 0.0, 0.0]];
                if resamples_first {
                    let source = UniformSourceIterator::new(source, mono, hertz(SAMPLE_RATE));
                    mixer.add(Spatial::new(source, position, left, right));
                } else {
                    mixer.add(Spatial::new(source, position, left, right));
                }
            }
            let samples = 2 * (SECONDS * f64::from(SAMPLE_RATE)) as usize;
            cpu_time_for_a_second(|| {
                assert_eq!(mix.take(samples).map(black_box).fold(0, |sum, _| sum + 1), samples);
            })
        };
        let [one, other] = [false, true].map(|order| effort.median_nanos(|| sample(order)));
        one.min(other)
    }

    /// On a spiral round the listener, with pitches spread evenly over an octave.
    fn voices(self) -> impl Iterator<Item = Voice> {
        (0..self.voices).map(move |number| {
            let share = (number as f32 + 0.5) / self.voices as f32;
            let (distance, (x, z)) = (2.0 + 50.0 * share, (number as f32).sin_cos());
            let position = [distance * x, 0.0, distance * z];
            Voice { clip: number % CLIPS, pitch: (share - 0.5).exp2(), position }
        })
    }
}

/// A second of a different tone for each clip, in mono.
fn clips<T>(make: impl Fn(u32, Vec<f32>) -> T) -> Vec<T> {
    let clip = |number: usize| {
        let (rate, turn) = (CLIP_RATES[number % CLIP_RATES.len()], 0.05 * (number + 1) as f32);
        make(rate, (0..rate).map(|frame| 0.1 * (frame as f32 * turn).sin()).collect())
    };
    (0..CLIPS).map(clip).collect()
}

fn cpu_time_for_a_second(mix: impl FnOnce()) -> Duration {
    let start = cpu_time();
    mix();
    (cpu_time() - start).div_f64(SECONDS)
}
