//! The launcher's commands and output files, each timed from `exec` to exit.

use std::error::Error;
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};

use super::inputs;
use super::launcher::{Launcher, time_to_exit};
use crate::drivers::{Measured, Scheduler};
use crate::timing::Effort;
use crate::trial::Figures;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Errand {
    /// Does nothing, so it is the floor of all the others.
    List,
    New,
    /// The reference of these two is `cat`.
    InspectModel {
        triangles: usize,
    },
    InspectSound {
        seconds: usize,
    },
    Plan {
        cpus: usize,
    },
    /// With `--html` and `--cores`, on a trace of Factory in which every frame counts as late.
    Explain {
        frames: usize,
    },
    /// Of Barrels, unpaced. The reference of these four is the same run without the option.
    Record {
        frames: usize,
    },
    Replay {
        frames: usize,
    },
    AudioOut {
        frames: usize,
    },
    Screenshot {
        barrels: usize,
    },
}

impl Errand {
    pub fn has_reference(self) -> bool {
        !matches!(self, Self::List | Self::New | Self::Plan { .. } | Self::Explain { .. })
    }

    pub fn measure(self, scheduler: Scheduler, effort: Effort) -> Measured {
        let launcher = Launcher::new()?;
        let mut command = self.prepare(&launcher, scheduler == Scheduler::Serial, effort)?;
        Ok(Figures::of(effort.median_of_runs(|| {
            // `new` needs an empty folder each time.
            let empty = (self == Self::New).then(tempfile::tempdir).transpose()?;
            empty.iter().for_each(|folder| _ = command.current_dir(folder));
            time_to_exit(&mut command)
        })?))
    }

    /// Makes the input, and returns the command to time.
    fn prepare(
        self,
        launcher: &Launcher,
        is_reference: bool,
        effort: Effort,
    ) -> Result<Command, Box<dyn Error>> {
        let inspect = |file: &str| {
            let mut cat = Command::new("cat");
            cat.arg(launcher.path(file)).stdout(Stdio::null());
            if is_reference { Ok(cat) } else { launcher.command(&format!("inspect {file}")) }
        };
        let run = |game: &str, option| {
            launcher.command(&format!("run {game} {}", if is_reference { "" } else { option }))
        };
        let unpaced =
            |frames| format!("--headless --gpu=none --hz=0 --frames={}", effort.cut(frames));
        let barrels = |frames| format!("barrels {}", unpaced(frames));
        match self {
            Self::List => launcher.command("list"),
            Self::New => launcher.command("new game"),
            Self::InspectModel { triangles } => {
                tactus_bench_common::terrain(&launcher.path("a.glb"), effort.cut(triangles), None)?;
                inspect("a.glb")
            }
            Self::InspectSound { seconds } => {
                inputs::noise(&launcher.path("a.wav"), effort.cut(seconds))?;
                inspect("a.wav")
            }
            Self::Plan { cpus } => {
                inputs::machine(&launcher.path("root"), effort.cut(cpus))?;
                launcher.command("plan --sysroot=root")
            }
            Self::Explain { frames } => {
                launcher
                    .time(&format!("run factory --count=5000 {} --trace=t", unpaced(frames)))?;
                launcher.command("explain t --html=a.html --cores=8 --budget=0.001")
            }
            Self::Record { frames } => run(&barrels(frames), "--record=r"),
            Self::Replay { frames } => {
                if !is_reference {
                    launcher.time(&format!("run {} --record=r", barrels(frames)))?;
                }
                run(&barrels(frames), "--replay=r")
            }
            Self::AudioOut { frames } => run(&barrels(frames), "--audio-out=a.wav"),
            Self::Screenshot { barrels } => run(
                &format!("barrels --headless --frames=1 --count={}", effort.cut(barrels)),
                "--screenshot=a.png",
            ),
        }
    }
}
