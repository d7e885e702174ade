//! What the coordinator thread does: loads the game, plays it, and saves what was asked for.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tactus_assets::Assets;
use tactus_audio::{Output, OutputInfo};
use tactus_frame::{Coordinator, FrameRate, Playback, Schedule, Stepping, Systems, World};
use tactus_gpu::{Gpu, GpuThread};
use tactus_helpers::Helpers;
use tactus_platform::Thread;
use tactus_render::{Models, Renderer, Scene};
use tactus_window::{Input, WindowLink};

use crate::app::Loading;
use crate::devices::Devices;
use crate::host::{EngineHost, own as own_resource};
use crate::launch::notice;
use crate::output::{self, WavRecorder};
use crate::overlay::Overlay;
use crate::replay::{Header, Player, Recorder};
use crate::save::Saves;
use crate::screen::{Outlet, Screen};
use crate::{App, Content, Report, Result, Settings, Window};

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
        let App { title, options, mut world, loading, mut schedule, .. } = app;
        for path in self.settings.outputs() {
            output::check_writable(&self.devices.io.io(), path).wait()?;
        }
        self.load(title, &mut world, loading)?;
        let (renderer, mixing) = self.open_devices()?;
        self.check(&mut schedule)?;

        let playback = self.playback();
        let header = playback.audit.then(|| {
            let systems = schedule.step.names().map(String::from).collect();
            let actions =
                own_resource::<Input>(&mut world).actions().map(|it| it.0.into()).collect();
            world.state_hash().map(|start| Header {
                title: title.into(),
                options,
                systems,
                start,
                actions,
            })
        });
        let mut host = self.host(header.transpose()?.as_ref(), &mixing)?;
        let overlay = |gpu| Overlay::new(self.settings.overlay, gpu, self.devices.jobs.spawner());
        let outlet = Outlet {
            overlay: self.gpu().map(overlay),
            renderer,
            window: self.window.clone(),
            period: playback.rate.period(),
            depth: self.settings.pipeline_depth,
            frame_threads: self.devices.jobs.frame_threads(),
        };
        let mut screen = Screen::new(&mut world, outlet);

        let mut coordinator = Coordinator::new(world, schedule, playback)?;
        let played = coordinator.run(&self.devices.jobs, &mut host, &mut screen);
        screen.stop();
        // Each file is saved even if the game or another file failed.
        let report = self.report(&mut coordinator, &screen);
        let saved = self.save(host, &mut screen, report.as_ref().ok());
        played.and(saved).and(report)
    }

    fn gpu(&self) -> Option<Gpu> {
        self.devices.gpu.as_ref().map(GpuThread::gpu)
    }

    /// Runs the game's loaders, and adds the engine's resources.
    fn load(&self, title: &str, world: &mut World, loading: Loading) -> Result<()> {
        let _zone = tactus_profiler::zone("load the game");
        let (io, jobs) = (self.devices.io.io(), self.devices.jobs.spawner());
        let renderer = self.devices.renderer.clone();
        let helpers = self.devices.helpers.as_ref().map(Helpers::caller);
        let decoders = helpers.clone().filter(|_| loading.decodes_in_helpers);
        let assets = Assets::new(io.clone(), jobs.clone(), decoders, loading.assets);
        let (audio, models) = (self.devices.audio.audio(), Models::new(renderer));
        let saves = Saves::new(title, &self.settings, self.window.is_some());
        let content = Content::new(assets, io.clone(), audio.clone(), jobs.clone(), models, saves);
        loading.loaders.into_iter().for_each(|add| add(content.assets()));
        let load_all = || loading.steps.into_iter().try_for_each(|load| load(&content, world));
        jobs.enter(|| tactus_jobs::join(load_all, tactus_render::prepare_font)).0?;
        if world.get_mut::<Scene>().is_none() {
            world.insert(Scene::default());
        }
        world.insert(loading.input);
        world.insert(Window::default());
        world.insert(audio);
        world.insert(content);
        world.insert(self.gpu().unwrap_or(Gpu::NONE));
        helpers.into_iter().for_each(|caller| world.insert(caller));
        world.insert(io);
        world.insert(jobs);
        Ok(())
    }

    /// Waits for the devices, says in one line which are missing, and returns those that work.
    fn open_devices(&mut self) -> Result<(Option<Renderer>, OutputInfo)> {
        let mixing = self.devices.audio.audio().output().wait()?;
        self.fallbacks
            .extend(mixing.fallback.iter().map(|why| format!("{why}, so sound is mixed offline")));
        let no_gpu = self.gpu().and_then(|gpu| gpu.adapter().wait().err());
        self.fallbacks.extend(no_gpu.iter().map(|why| format!("{why}, so nothing is drawn")));
        if no_gpu.is_some() && self.settings.demo_folder.is_some() {
            self.settings.screenshot = None;
        }
        if !self.fallbacks.is_empty() {
            notice(self.fallbacks.join("; "));
        }
        Ok((self.devices.renderer.clone().filter(|_| no_gpu.is_none()), mixing))
    }

    /// Refuses systems that would break pipelining or replays, and drops autoplay if it is not needed.
    fn check(&self, schedule: &mut Schedule) -> Result<()> {
        for systems in [&schedule.input, &schedule.step] {
            let reason = "only draw systems have the scene, which is rendered beside the steps";
            systems.forbid(reason, |access| access.is::<Scene>())?;
        }
        let reason = "only an autoplay system may change the input";
        schedule.step.forbid(reason, |access| access.is::<Input>() && access.changes())?;
        if self.window.is_some() || self.settings.replay.is_some() {
            schedule.input = Systems::default();
        }
        Ok(())
    }

    fn playback(&self) -> Playback {
        let Settings { frame_rate, record, replay, shuffle, .. } = &self.settings;
        let display_rate =
            self.window.as_ref().and_then(|link| FrameRate::from_hz(link.refresh_hz()?));
        Playback {
            rate: frame_rate.or(display_rate).unwrap_or_default(),
            stepping: if self.window.is_some() {
                Stepping::RealTime
            } else {
                Stepping::OnePerFrame
            },
            audit: record.is_some() || replay.is_some(),
            shuffle: *shuffle,
        }
    }

    fn host(&self, header: Option<&Header>, mixing: &OutputInfo) -> Result<EngineHost> {
        let (io, audio) = (self.devices.io.io(), self.devices.audio.audio());
        let wav =
            |path| WavRecorder::start(path, mixing.sample_rate, &io, &audio, &self.devices.jobs);
        let replay = self.settings.replay.clone().zip(header);
        Ok(EngineHost {
            player: replay.map(|(replay, header)| Player::new(replay, header)).transpose()?,
            recorder: self.settings.record.as_ref().and(header).map(Recorder::new),
            wav: self.settings.audio_out.clone().map(wav),
            stepped_audio: (mixing.output == Output::Stepped).then(|| audio.clone()),
            gauges: crate::profile::DeviceGauges::new(audio, io),
            frames_left: self.settings.frames,
            interrupted: self.interrupted.clone(),
            window: self.window.clone(),
        })
    }

    fn report(&self, coordinator: &mut Coordinator, screen: &Screen) -> Result<Report> {
        let [own, window] = &self.own_threads;
        let threads = own.iter().chain(self.devices.threads()).chain(window);
        Ok(Report {
            state_hash: format!("{:016x}", coordinator.world().state_hash()?),
            input_to_present_ms: (&screen.latency).into(),
            assets: own_resource::<Content>(coordinator.world()).assets().stats(),
            helper_restarts: self.devices.helpers.as_ref().map_or(0, Helpers::restarts),
            audio_underruns: self.devices.audio.audio().underruns(),
            threads: threads.map(|thread| thread.report().into()).collect(),
            fallbacks: self.fallbacks.clone(),
            files: self.settings.outputs().map(PathBuf::clone).collect(),
            ..Report::of_frames(coordinator.stats(), self.devices.jobs.frame_threads())
        })
    }

    /// Tries every file, and returns the first error.
    fn save(&self, host: EngineHost, screen: &mut Screen, report: Option<&Report>) -> Result<()> {
        let (io, settings) = (self.devices.io.io(), &self.settings);
        let sound = host.wav.map(WavRecorder::finish);
        let files = [
            settings.record.as_ref().zip(host.recorder.map(Recorder::finish)),
            settings.report.as_ref().zip(report.map(Report::to_json)),
        ];
        let writes = files.map(|file| file.map(|(path, bytes)| io.write(path, bytes)));
        let picture = settings.screenshot.as_ref().zip(self.devices.renderer.as_ref());
        let picture = picture.map(|(path, on)| output::save_png(&io, path, screen.redraw(on)));
        let writes = writes.into_iter().flatten().map(|write| Ok(write.wait()?));
        writes.chain(sound.map(|sound| sound.wait())).chain(picture).fold(Ok(()), Result::and)
    }
}
