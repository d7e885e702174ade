//! The engine's threads, other than the coordinator and the window's.

use tactus_audio::{AudioSettings, AudioThread, Output};
use tactus_frame::FrameRate;
use tactus_gpu::{GpuSettings, GpuThread, Target};
use tactus_helpers::Helpers;
use tactus_io::IoThread;
use tactus_jobs::Jobs;
use tactus_platform::{Priority, Thread, ThreadPlan, ThreadSpec};
use tactus_render::Renderer;
use tactus_window::{Gamepads, WindowLink};

use crate::screen::Native;
use crate::{Error, Result, Settings};

/// Dropping it stops the threads: the jobs first, since they call the devices.
pub(crate) struct Devices {
    pub(crate) jobs: Jobs,
    pub(crate) helpers: Option<Helpers>,
    pub(crate) io: IoThread,
    pub(crate) audio: AudioThread,
    pub(crate) gpu: Option<GpuThread>,
    pub(crate) renderer: Option<Renderer>,
    gamepads: Option<Gamepads>,
}

impl Devices {
    /// Call it on the main thread, which must make the window's surface.
    pub(crate) fn start(
        plan: &ThreadPlan,
        settings: &Settings,
        window: Option<&WindowLink>,
        fallbacks: &mut Vec<String>,
    ) -> Result<Self> {
        let target = settings.gpu.then(|| match window.cloned().map(Native).map(Target::window) {
            Some(Ok(target)) => target,
            Some(Err(why)) => {
                fallbacks.push(format!("{why}, so drawing is offscreen"));
                Target::offscreen()
            }
            None => Target::offscreen(),
        });
        let gamepads = window.and_then(|link| {
            Gamepads::start(plan.window.named("gamepads"), link)
                .map_err(|why| fallbacks.push(format!("cannot watch for gamepads: {why}")))
                .ok()?
        });
        let output = match (window, settings.frame_rate) {
            (Some(_), _) => Output::Device,
            (None, Some(FrameRate::UNPACED)) => Output::Stepped,
            (None, _) => Output::RealTime,
        };
        let (record, latency) = (settings.audio_out.is_some(), settings.audio_latency);
        let audio = AudioSettings { output, record, latency, ..Default::default() };
        // Nobody watches a headless game, and a software adapter's threads inherit this priority.
        let priority = if window.is_some() || settings.threads.gpu.priority.is_some() {
            plan.gpu.priority
        } else {
            Priority::Low
        };
        let gpu = ThreadSpec { priority, ..plan.gpu.clone() };
        let start = || {
            let (jobs, io) = (Jobs::start(plan)?, IoThread::start(plan.io.clone())?);
            io.io().give_way_to(&jobs);
            let pace = GpuSettings { upload_budget: settings.upload_budget, ..Default::default() };
            let gpu = target.map(|target| GpuThread::start(gpu, target, pace, jobs.spawner()));
            let gpu = gpu.transpose()?;
            Ok(Self {
                renderer: gpu.as_ref().map(|thread| Renderer::new(thread.gpu(), settings.quality)),
                gpu,
                audio: AudioThread::start(plan.audio.clone(), audio)?,
                io,
                jobs,
                helpers: None,
                gamepads,
            })
        };
        start().map_err(Error::Start)
    }

    pub(crate) fn threads(&self) -> impl Iterator<Item = &Thread> {
        let devices =
            [self.io.thread(), self.io.writer(), self.audio.thread(), self.audio.keeper()];
        let optional = [
            self.gpu.as_ref().map(GpuThread::thread),
            self.gpu.as_ref().map(GpuThread::compiler),
            self.helpers.as_ref().map(Helpers::thread),
            self.gamepads.as_ref().map(Gamepads::thread),
        ];
        self.jobs.threads().chain(devices).chain(optional.into_iter().flatten())
    }
}

pub(crate) fn start_helpers(plan: &ThreadPlan, jobs: &Jobs) -> Result<Helpers> {
    let mut settings = tactus_helpers::Settings::new(plan);
    settings.supervisor = plan.io.named("supervisor");
    settings.on_run = Some(crate::profile::show_helpers(&settings));
    Helpers::start(settings, jobs.spawner()).map_err(Error::Start)
}
