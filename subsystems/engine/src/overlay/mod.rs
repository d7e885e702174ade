//! The F3 overlay: frame times, a bar for each thread, queues, and the last late frame's cause.
//!
//! A few times a second, a background job analyses the flight recorder and lays the result out
//! with egui. It is due at once, so it goes ahead of other background work, and still gives way to
//! frames. Frames only carry the latest sheet to the GPU thread. Until the overlay is first
//! shown, none of this exists.

mod author;
mod panel;
mod readings;
mod sheet;

use std::sync::Arc;
use std::time::{Duration, Instant};

use author::Author;
use glam::UVec2;
use sheet::Sheet;
use tactus_gpu::Gpu;
use tactus_jobs::{Handle, Spawner, Tier};
use tactus_profiler::Recorder;
use tactus_render::Layer;

/// Numbers that change faster than this cannot be read.
const REFRESH: Duration = Duration::from_millis(250);

pub(crate) struct Overlay {
    is_shown: bool,
    gpu: Gpu,
    jobs: Spawner,
    recorder: Option<Recorder>,
    /// It goes with the job, and comes back with the sheet.
    author: Option<Box<Author>>,
    job: Option<Handle<(Box<Author>, Sheet)>>,
    /// When the last job was started.
    started: Option<Instant>,
    sheet: Option<Arc<Sheet>>,
}

impl Overlay {
    /// It shows what the calling thread's recorder holds.
    pub(crate) fn new(is_shown: bool, gpu: Gpu, jobs: Spawner) -> Self {
        let (author, job, started, sheet) = Default::default();
        Self { is_shown, gpu, jobs, recorder: Recorder::current(), author, job, started, sheet }
    }

    pub(crate) fn toggle(&mut self) {
        self.is_shown = !self.is_shown;
        (self.started, self.sheet) = (None, None);
        if let Some(job) = self.job.take() {
            job.cancel();
        }
    }

    /// What to draw over this frame. It never waits.
    pub(crate) fn layer(&mut self, size: UVec2) -> Option<Arc<dyn Layer>> {
        if !self.is_shown {
            return None;
        }
        if self.job.as_ref().is_some_and(Handle::is_done) {
            self.collect();
        }
        if self.job.is_none() && self.started.is_none_or(|it| it.elapsed() >= REFRESH) {
            self.start(size);
        }
        Some(self.sheet.clone()?)
    }

    /// As [`layer`](Self::layer), but waits for one that is up to date.
    pub(crate) fn finished_layer(&mut self, size: UVec2) -> Option<Arc<dyn Layer>> {
        if self.is_shown {
            self.collect();
            self.start(size);
            self.collect();
        }
        Some(self.sheet.clone()?)
    }

    fn start(&mut self, size: UVec2) {
        let (author, recorder, gpu) = (self.author.take(), self.recorder.clone(), self.gpu.clone());
        self.started = Some(Instant::now());
        let job = self.jobs.run(Tier::Background, "refresh the overlay", move || {
            let mut author = author.unwrap_or_default();
            let sheet = author.write(recorder.as_ref(), size, gpu);
            (author, sheet)
        });
        self.jobs.set_due(&job, self.jobs.frame_number());
        self.job = Some(job);
    }

    /// If the job panicked, the next one starts afresh.
    fn collect(&mut self) {
        if let Some(Ok((author, sheet))) = self.job.take().map(Handle::wait) {
            (self.author, self.sheet) = (Some(author), Some(sheet.into()));
        }
    }
}

#[cfg(test)]
mod tests;
