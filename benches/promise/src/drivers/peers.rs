//! rayon and bevy_tasks. Each has one pool for frames, of which the caller is a part, and a second
//! with a thread per core for background work: in one pool, a waiting frame would adopt long jobs.
//!
//! They decode with Tactus's decoder, from bytes that are already in memory.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use bevy_tasks::{TaskPool, TaskPoolBuilder, block_on};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tactus::assets::{Decode, ModelData, Source};
use tactus::helpers::Bytes;
use tactus_bench_common::leak;

use super::{Driver, Job, play_in_loop};
use crate::background::{Background, WRITTEN_BYTES, Work};
use crate::cells::Setup;
use crate::game::Game;
use crate::machine::cores;
use crate::{Result, inputs};

/// Items in one of bevy_tasks's tasks: few enough to balance, and enough to hide a task's cost.
const BEVY_CHUNK: usize = 2;

pub fn play_on_rayon(setup: Setup, game: Game, is_idle: bool) -> Result<Game> {
    ThreadPoolBuilder::new().num_threads(cores()).use_current_thread().build_global()?;
    let background = ThreadPoolBuilder::new().num_threads(cores());
    let background = background.start_handler(move |_| set_priority(is_idle)).build()?;
    let driver = Rayon { background, model: read_model(setup)? };
    Ok(play_in_loop(setup, game, |game| game.open_frame(&driver)))
}

pub fn play_on_bevy(setup: Setup, game: Game, is_idle: bool) -> Result<Game> {
    let frame = TaskPoolBuilder::new().num_threads(cores() - 1).build();
    let background = TaskPoolBuilder::new().num_threads(cores());
    let background = background.on_thread_spawn(move || set_priority(is_idle)).build();
    let driver = leak(Bevy { frame, background, model: read_model(setup)? });
    Ok(play_in_loop(setup, game, |game| game.open_frame(driver)))
}

fn set_priority(is_idle: bool) {
    if is_idle {
        let param = libc::sched_param { sched_priority: 0 };
        // SAFETY: `param` outlives the call, which only reads it.
        assert_eq!(unsafe { libc::sched_setscheduler(0, libc::SCHED_IDLE, &param) }, 0);
    }
}

type Model = Option<&'static Source>;

fn read_model(setup: Setup) -> Result<Model> {
    if setup.background != Some(Background::Decode) {
        return Ok(None);
    }
    // Outside the engine, a `Source` can only be made as a helper makes it.
    let file = Bytes::from(fs::read(inputs::large_model(0))?);
    let message = postcard::to_stdvec(&(file, BTreeMap::<PathBuf, Bytes>::new()))?;
    Ok(Some(leak(postcard::from_bytes(&message)?)))
}

fn run_job(work: &Work, model: Model) {
    match model {
        Some(model) => drop(block_on(ModelData::decode(model)).expect("the model is well formed")),
        None if work.kind == Background::Write => write_file().expect("the file can be written"),
        None => work.run_job(),
    }
}

fn write_file() -> std::io::Result<()> {
    let mut file = File::create("written.part")?;
    file.write_all(&vec![1; WRITTEN_BYTES])?;
    file.sync_all()?;
    fs::rename("written.part", "written")
}

struct Rayon {
    background: ThreadPool,
    model: Model,
}

impl Driver for Rayon {
    fn for_each(&self, len: usize, body: impl Fn(usize) + Sync) {
        (0..len).into_par_iter().with_max_len(1).for_each(&body);
    }

    fn start(&self, work: &'static Work, _: usize) -> Job {
        let (model, running) = (self.model, Arc::new(()));
        let watch = Arc::downgrade(&running);
        self.background.spawn(move || {
            run_job(work, model);
            drop(running);
        });
        Box::new(move || watch.strong_count() == 0)
    }
}

struct Bevy {
    frame: TaskPool,
    background: TaskPool,
    model: Model,
}

impl Driver for Bevy {
    fn for_each(&self, len: usize, body: impl Fn(usize) + Sync) {
        let body = &body;
        self.frame.scope(|scope| {
            for start in (0..len).step_by(BEVY_CHUNK) {
                scope.spawn(async move { (start..len.min(start + BEVY_CHUNK)).for_each(body) });
            }
        });
    }

    fn start(&self, work: &'static Work, _: usize) -> Job {
        let model = self.model;
        let mut task = self.background.spawn(async move { run_job(work, model) });
        Box::new(move || bevy_tasks::futures::check_ready(&mut task).is_some())
    }
}
