//! Plays sounds: a mixer on its own thread, feeding a sound device or standing in for one.
//!
//! ```
//! use glam::Vec3;
//! use tactus_audio::{AudioSettings, AudioThread, Clip, Output, Play};
//! use tactus_platform::{Role, ThreadSpec};
//!
//! let settings = AudioSettings { output: Output::Stepped, record: true };
//! let thread = AudioThread::start(ThreadSpec::new("audio", Role::Audio), settings)?;
//! let audio = thread.audio();
//!
//! let beep = Clip::new(8_000, 1, (0..800).map(|n| (n as f32 * 0.4).sin()).collect());
//! audio.play(&beep, Play::at(Vec3::new(3.0, 0.0, 0.0)).volume(0.5));
//! audio.advance(0.25);
//! assert_eq!(audio.take_recording().wait()?.samples.len(), 2 * 12_000);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - No call on [`Audio`] waits. Commands from one thread take effect in the order sent.
//! - The device's callback only copies from a ring: it never locks, allocates or mixes.
//! - The mix stays finite and below full scale, whatever is played and however much of it.
//! - A device that is missing or lost is not an error. The mix goes on by the wall clock, and
//!   [`Audio::output`] says why. Nothing is printed.
//! - With [`Output::Stepped`], the same commands give the same samples.
#![forbid(unsafe_code)]

mod audio;
mod clip;
mod mixer;
mod output;
mod play;
mod recording;
mod settings;
mod thread;

pub use audio::Audio;
pub use clip::Clip;
pub use play::{Play, VoiceId};
pub use recording::Recording;
pub use settings::{AudioSettings, Output, OutputInfo};
pub use thread::AudioThread;
