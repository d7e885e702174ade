//! Tactus in its default configuration with the flight recorder on, as a library and as a game.
//!
//! Only the assets' budget is set, to nothing, so that every load decodes and evicts as it does in
//! a game that has streamed for a while.

use std::fmt::Debug;
use std::marker::PhantomData;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use tactus::assets::{Assets, ModelData, Plain, Status, offer_decoder};
use tactus::frame::FrameRate;
use tactus::helpers::{self, Caller, Function, Functions, Helpers};
use tactus::io::{Io, IoThread};
use tactus::jobs::{Counter, Jobs, TaskError, for_each};
use tactus::platform::{ThreadPlan, Topology};
use tactus::prelude::*;
use tactus::profiler::{RecorderSettings, Recording};
use tactus_bench_common::compute;

use super::{Driver, Job, play_in_loop};
use crate::background::{Background, SHORT_JOB_SLICES, WRITTEN_BYTES, Work};
use crate::cells::Setup;
use crate::game::Game;
use crate::waits::cpu_time;
use crate::{Result, inputs};

/// Takes steps of arithmetic, and gives the CPU time that they took.
const COMPUTE: Function<u32, Duration> = Function::new("compute");

const DUE_IN_FRAMES: u64 = 4;

/// How many times one background job makes the engine calls, and how many assets they ask for.
const ENGINE_CALLS: usize = 500;
const CONTENDED_ASSETS: usize = 4;

/// First used on the main thread, before any job.
static COUNTER: LazyLock<Counter> = LazyLock::new(|| Counter::new("shared with frames"));

fn timed_compute(steps: u32) -> Duration {
    cpu_time(|| compute(steps))
}

pub fn serve_if_helper() {
    LazyLock::force(&COUNTER);
    let mut functions = Functions::new();
    functions.add(COMPUTE.name(), timed_compute);
    offer_decoder::<ModelData>(&mut functions);
    helpers::serve_if_helper(functions);
}

fn asset_settings() -> AssetSettings {
    AssetSettings { budget: 0, ..AssetSettings::default() }
}

/// Starts only the parts that the background work needs.
pub fn play_on_jobs(setup: Setup, game: Game) -> Result<Game> {
    let needs = |part: fn(Background) -> bool| setup.background.is_some_and(part);
    // First, since it covers the threads that start after it.
    let _recording = Recording::start(RecorderSettings::default())?;
    let io_spec = ThreadPlan::new(&Topology::detect(), None).io;
    let jobs = Jobs::new()?;
    let needs_io = needs(|kind| kind.loads_assets() || kind == Background::Write);
    let io_thread = needs_io.then(|| IoThread::start(io_spec)).transpose()?;
    let start_helpers = || Helpers::start(helpers::Settings::default(), jobs.spawner());
    let helpers = needs(Background::uses_helpers).then(start_helpers).transpose()?;

    let (io, caller) =
        (io_thread.as_ref().map(IoThread::io), helpers.as_ref().map(Helpers::caller));
    if let Some(io) = &io {
        io.give_way_to(&jobs);
    }
    let assets = io.clone().filter(|_| needs(Background::loads_assets));
    let assets = assets.map(|io| Assets::new(io, jobs.spawner(), caller.clone(), asset_settings()));
    if let Some(assets) = &assets {
        assets.add_loader(Plain::<ModelData>::default());
    }
    let driver =
        Tactus::<ModelData> { jobs: jobs.spawner(), io, assets, caller, model: PhantomData };
    let frame = |game: &mut Game| jobs.frame(|| game.open_frame(&driver));
    Ok(jobs.coordinate(|| play_in_loop(setup, game, frame)))
}

