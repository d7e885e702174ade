//! The audio thread, which joins the mixer to an output.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use tactus_frame::{Device, DeviceThread, Doorbell};
use tactus_platform::{Thread, ThreadSpec};

use crate::mixer::{Listener, Mixer};
use crate::output::{Clocked, Sink, Speakers, Stepped, Underruns};
use crate::recording::Tape;
use crate::{Audio, AudioSettings, Clip, Output, OutputInfo, Play, Recording, VoiceId};

/// Frames per second when no device has a rate of its own.
const DEFAULT_SAMPLE_RATE: u32 = 48_000;

/// Owns the audio thread. Dropping it runs the commands already sent, then closes the output.
pub struct AudioThread {
    thread: DeviceThread<AudioDevice>,
    audio: Audio,
}

impl AudioThread {
    /// Starts the thread and returns at once; the output opens there.
    ///
    /// # Errors
    /// Only if the OS refuses the thread. See [`Audio::output`] for what became of the device.
    pub fn start(spec: ThreadSpec, settings: AudioSettings) -> io::Result<Self> {
        let underruns = Underruns::default();
        let counter = underruns.clone();
        let thread =
            DeviceThread::start(spec, move |bell| AudioDevice::open(settings, bell, counter))?;
        let audio = Audio::new(thread.port(), underruns);
        Ok(Self { thread, audio })
    }

    /// A handle for playing sounds.
    pub fn audio(&self) -> Audio {
        self.audio.clone()
    }

    /// The OS thread.
    pub fn thread(&self) -> &Thread {
        self.thread.thread()
    }
}

/// Everything that lives on the audio thread.
pub(crate) struct AudioDevice {
    mixer: Mixer,
    sample_rate: u32,
    sink: Sink,
    fallback: Option<String>,
    tape: Option<Tape>,
    underruns: Underruns,
}

impl AudioDevice {
    fn open(settings: AudioSettings, doorbell: Doorbell, underruns: Underruns) -> Self {
        let _zone = tactus_profiler::zone("open audio output");
        let mut sample_rate = DEFAULT_SAMPLE_RATE;
        let mut fallback = None;
        let clocked = || Sink::Clocked(Clocked::new(DEFAULT_SAMPLE_RATE, underruns.clone()));
        let sink = match settings.output {
            Output::Stepped => Sink::Stepped(Stepped::new(sample_rate)),
            Output::RealTime => clocked(),
            Output::Device => match Speakers::open(&doorbell, &underruns) {
                Ok(speakers) => {
                    sample_rate = speakers.sample_rate();
                    Sink::Speakers(speakers)
                }
                Err(reason) => {
                    fallback = Some(reason);
                    clocked()
                }
            },
        };
        // The first service fills the ring, whether or not a command comes.
        doorbell.ring();
        let tape = settings.record.then(Tape::blank);
        Self { mixer: Mixer::new(sample_rate), sample_rate, sink, fallback, tape, underruns }
    }

    fn advance(&mut self, seconds: f64) {
        if let Sink::Stepped(stepped) = &mut self.sink {
            stepped.advance(seconds, &mut self.mixer, |frames| {
                self.tape.iter_mut().for_each(|tape| tape.record(frames));
            });
        }
    }

    pub fn swap_tape(&mut self, blank: Tape) -> Recording {
        let full = match &mut self.tape {
            Some(tape) => std::mem::replace(tape, blank),
            None => blank,
        };
        Recording { sample_rate: self.sample_rate, samples: full.into_samples() }
    }

    pub fn output_info(&self) -> OutputInfo {
        let output = match self.sink {
            Sink::Speakers(_) => Output::Device,
            Sink::Clocked(_) => Output::RealTime,
            Sink::Stepped(_) => Output::Stepped,
        };
        OutputInfo { output, sample_rate: self.sample_rate, fallback: self.fallback.clone() }
    }
}

/// What a game may ask for in every step.
pub(crate) enum Message {
    Play(VoiceId, Clip, Play),
    Stop(VoiceId),
    StopAll,
    Listen(Listener),
    /// With the count of such messages not yet carried out, which orders nothing.
    Advance(f64, Arc<AtomicU64>),
}

impl Device for AudioDevice {
    type Message = Message;

    fn receive(&mut self, message: Message) {
        match message {
            Message::Play(voice, clip, play) => self.mixer.play(voice, clip, play),
            Message::Stop(voice) => self.mixer.stop(voice),
            Message::StopAll => self.mixer.stop_all(),
            Message::Listen(listener) => self.mixer.set_listener(listener),
            Message::Advance(seconds, backlog) => {
                self.advance(seconds);
                backlog.fetch_sub(1, Relaxed);
            }
        }
    }

    fn service(&mut self) -> Option<Instant> {
        if matches!(&self.sink, Sink::Speakers(speakers) if speakers.is_lost()) {
            self.sink = Sink::Clocked(Clocked::new(self.sample_rate, self.underruns.clone()));
            self.fallback = Some("the sound device was lost".into());
        }
        let (feed, deadline) = match &mut self.sink {
            Sink::Speakers(speakers) => (&mut speakers.feed, None),
            Sink::Clocked(clocked) => {
                let deadline = clocked.drain_until(Instant::now());
                (&mut clocked.feed, Some(deadline))
            }
            Sink::Stepped(_) => return None,
        };
        feed.fill(|| {
            let _zone = tactus_profiler::zone("mix");
            let block = self.mixer.next_block();
            self.tape.iter_mut().for_each(|tape| tape.record(&block));
            block
        });
        deadline
    }
}
