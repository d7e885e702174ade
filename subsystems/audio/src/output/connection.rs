//! The keeper's side of the device: opens it, and opens it again when it is lost or keeps running dry.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tactus_platform::ThreadSpec;

use super::speakers::Speakers;
use crate::link::{Command, Shared};

/// This many gaps within the time show that the machine cannot keep up with so short a buffer.
const TOO_MANY_GAPS: u64 = 5;
const GAP_WINDOW: Duration = Duration::from_secs(10);

pub(crate) struct Connection {
    /// The device, or why it is missing.
    speakers: Result<Speakers, String>,
    /// What the next device is asked for.
    latency: Duration,
    gaps: GapWatch,
    callback: ThreadSpec,
    shared: Arc<Shared>,
}

impl Connection {
    /// Also returns what the audio thread must be told. `callback` places the device's thread.
    pub fn open(callback: ThreadSpec, shared: Arc<Shared>) -> (Self, Command) {
        let (latency, gaps) = (shared.settings.latency, GapWatch::default());
        let mut connection = Self { speakers: Err(String::new()), latency, gaps, callback, shared };
        let command = connection.reopen();
        (connection, command)
    }

    /// The device's latency, or why it is missing.
    pub fn state(&self) -> Result<Duration, String> {
        self.speakers.as_ref().map(Speakers::latency).map_err(String::clone)
    }

    /// Returns what the audio thread must be told, if anything has changed.
    pub fn tend(&mut self) -> Option<Command> {
        let retry_is_due = self.shared.retry_is_due.swap(false, Relaxed);
        let Ok(speakers) = &self.speakers else { return retry_is_due.then(|| self.reopen()) };
        if speakers.is_lost() {
            self.speakers = Err("the sound device was lost".into());
            self.latency = self.shared.settings.latency;
            return Some(Command::Connect(None));
        }
        let longer = (2 * speakers.latency()).min(self.shared.settings.most_latency);
        let is_choppy = self.gaps.note(speakers.take_gaps(), Instant::now());
        (is_choppy && longer > self.latency.max(speakers.latency())).then(|| {
            self.latency = longer;
            self.reopen()
        })
    }

    fn reopen(&mut self) -> Command {
        let _zone = tactus_profiler::zone("open sound device");
        // A device may allow only one stream, so the old one closes first.
        (self.speakers, self.gaps) = (Err(String::new()), GapWatch::default());
        let mut line = None;
        self.speakers = Speakers::open(self.latency, &self.callback, &self.shared).map(|opened| {
            line = Some(Box::new(opened.1));
            opened.0
        });
        Command::Connect(line)
    }
}

/// The time of the first gap of a spell, and the number since.
#[derive(Default)]
pub(super) struct GapWatch(Option<(Instant, u64)>);

impl GapWatch {
    /// Returns true if there have been too many.
    pub fn note(&mut self, new_gaps: u64, now: Instant) -> bool {
        self.0.take_if(|&mut (first, _)| now - first > GAP_WINDOW);
        new_gaps > 0 && {
            let (_, gaps) = self.0.get_or_insert((now, 0));
            *gaps += new_gaps;
            *gaps >= TOO_MANY_GAPS
        }
    }
}
