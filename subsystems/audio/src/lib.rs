//! Plays sounds: a mixer on its own thread, feeding a sound device or standing in for one.
//!
//! ```
//! use glam::Vec3;
//! use tactus_audio::{AudioSettings, AudioThread, Clip, Output, Play};
//! use tactus_platform::{Role, ThreadSpec};
//!
//! let settings = AudioSettings { output: Output::Stepped, record: true, ..Default::default() };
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
//! - The audio thread only mixes, and the device's callback only copies from a ring. Neither locks,
//!   allocates or frees: a second thread, the keeper, does that for them.
//! - The mix stays finite and below full scale, whatever is played and however much of it.
//! - A device that is missing or lost is not an error. The mix goes on by the wall clock until it
//!   can be opened, and [`Audio::output`] says why. Nothing is printed.
//! - With [`Output::Stepped`], the same commands give the same samples.
#![forbid(unsafe_code)]

mod audio;
mod channels;
mod clip;
mod clock;
mod keeper;
mod link;
mod mixer;
mod output;
mod play;
mod playhead;
mod realtime;
mod recording;
mod resample;
mod settings;
mod stream;
mod thread;

pub use audio::Audio;
pub use clip::Clip;
pub use clock::{Moment, SAMPLE_RATE};
pub use play::{Bus, Play, VoiceId};
pub use recording::Recording;
pub use settings::{AudioSettings, Output, OutputInfo};
pub use stream::{Feed, Stream};
pub use thread::AudioThread;
