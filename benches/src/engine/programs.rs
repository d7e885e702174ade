//! Rows that are measured by building and running a program of another workspace.

use std::error::Error;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use nix::sys::resource::{UsageWho, getrusage};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::drivers::{Measured, Scheduler};
use crate::timing::Effort;
use crate::trial::{Figures, output_within};
use crate::work::digest;

/// Several times the longest program.
pub const PATIENCE: Duration = Duration::from_secs(60);

const BENCHES: &str = env!("CARGO_MANIFEST_DIR");

pub struct Program {
    /// Its workspace and its default target directory, both from `benches`.
    directories: [&'static str; 2],
    /// What selects it for `cargo build`.
    selection: &'static [&'static str],
    /// Where it lands among the release build's files.
    file: &'static str,
}

impl Program {
    const MAIN: [&str; 2] = ["..", "../target"];
    const PEERS: [&str; 2] = ["physics", "target"];

    pub const LAUNCHER: Self = Self {
        directories: Self::MAIN,
        selection: &["--package=tactus-samples", "--bin=tactus"],
        file: "tactus",
    };

    pub fn physics(scheduler: Scheduler) -> Self {
        let (directories, selection, file): (_, &[_], _) = match scheduler {
            Scheduler::Tactus => (
                Self::MAIN,
                &["--package=tactus-physics", "--features=parallel", "--example=barrel_stack"],
                "examples/barrel_stack",
            ),
            Scheduler::Serial => (Self::PEERS, &["--features=serial"], "rapier-serial"),
            _ => (Self::PEERS, &["--features=rayon"], "rapier-rayon"),
        };
        Self { directories, selection, file }
    }

    pub fn build(&self) -> Result<(), Box<dyn Error>> {
        let status = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
            .current_dir(Path::new(BENCHES).join(self.directories[0]))
            .args(["build", "--release", "--locked", "--target-dir"])
            .arg(self.target_directory()?)
            .args(self.selection)
            .status()?;
        if status.success() { Ok(()) } else { Err(format!("cannot build {}", self.file).into()) }
    }

    fn target_directory(&self) -> Result<PathBuf, Box<dyn Error>> {
        Ok(match env::var_os("CARGO_TARGET_DIR") {
            Some(chosen) => path::absolute(chosen)?,
            None => Path::new(BENCHES).join(self.directories[1]),
        })
    }

    pub fn command(&self) -> Result<Command, Box<dyn Error>> {
        Ok(Command::new(self.target_directory()?.join("release").join(self.file)))
    }
}

/// The median step that a physics program reports.
pub fn measure_physics(scheduler: Scheduler, effort: Effort) -> Measured {
    #[derive(Deserialize)]
    struct Report {
        step_us: f64,
        hash: String,
    }

    let mut command = Program::physics(scheduler).command()?;
    command.args(effort.quick.then_some("--quick"));
    let report: Report = serde_json::from_str(&output_within(&mut command, PATIENCE)?)?;
    Ok(Figures { hash: Some(digest([report.hash])), ..Figures::of(report.step_us * 1e3) })
}

/// The `factory` sample: headless, unpaced and with no GPU.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sample {
    pub units: usize,
    pub frames: usize,
    /// Whether it is also run with no workers.
    pub with_serial: bool,
}

impl Sample {
    /// The mean frame, and the process's peak resident memory, start-up included.
    pub fn measure(self, scheduler: Scheduler, effort: Effort) -> Measured {
        #[derive(Deserialize)]
        struct Report {
            frames: f64,
            wall_s: f64,
            utilisation: f64,
            state_hash: String,
        }

        let file = NamedTempFile::new()?;
        let mut command = Program::LAUNCHER.command()?;
        command
            .args(["run", "factory", "--headless", "--gpu=none", "--hz=0"])
            .arg(format!("--count={}", self.units))
            .arg(format!("--frames={}", effort.frames(self.frames)))
            .args((scheduler == Scheduler::Serial).then_some("--workers=0"))
            .arg("--report")
            .arg(file.path());
        output_within(&mut command, PATIENCE)?;

        let report: Report = serde_json::from_slice(&fs::read(file.path())?)?;
        let nanos = report.wall_s * 1e9 / report.frames;
        // The sample is this process's only child. Linux counts in kibibytes.
        let peak_bytes = getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() as f64 * 1024.0;
        Ok(Figures {
            hash: Some(digest([report.state_hash])),
            utilisation: Some(report.utilisation),
            nanos_per_unit: Some(nanos / self.units as f64),
            bytes_per_unit: Some(peak_bytes / self.units as f64),
            ..Figures::of(nanos)
        })
    }
}
