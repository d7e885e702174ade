//! Starts and stops a game's profilers, and tells them about its devices and helpers.

use std::net::SocketAddr;
use std::sync::Arc;

use tactus_audio::Audio;
use tactus_helpers::{Outcome, Run, RunHook};
use tactus_io::{Io, IoError};
use tactus_platform::{Mutex, ThreadPlan};
use tactus_profiler::{
    OutsideLane, Preset, RecorderSettings, Recording, TRACY_VERSION, message, plot,
};

use crate::launch::notice;
use crate::{Error, Result, Settings, Tracy};

/// The details of profiling, in [`Settings`].
#[derive(Clone, Debug, PartialEq)]
pub struct Profiling {
    /// How much Tracy is sent.
    pub preset: Preset,
    /// Where Tracy listens besides loopback. Whoever can connect there can read the game's memory.
    pub listen: Option<SocketAddr>,
    /// If false, the flight recorder runs only for a trace file. This is for measuring its cost.
    pub recorder: bool,
}

impl Default for Profiling {
    fn default() -> Self {
        Self { preset: Preset::default(), listen: None, recorder: true }
    }
}

/// Runs `game` under the flight recorder, as `settings` say.
pub(crate) fn recorded<T>(
    settings: Settings,
    plan: &ThreadPlan,
    game: impl FnOnce(Settings) -> Result<T>,
) -> Result<T> {
    let file = settings.trace.clone();
    let blame = |cause| match file.clone() {
        Some(path) => IoError::Write { path, cause }.into(),
        None => Error::Start(cause),
    };
    let (cores, workers) = (plan.cores, plan.workers.len());
    let recorder =
        RecorderSettings { file: file.clone(), cores, workers, records_per_thread: None };
    let is_wanted = settings.profiling.recorder || file.is_some();
    let recording = is_wanted.then(|| Recording::start(recorder)).transpose().map_err(blame)?;
    let result = game(settings);
    let finished = recording.map_or(Ok(()), Recording::finish).map_err(blame);
    result.and_then(|value| finished.map(|()| value))
}

pub(crate) fn start_tracy(settings: &Settings) -> Result<()> {
    if settings.tracy == Tracy::Off {
        return Ok(());
    }
    tactus_profiler::set_preset(settings.profiling.preset);
    let port = tactus_profiler::start_tracy()?;
    let shared = settings.profiling.listen.map(tactus_profiler::share_tracy).transpose()?;
    let shared = shared.map(|address| format!(", and with no password on {address}"));
    notice(format_args!(
        "Tracy {TRACY_VERSION} can connect on 127.0.0.1:{port}{}",
        shared.unwrap_or_default()
    ));
    if settings.tracy == Tracy::WaitForViewer {
        tactus_profiler::wait_for_viewer();
    }
    Ok(())
}

/// Gives each helper's place a lane, which its replacements keep.
pub(crate) fn show_helpers(settings: &tactus_helpers::Settings) -> RunHook {
    let seats = settings.background.iter().chain([&settings.relief]);
    // Only the supervisor takes this lock.
    let lanes = Mutex::new(Vec::from_iter(seats.map(|seat| OutsideLane::new(&seat.name))));
    Arc::new(move |run: &Run| {
        lanes.lock()[run.seat].record_process(run.pid, run.job, run.start..run.end);
        if let Outcome::Failed(cause) = run.outcome {
            message(format_args!("{} failed in `{}`: {cause}", run.helper, run.job.name));
        }
    })
}

/// Reads the devices' counters once per frame, so that the mixer has nothing more to do.
pub(crate) struct DeviceGauges {
    audio: Audio,
    io: Io,
    underruns: u64,
}

impl DeviceGauges {
    pub(crate) fn new(audio: Audio, io: Io) -> Self {
        Self { audio, io, underruns: 0 }
    }

    pub(crate) fn read(&mut self) {
        plot("audio fill ms", self.audio.ring_level().as_secs_f64() * 1e3);
        plot("bytes in flight", self.io.bytes_in_flight() as f64);
        let underruns = self.audio.underruns();
        if std::mem::replace(&mut self.underruns, underruns) != underruns {
            message(format_args!("audio underrun, {underruns} so far"));
        }
    }
}
