//! Plays a sound file as it is read: the I/O thread fetches pages, and a task decodes them.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use tactus_assets::{Sound, SoundReader};
use tactus_audio::{Audio, Feed, Play, Stream, VoiceId};
use tactus_io::Io;
use tactus_jobs::Spawner;

use crate::notice::{notice, write_deferred};
use crate::{Error, Result};

/// A loop of up to this many samples is kept and repeated, since opening it again for each pass
/// could take longer than playing it.
const SHORT_LOOP_SAMPLES: usize = 1 << 16;

/// A file that is being streamed. Clones share it, and dropping it leaves the music playing.
///
/// The stream ends with its voice, so stop or fade it through [`Audio`]. When an end or an error
/// is seen depends on timing, so neither may change the simulated state.
#[derive(Clone)]
pub struct Music {
    stream: Stream,
    error: Arc<OnceLock<Error>>,
}

impl Music {
    /// Starts a WAV, FLAC, Ogg Vorbis or MP3 file, on the music bus unless `play` names another.
    ///
    /// If the file fails, what came before the fault is played, and one line on standard error
    /// gives the [`error`](Self::error).
    #[track_caller]
    pub fn play(
        path: impl Into<PathBuf>,
        play: Play,
        io: &Io,
        jobs: &Spawner,
        audio: &Audio,
    ) -> Self {
        let error = Arc::new(OnceLock::new());
        let (path, io, failure) = (path.into(), io.clone(), error.clone());
        let stream = audio.play_stream(jobs, play, |mut feed| async move {
            if let Err(cause) = decode(io.clone(), path, play.looping, &mut feed).await {
                notice(failure.get_or_init(|| cause));
                // A program with no `App` has no frames that would write it.
                drop(io.run("write notices", write_deferred));
            }
        });
        Self { stream, error }
    }

    /// Its voice, by which it is changed, faded and stopped.
    pub fn voice(&self) -> VoiceId {
        self.stream.voice()
    }

    /// Whether it has played to its end, or been stopped.
    pub fn has_ended(&self) -> bool {
        self.stream.has_ended()
    }

    /// The file and the cause, if it could not be read or decoded to its end.
    pub fn error(&self) -> Option<&Error> {
        self.error.get()
    }
}

async fn decode(io: Io, path: PathBuf, looping: bool, feed: &mut Feed) -> Result<()> {
    let mut reader = SoundReader::open(io, path).await?;
    loop {
        let (mut samples, mut start) = (0, Vec::new());
        while let Some(piece) = reader.next().await? {
            write(feed, piece).await;
            samples += piece.samples.len();
            if samples <= SHORT_LOOP_SAMPLES && !piece.samples.is_empty() {
                start.push(piece.clone());
            }
        }
        if !looping || samples == 0 {
            return Ok(());
        }
        if samples <= SHORT_LOOP_SAMPLES {
            for piece in start.iter().cycle() {
                write(feed, piece).await;
            }
        }
        reader = reader.rewind().await?;
    }
}

async fn write(feed: &mut Feed, piece: &Sound) {
    feed.write(piece.sample_rate, piece.channels, &piece.samples).await;
}
