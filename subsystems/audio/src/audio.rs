//! The handle through which any thread plays sounds.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;
use tactus_frame::Port;
use tactus_jobs::Handle;

use crate::mixer::Listener;
use crate::output::Underruns;
use crate::recording::Tape;
use crate::thread::{AudioDevice, Message};
use crate::{Clip, OutputInfo, Play, Recording, VoiceId};

/// Sends commands to the audio thread. It is cheap to clone, and works from any thread.
#[derive(Clone)]
pub struct Audio {
    port: Port<AudioDevice>,
    next_voice: Arc<AtomicU64>,
    backlog: Arc<AtomicU64>,
    underruns: Underruns,
}

impl Audio {
    pub(crate) fn new(port: Port<AudioDevice>, underruns: Underruns) -> Self {
        Self { port, next_voice: Arc::default(), backlog: Arc::default(), underruns }
    }

    /// Starts a clip. Past 256 voices the quietest is dropped, which may be this one.
    pub fn play(&self, clip: &Clip, play: Play) -> VoiceId {
        // Relaxed: the number only has to be unique.
        let voice = VoiceId(self.next_voice.fetch_add(1, Relaxed));
        self.port.send("play sound", Message::Play(voice, clip.clone(), play));
        voice
    }

    /// Fades a voice out over a few milliseconds.
    pub fn stop(&self, voice: VoiceId) {
        self.port.send("stop sound", Message::Stop(voice));
    }

    /// Fades every voice out over a few milliseconds.
    pub fn stop_all(&self) {
        self.port.send("stop all sounds", Message::StopAll);
    }

    /// Moves the ears; `right` points out of the right one. They start at the origin with +X to
    /// the right. A number that is not finite makes the call do nothing.
    pub fn set_listener(&self, position: Vec3, right: Vec3) {
        if let Some(listener) = Listener::new(position, right) {
            self.port.send("move listener", Message::Listen(listener));
        }
    }

    /// Mixes this much more for [`Output::Stepped`](crate::Output::Stepped); other outputs
    /// ignore it. Fractions of a frame carry over, so steps of any length do not drift.
    pub fn advance(&self, seconds: f64) {
        self.backlog.fetch_add(1, Relaxed);
        self.port.send("advance mix", Message::Advance(seconds, self.backlog.clone()));
    }

    /// How many calls of [`advance`](Self::advance) the mixer has yet to carry out.
    pub fn backlog(&self) -> u64 {
        self.backlog.load(Relaxed)
    }

    /// Takes what has been mixed since the last call; nothing unless the settings ask to record.
    ///
    /// Call it every few seconds at the least, or the audio thread has to grow its buffer.
    pub fn take_recording(&self) -> Handle<Recording> {
        let blank = Tape::blank();
        self.port.call("take recording", move |device| Ok(device.swap_tape(blank)))
    }

    /// The output that is in use, once the thread has opened it.
    pub fn output(&self) -> Handle<OutputInfo> {
        self.port.call("describe output", |device| Ok(device.output_info()))
    }

    /// How many gaps there have been because the mix was late.
    pub fn underruns(&self) -> u64 {
        self.underruns.total()
    }
}
