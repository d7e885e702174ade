//! What the coordinator thread does: loads the game, plays it, and saves what was asked for.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tactus_audio::Output;
use tactus_frame::{Coordinator, FrameRate, Stepping, World};
use tactus_gpu::GpuThread;
use tactus_platform::Thread;
use tactus_render::{Quality, Renderer, Scene};
use tactus_window::{Input, WindowLink};

use crate::devices::Devices;
use crate::host::{EngineHost, SteppedAudio};
use crate::launch::notice;
use crate::output::{self, WavRecorder};
use crate::screen::{self, Screen};
use crate::{App, Content, Error, Report, Result, Settings, Window};

pub(crate) struct Session {
    pub(crate) settings: Settings,
    pub(crate) devices: Devices,
    pub(crate) window: Option<WindowLink>,
    pub(crate) interrupted: Arc<AtomicBool>,
    /// What was missing, and what the engine does without it.
    pub(crate) fallbacks: Vec<String>,
    /// The coordinator, and the window's thread if there is one.
    pub(crate) own_threads: [Option<Thread>; 2],
}

impl Session {
    pub(crate) fn play(mut self, app: App) -> Result<Report> {
        let (io, audio) = (self.devices.io.io(), self.devices.audio.audio());
        for path in self.settings.outputs() {
            output::check_writable(&io, path).wait()?;
        }
        let gpu = self.devices.gpu.as_ref().map(GpuThread::gpu);
        let renderer = gpu.clone().map(|gpu| Renderer::new(gpu, Quality::Auto));
        let mut coordinator = self.load(app, renderer.clone())?;

        let mixing = audio.output().wait()?;
        self.fallbacks
            .extend(mixing.fallback.map(|why| format!("{why}, so sound is mixed offline")));
        let no_gpu = gpu.as_ref().and_then(|gpu| gpu.adapter().wait().err());
        self.fallbacks.extend(no_gpu.as_ref().map(|why| format!("{why}, so nothing is drawn")));
        if no_gpu.is_some() && self.settings.demo_folder.is_some() {
            self.settings.screenshot = None;
        }
        if !self.fallbacks.is_empty() {
            notice(self.fallbacks.join("; "));
        }

        let display_rate =
            self.window.as_ref().and_then(|link| FrameRate::from_hz(link.refresh_hz()?));
        let rate = self.settings.frame_rate.or(display_rate).unwrap_or_default();
        let jobs = &self.devices.jobs;
        let record = |path| WavRecorder::start(path, mixing.sample_rate, &io, &audio, jobs);
        let mut host = EngineHost {
            frames_left: self.settings.frames,
            interrupted: self.interrupted.clone(),
            screen: Screen::new(renderer.clone().filter(|_| no_gpu.is_none())),
            patience: self.window.as_ref().and(rate.period()).map(|period| period * 2),
            window: self.window.clone(),
            stepped_audio: (mixing.output == Output::Stepped).then(|| SteppedAudio::new(&audio)),
            recorder: self.settings.audio_out.clone().map(record),
        };
        let stepping =
            if self.window.is_some() { Stepping::RealTime } else { Stepping::OnePerFrame };
        let played = coordinator.run(jobs, rate, stepping, &mut host);

        // Each file is saved even if the game or another file failed.
        let report = self.report(&mut coordinator, audio.underruns());
        drop(host.screen);
        let sound = host.recorder.map(WavRecorder::finish);
        let json = self.settings.report.clone().zip(report.as_ref().ok());
        let json = json.map(|(path, report)| io.write(path, report.to_json()));
        let picture = self.settings.screenshot.as_ref().zip(gpu.zip(renderer));
        let picture = picture.map(|(path, (gpu, renderer))| {
            let picture = screen::redraw(coordinator.world(), &renderer, &gpu);
            output::save_png(&io, path, picture)
        });
        let saved = [sound.map(|sound| sound.wait()), json.map(|json| Ok(json.wait()?)), picture];
        saved.into_iter().flatten().fold(played, Result::and).and(report)
    }

    fn load(&self, app: App, renderer: Option<Renderer>) -> Result<Coordinator> {
        let _zone = tactus_profiler::zone("load the game");
        let App { mut world, loaders, autoplay, step, mut draw, .. } = app;
        let (io, jobs) = (self.devices.io.io(), self.devices.jobs.spawner());
        let content = Content::new(io.clone(), jobs.clone(), renderer);
        let load_all = || loaders.into_iter().try_for_each(|load| load(&content, &mut world));
        jobs.enter(|| tactus_jobs::join(load_all, tactus_render::prepare_font)).0?;
        if world.get_mut::<Scene>().is_none() {
            world.insert(Scene::default());
        }
        world.insert(Input::default());
        world.insert(Window::default());
        world.insert(self.devices.audio.audio());
        world.insert(content);
        world.insert(io);
        world.insert(jobs);
        screen::install(&mut world, &mut draw);
        let step = if self.window.is_none() { autoplay.then(step) } else { step };
        Ok(Coordinator::new(world, step, draw)?)
    }

    fn report(&self, coordinator: &mut Coordinator, audio_underruns: u64) -> Result<Report> {
        let world: &World = coordinator.world();
        let state_hash = world.state_hash().map_err(|why| Error::State(why.to_string()))?;
        let [own, window] = &self.own_threads;
        let threads = own.iter().chain(self.devices.threads()).chain(window);
        Ok(Report {
            state_hash: format!("{state_hash:016x}"),
            audio_underruns,
            threads: threads.map(|thread| thread.report().into()).collect(),
            fallbacks: self.fallbacks.clone(),
            files: self.settings.outputs().map(PathBuf::clone).collect(),
            ..Report::of_frames(coordinator.stats(), self.devices.jobs.frame_threads())
        })
    }
}
