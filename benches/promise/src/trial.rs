//! One short run, and the process that makes it.

use std::fs::{self, File};
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tactus_bench_common::succeed_within;
use tempfile::TempDir;

use crate::cells::Setup;
use crate::drivers::Scheduler;
use crate::game::Game;
use crate::machine::Neighbours;
use crate::{Result, inputs};

/// For starting and stopping, and for each frame.
const PATIENCE: Duration = Duration::from_secs(30);
const FRAME_PATIENCE: Duration = Duration::from_millis(50);

/// The user and the group `nobody`.
const NOBODY: u32 = 65_534;

/// In a file, since some runs print.
const SAMPLES_FILE: &str = "samples.json";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Trial {
    pub setup: Setup,
    pub scheduler: Scheduler,
    /// How many frames are timed.
    pub frames: usize,
    /// The steps of arithmetic that take as long as an item should.
    pub item_steps: u32,
}

/// What one trial found, or several together.
#[derive(Default, Serialize, Deserialize)]
pub struct Samples {
    /// Of each frame, from when it was due.
    pub frame_ms: Vec<f64>,
    pub late_frames: usize,
    /// Of each frame: its time blocked in the engine, or its wait for another lock beyond what the
    /// holder needs.
    pub wait_ms: Vec<f64>,
    /// How late each of the sleeper's wake-ups was.
    pub wake_us: Vec<f64>,
    pub seconds: f64,
    /// The time of all cores, less that of the frames' items.
    pub spare_seconds: f64,
    /// The CPU time of the background work.
    pub background_seconds: f64,
    pub jobs_done: usize,
}

impl Samples {
    pub fn add(&mut self, other: Self) {
        self.frame_ms.extend(other.frame_ms);
        self.late_frames += other.late_frames;
        self.wait_ms.extend(other.wait_ms);
        self.wake_us.extend(other.wake_us);
        self.seconds += other.seconds;
        self.spare_seconds += other.spare_seconds;
        self.background_seconds += other.background_seconds;
        self.jobs_done += other.jobs_done;
    }
}

/// The working folder of all trials, with their inputs.
pub struct Folder {
    folder: TempDir,
    /// Whom trials run as, if this process is root.
    user: Option<u32>,
}

impl Folder {
    pub fn new() -> Result<Self> {
        // SAFETY: the call takes no arguments and cannot fail.
        let user = (unsafe { libc::geteuid() } == 0).then_some(NOBODY);
        let folder = TempDir::new()?;
        inputs::write(folder.path())?;
        for entry in fs::read_dir(&folder)? {
            chown(entry?.path(), user, user)?;
        }
        chown(&folder, user, user)?;
        Ok(Self { folder, user })
    }
}

/// By a name that works even for a user who may not enter the program's folder.
pub fn this_program() -> Command {
    Command::new("/proc/self/exe")
}

impl Trial {
    /// Measures in a new process, which is killed if it hangs.
    pub fn run(&self, Folder { folder, user }: &Folder) -> Result<Samples> {
        let log = folder.path().join("errors.txt");
        let mut command = this_program();
        command.args(["--trial", &serde_json::to_string(self)?]).current_dir(folder);
        command.stdout(Stdio::null()).stderr(File::create(&log)?);
        self.setup.allocator.select(&mut command);
        if let &Some(user) = user {
            command.uid(user).gid(user);
        }
        let patience = PATIENCE + FRAME_PATIENCE * self.frames as u32;
        if let Err(error) = succeed_within(&mut command.spawn()?, patience) {
            return Err(format!("{error}\n{}", fs::read_to_string(log)?).trim_end().into());
        }
        Ok(serde_json::from_slice(&fs::read(folder.path().join(SAMPLES_FILE))?)?)
    }

    /// Measures in this process.
    pub fn play(self, neighbours: Neighbours) -> Result<Samples> {
        self.scheduler.play(self.setup, Game::new(self, neighbours))?.finish()
    }
}

/// The child's side of [`Trial::run`].
pub fn serve(trial: &str) -> Result<()> {
    let trial: Trial = serde_json::from_str(trial)?;
    let samples = trial.play(Neighbours::arrange(&trial)?)?;
    Ok(fs::write(SAMPLES_FILE, serde_json::to_vec(&samples)?)?)
}
