//! How a game is run.

use std::path::PathBuf;

use tactus_frame::FrameRate;

use crate::{Error, Replay, Result};

/// The most frame workers that a game can ask for.
pub const MOST_WORKERS: usize = 1023;

/// How many frames a game plays for a demonstration: five seconds.
const DEMO_FRAMES: u64 = 300;

/// What [`App::run_with`](crate::App::run_with) takes. The default plays in a window until it is
/// closed.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Uses no window and no sound device. The game plays itself, one fixed step per frame.
    pub headless: bool,
    /// Stops after this many frames.
    pub frames: Option<u64>,
    /// By default the display's, or 60 a second. The simulation's step stays the same.
    pub frame_rate: Option<FrameRate>,
    /// Frame workers beside the coordinator; by default one for each other core.
    pub workers: Option<usize>,
    /// If false, frames are prepared up to their draw lists, and there is no GPU thread.
    pub gpu: bool,
    /// How many frames may be between simulation and the display, from 1 to 3. With 1 a frame is
    /// presented before the next is simulated; more overlap, and smooth out a slow GPU.
    pub pipeline_depth: usize,
    /// Where to save the input, for a [`Replay`].
    pub record: Option<PathBuf>,
    /// Plays this in place of the player. It is an error if any system then does otherwise.
    pub replay: Option<Replay>,
    /// Runs systems, and the objects of their loops, one at a time in a legal order that this
    /// seed picks. A game whose state then changes has a hidden dependence on order.
    pub shuffle: Option<u64>,
    /// Where to save the last frame as PNG.
    pub screenshot: Option<PathBuf>,
    /// Where to save all that was mixed as WAV.
    pub audio_out: Option<PathBuf>,
    /// Where to save the [`Report`](crate::Report) as JSON.
    pub report: Option<PathBuf>,
    /// If there turns out to be no display, plays 300 frames and saves a screenshot, the sound and the
    /// report in this folder.
    pub demo_folder: Option<PathBuf>,
    /// Whether Tracy can connect.
    pub tracy: Tracy,
}

/// Whether the Tracy client runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tracy {
    /// No profiler thread and no socket.
    Off,
    /// It listens on loopback.
    On,
    /// It listens, and start-up is held until a viewer connects.
    WaitForViewer,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            headless: false,
            frames: None,
            frame_rate: None,
            workers: None,
            gpu: true,
            pipeline_depth: 2,
            record: None,
            replay: None,
            shuffle: None,
            screenshot: None,
            audio_out: None,
            report: None,
            demo_folder: None,
            tracy: Tracy::Off,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<()> {
        let refuse = |why: String| Err(Error::Settings(why));
        if self.workers.is_some_and(|workers| workers > MOST_WORKERS) {
            return refuse(format!("there can be at most {MOST_WORKERS} workers"));
        }
        if !(1..=3).contains(&self.pipeline_depth) {
            return refuse(format!(
                "the pipeline depth is {}, and must be 1, 2 or 3",
                self.pipeline_depth
            ));
        }
        if self.screenshot.is_some() && !self.gpu {
            return refuse("a screenshot needs a GPU, which is switched off".into());
        }
        let files: Vec<_> = self
            .outputs()
            .chain(self.replay.as_ref().map(|replay| &replay.path))
            .filter_map(|path| std::path::absolute(path).ok())
            .collect();
        match files.iter().enumerate().find(|&(at, file)| files[..at].contains(file)) {
            Some((_, file)) => refuse(format!(
                "{} is named twice, so one use would overwrite the other",
                file.display()
            )),
            None => Ok(()),
        }
    }

    pub(crate) fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.screenshot, &self.audio_out, &self.report, &self.record].into_iter().flatten()
    }

    /// Becomes a demonstration if it has a folder for one.
    pub(crate) fn lose_display(&mut self, title: &str) {
        self.headless = true;
        let Some(folder) = &self.demo_folder else { return };
        let file = |extension| folder.join(format!("{title}.{extension}"));
        self.frames.get_or_insert(DEMO_FRAMES);
        self.audio_out.get_or_insert_with(|| file("wav"));
        self.report.get_or_insert_with(|| file("json"));
        if self.gpu {
            self.screenshot.get_or_insert_with(|| file("png"));
        }
    }
}
