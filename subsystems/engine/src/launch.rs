//! What the main thread does: starts every other thread, then serves the window.

use std::iter::once;
use std::sync::Arc;

use glam::UVec2;
use tactus_jobs::TaskError;
use tactus_platform::{Platform, Running, Thread, ThreadPlan, Topology};
use tactus_profiler::Label;
use tactus_window::{Display, WindowLink};

use crate::devices::{Devices, start_helpers};
use crate::interrupt::Interrupts;
pub(crate) use crate::notice::notice;
use crate::notice::write_deferred;
use crate::profile::{recorded, start_tracy};
use crate::session::Session;
use crate::{App, Error, Report, Result, Settings};

/// The size of a new window, and of a headless game's picture.
pub(crate) const DEFAULT_SIZE: UVec2 = UVec2::new(1280, 720);

pub(crate) fn launch(app: App, settings: Settings) -> Result<Report> {
    settings.check()?;
    let plan = settings.plan(&Topology::detect(), Platform::HOST)?;
    tactus_platform::on_refusal(|refusal| notice(refusal));
    // First, so that Ctrl-C ends a wait for the viewer at once.
    start_tracy(&settings)?;
    let interrupts = Interrupts::watch(plan.io.named("interrupts")).map_err(Error::Start)?;
    let outcome = recorded(settings, &plan, |settings| serve(app, settings, &plan, &interrupts));
    write_deferred();
    outcome
}

fn serve(
    app: App,
    mut settings: Settings,
    plan: &ThreadPlan,
    interrupts: &Interrupts,
) -> Result<Report> {
    let mut fallbacks = Vec::new();
    let display = (!settings.headless).then(Display::connect).and_then(|connected| {
        connected
            .map_err(|why| fallbacks.push(format!("{why}, so the game plays itself headless")))
            .ok()
    });
    let coordinator = match display {
        Some(display) => {
            let (thread, mut _placement) = (Thread::new(plan.window.clone()), None);
            display.on_insistence(interrupts.alarm()).run(app.title, DEFAULT_SIZE, |link| {
                let window = Some((Closing(link), thread.clone()));
                let coordinator = start(app, settings, plan, interrupts, window, fallbacks);
                // Only now: the threads would inherit a lowered priority, and could not leave it.
                _placement = Some(thread.place());
                coordinator
            })?
        }
        None => {
            if !settings.headless {
                settings.lose_display(app.title);
            }
            start(app, settings, plan, interrupts, None, fallbacks)
        }
    };
    coordinator?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Ends the window's loop when dropped, however the game ends.
struct Closing(WindowLink);

impl Drop for Closing {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// Starts the devices and the scheduler, and then the coordinator.
fn start(
    app: App,
    settings: Settings,
    plan: &ThreadPlan,
    interrupts: &Interrupts,
    window: Option<(Closing, Thread)>,
    mut fallbacks: Vec<String>,
) -> Result<Running<Result<Report>>> {
    let (closing, window_thread) = window.unzip();
    let window = closing.as_ref().map(|closing| closing.0.clone());
    let (interrupted, ending) = (interrupts.flag(), interrupts.ending());
    let watcher = interrupts.thread().cloned();
    let mut devices = Devices::start(plan, &settings, window.as_ref(), &mut fallbacks)?;
    if app.loading.needs_helpers() {
        devices.helpers = Some(start_helpers(plan, &devices.jobs)?);
    }
    let coordinate = move |thread: &Thread| {
        // Declared first, so that the window outlives the GPU thread.
        let _closing = closing;
        let threads = once(thread).chain(devices.threads()).chain(&watcher).chain(&window_thread);
        let threads = threads.cloned().collect();
        let session = Session { settings, devices: Arc::new(devices), window, interrupted, ending };
        let play = || session.play(app, threads, fallbacks);
        TaskError::catch(&Label::new("the game's set-up"), play)?
    };
    tactus_platform::spawn(plan.coordinator.clone(), coordinate).map_err(Error::Start)
}