/// A frame's work is its step system. It ends with its draw system.
pub fn play_in_app(setup: Setup, game: Game) -> Result<Game> {
    type Shared = Arc<Mutex<Option<Game>>>;
    fn with_game<R>(game: &Shared, body: impl FnOnce(&mut Game) -> R) -> R {
        body(game.lock().expect("a panic ends the game").as_mut().expect("the game is playing"))
    }
    fn open_frame(game: &Shared, jobs: &Spawner, content: &Content, caller: Option<Caller>) {
        let (io, assets) = (Some(content.io().clone()), Some(content.assets().clone()));
        let driver =
            Tactus::<ModelSlot> { jobs: jobs.clone(), io, assets, caller, model: PhantomData };
        with_game(game, |game| game.open_frame(&driver));
    }

    let game = Shared::new(Some(game).into());
    let app = App::new("promise").step_rate(setup.frames.hz).assets(asset_settings());
    let mut app = app.resource(game.clone());
    if setup.background == Some(Background::DecodeInHelpers) {
        app = app.decode_in_helpers();
    }
    app = if setup.background.is_some_and(Background::uses_helpers) {
        app.function(COMPUTE, timed_compute).system(
            "work",
            |game: Res<Shared>, jobs: Res<Spawner>, content: Res<Content>, caller: Res<Caller>| {
                open_frame(&game, &jobs, &content, Some(Caller::clone(&caller)));
            },
        )
    } else {
        app.system("work", |game: Res<Shared>, jobs: Res<Spawner>, content: Res<Content>| {
            open_frame(&game, &jobs, &content, None);
        })
    };
    let app = app.draw("end", |game: Res<Shared>, mut window: ResMut<Window>| {
        if !with_game(&game, Game::close_frame) {
            window.close();
        }
    });
    let frame_rate = setup.frames.period().is_none().then_some(FrameRate::UNPACED);
    app.run_with(Settings { headless: true, gpu: false, frame_rate, ..Settings::default() })?;
    let game = game.lock().expect("a panic ends the game").take();
    Ok(game.expect("it is taken once"))
}

/// Loads models as an `M`.
struct Tactus<M> {
    jobs: Spawner,
    io: Option<Io>,
    assets: Option<Assets>,
    caller: Option<Caller>,
    model: PhantomData<M>,
}

impl<M> Tactus<M> {
    fn assets(&self) -> &Assets {
        self.assets.as_ref().expect("they were started for this work")
    }

    fn set_due<T, E>(&self, handle: &Handle<T, E>) {
        self.jobs.set_due(handle, self.jobs.frame_number() + DUE_IN_FRAMES);
    }
}

impl<M: Send + Sync + 'static> Driver for Tactus<M> {
    fn for_each(&self, len: usize, body: impl Fn(usize) + Sync) {
        for_each(0..len, body);
    }

    fn start(&self, work: &'static Work, number: usize) -> Job {
        match work.kind {
            Background::Decode | Background::DecodeInHelpers => {
                let model = self.assets().load::<M>(inputs::large_model(number));
                Box::new(move || match model.status() {
                    Status::Loading => false,
                    Status::Ready => true,
                    Status::Failed(error) => panic!("{error}"),
                })
            }
            Background::Helpers | Background::DueHelpers | Background::RaisedHelpers => {
                let caller = self.caller.as_ref().expect("they were started for this work");
                let call = caller.call(
                    Tier::Background,
                    COMPUTE,
                    SHORT_JOB_SLICES as u32 * work.slice_steps,
                );
                match work.kind {
                    Background::DueHelpers => self.set_due(&call),
                    Background::RaisedHelpers => call.set_tier(Tier::Normal),
                    _ => {}
                }
                polled(call, |time| work.add_cpu_time(time))
            }
            Background::Write => {
                let io = self.io.clone().expect("it was started for this work");
                let write = async move { io.write("written", vec![1; WRITTEN_BYTES]).await };
                polled(self.jobs.spawn(Tier::Background, "write", write), drop)
            }
            Background::EngineCalls => {
                let (jobs, assets) = (self.jobs.clone(), self.assets.clone());
                let driver = Self { jobs, assets, io: None, caller: None, model: PhantomData };
                let calls = move || work.repeat(ENGINE_CALLS, |number| driver.call_engine(number));
                polled(self.jobs.run(Tier::Background, "call the engine", calls), drop)
            }
            _ => {
                let job = self.jobs.run(Tier::Background, "background work", || work.run_job());
                if work.kind == Background::Due {
                    self.set_due(&job);
                }
                polled(job, drop)
            }
        }
    }

    fn call_engine(&self, number: usize) {
        self.set_due(&self.jobs.run(Tier::Background, "nothing", || ()));
        COUNTER.raise(1);
        COUNTER.launch(&self.jobs, Tier::Background, "counted", || ());
        drop(COUNTER.fence());
        COUNTER.lower(1);
        let model = self.assets().load::<M>(inputs::small_model(number % CONTENDED_ASSETS));
        model.set_tier(Tier::Background);
        drop((model.get(), model.status(), model.loaded(), self.assets().stats()));
    }
}

/// A job that gives its result to `done`.
fn polled<T, E>(handle: Handle<T, E>, done: impl Fn(T) + Send + 'static) -> Job
where
    T: Send + 'static,
    E: Debug + From<TaskError> + Send + 'static,
{
    let mut pending = Some(handle);
    Box::new(move || {
        match pending.take().map(Handle::try_take) {
            Some(Ok(result)) => done(result.expect("no background job fails")),
            Some(Err(handle)) => pending = Some(handle),
            None => {}
        }
        pending.is_none()
    })
}
