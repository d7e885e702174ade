//! Saves a run's files, once: when the game ends or, if it will not, without its help.

use std::sync::Arc;

use tactus_assets::Assets;
use tactus_frame::{HashError, Meter};
use tactus_helpers::Helpers;
use tactus_platform::{Mutex, Thread};

use super::{WavRecorder, save_png};
use crate::devices::Devices;
use crate::replay::Recorder;
use crate::screen::Screen;
use crate::{Report, Result, Settings};

/// All that the files are made from, apart from the [`LastFrame`].
pub(crate) struct Run {
    pub(crate) settings: Settings,
    pub(crate) wav: Option<WavRecorder>,
    pub(crate) recorder: Option<Recorder>,
    /// `None` until frames begin.
    pub(crate) meter: Option<Meter>,
    /// `None` while they run.
    pub(crate) state_hash: Option<u64>,
    pub(crate) fallbacks: Vec<String>,
    threads: Vec<Thread>,
    assets: Assets,
    devices: Arc<Devices>,
}

/// What only a game that has stopped can give.
pub(crate) struct LastFrame<'a> {
    pub(crate) state_hash: Result<u64, HashError>,
    pub(crate) screen: &'a mut Screen,
}

impl Run {
    pub(crate) fn new(
        settings: Settings,
        devices: Arc<Devices>,
        assets: Assets,
        threads: Vec<Thread>,
    ) -> Self {
        let Devices { io, audio, jobs, .. } = &*devices;
        let wav = |path| WavRecorder::start(path, io.io(), audio.audio(), jobs.spawner());
        let wav = settings.audio_out.clone().map(wav);
        let (recorder, meter, state_hash, fallbacks) = Default::default();
        Self { settings, wav, recorder, meter, state_hash, fallbacks, threads, assets, devices }
    }

    fn report(&self, screen: Option<&Screen>) -> Report {
        let Devices { jobs, helpers, audio, .. } = &*self.devices;
        let stats = self.meter.as_ref().map(|meter| meter.read(jobs)).unwrap_or_default();
        Report {
            state_hash: self.state_hash.map(|hash| format!("{hash:016x}")).unwrap_or_default(),
            input_to_present_ms: screen.map(|screen| (&screen.latency).into()).unwrap_or_default(),
            undrawn_frames: screen.map_or(0, |screen| screen.undrawn),
            skipped_frames: screen.map_or(0, |screen| screen.skipped),
            assets: self.assets.stats(),
            helper_restarts: helpers.as_ref().map_or(0, Helpers::restarts),
            audio_underruns: audio.audio().underruns(),
            threads: self.threads.iter().map(|thread| thread.report().into()).collect(),
            fallbacks: self.fallbacks.clone(),
            files: self.settings.outputs().cloned().collect(),
            ..Report::of_frames(&stats, jobs.frame_threads())
        }
    }

    /// Tries every file, and returns the first error.
    fn save(self, screen: Option<&mut Screen>) -> Result<Report> {
        let (io, report) = (self.devices.io.io(), self.report(screen.as_deref()));
        let Self { settings, wav, recorder, devices, .. } = self;
        let sound = wav.map(WavRecorder::finish);
        // The game's own, such as its saves. The process may end before the file thread does.
        let earlier_writes = io.finish_writes();
        let files = [
            settings.record.zip(recorder.map(Recorder::finish)),
            settings.report.map(|path| (path, report.to_json())),
        ];
        let writes = files.map(|file| file.map(|(path, bytes)| io.write(path, bytes)));
        let picture = settings.screenshot.zip(screen.zip(devices.renderer.as_ref()));
        let picture = picture.map(|(path, (screen, on))| save_png(&io, &path, screen.redraw(on)));
        let writes =
            writes.into_iter().flatten().chain([earlier_writes]).map(|write| Ok(write.wait()?));
        let saved = writes.chain(sound.map(|sound| sound.wait())).chain(picture);
        saved.fold(Ok(()), Result::and).map(|()| report)
    }
}

/// Shared by the coordinator and the thread that answers interrupts. No system or loader runs
/// under its lock, though saving holds it for as long as the devices take.
#[derive(Clone, Default)]
pub(crate) struct Ending(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    unsaved: Option<Run>,
    /// What came of saving without the game, in case it stops after all.
    rescued: Option<Result<Report>>,
    failure: Option<String>,
}

impl Ending {
    pub(crate) fn begin(&self, run: Run) {
        self.0.lock().unsaved = Some(run);
    }

    /// Does nothing once the files are saved.
    pub(crate) fn update(&self, change: impl FnOnce(&mut Run)) {
        self.0.lock().unsaved.as_mut().map(change);
    }

    pub(crate) fn discard(&self) {
        self.0.lock().unsaved = None;
    }

    /// Saves each file, even if the game or another file has failed.
    pub(crate) fn finish(&self, played: Result<()>, last: LastFrame) -> Result<Report> {
        let mut state = self.0.lock();
        let saved = state.unsaved.take().map(|mut run| {
            run.state_hash = last.state_hash.as_ref().ok().copied();
            run.save(Some(last.screen))
        });
        let saved = saved.or(state.rescued.take()).expect("a run begins before it ends");
        let outcome = played.and(last.state_hash.map_err(Into::into)).and(saved);
        state.failure = outcome.as_ref().err().map(ToString::to_string);
        outcome
    }

    /// Saves what it can of a game that has not stopped. If the game is saving, it waits for that.
    #[cfg(unix)]
    pub(crate) fn rescue(&self) {
        let mut state = self.0.lock();
        let Some(mut run) = state.unsaved.take() else { return };
        run.threads.iter().for_each(Thread::hurry);
        let doing = if run.meter.is_some() { "its frame" } else { "its set-up" };
        let lost = run.settings.screenshot.take();
        let lost = lost.map(|path| format!(", so {} was not written", path.display()));
        crate::notice(format_args!("the game did not finish {doing}{}", lost.unwrap_or_default()));
        let saved = run.save(None);
        state.failure = saved.as_ref().err().map(ToString::to_string);
        state.rescued = Some(saved);
    }

    /// Why the run or the saving of its files failed, if it did.
    #[cfg(unix)]
    pub(crate) fn failure(&self) -> Option<String> {
        self.0.lock().failure.clone()
    }
}
