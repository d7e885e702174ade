//! One measurement, and the process that makes it.

use std::error::Error;
use std::num::NonZero;
use std::process::Command;
use std::time::Duration;
use std::{env, thread};

use serde::{Deserialize, Serialize};

use crate::drivers::Scheduler;
use crate::engine::Scene;
use crate::process::output_within;
use crate::timing::Effort;
use crate::way::Way;
use crate::workloads::Workload;

/// Several times the longest paced row.
const PATIENCE: Duration = Duration::from_secs(20);

/// The threads that a scheduler is given.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Threads {
    /// One for each core, placed as the scheduler does by default.
    PerCore,
    /// This many for each core.
    Crowded(usize),
}

impl Threads {
    /// How many there are, the caller included.
    pub fn count(self) -> usize {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        match self {
            Self::PerCore => cores,
            Self::Crowded(factor) => cores * factor,
        }
    }

    /// How many there are beside the caller.
    pub fn workers(self) -> usize {
        self.count() - 1
    }
}

/// What one or more rows read their figures from.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Experiment {
    pub workload: Workload,
    pub threads: Threads,
}

/// One scheduler doing an experiment in one way.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Trial {
    pub scheduler: Scheduler,
    pub experiment: Experiment,
    pub way: Way,
}

/// What a trial found.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Figures {
    /// The time that the workload defines. Ways are ranked by it.
    pub nanos: f64,
    pub background_cores: Option<f64>,
    pub bytes_per_job: Option<f64>,
    pub utilisation: Option<f64>,
    pub cpu_percent: Option<f64>,
    pub nanos_per_unit: Option<f64>,
    pub bytes_per_unit: Option<f64>,
    /// Resident, in the largest process.
    pub peak_bytes: Option<f64>,
    /// Against a floor or a budget that the workload defines.
    pub ratio: Option<f64>,
    /// Of what was computed. Every trial of an experiment must find the same.
    pub hash: Option<u64>,
}

impl Figures {
    pub fn of(nanos: f64) -> Self {
        Self { nanos, ..Self::default() }
    }
}

impl Trial {
    /// Builds any other program that the measurement runs, and says whether this machine can.
    pub fn prepare(&self) -> Result<bool, Box<dyn Error>> {
        let Workload::Engine(scene) = self.experiment.workload else { return Ok(true) };
        scene.prepare(self.scheduler)
    }

    /// Measures in a new process, which is killed if it hangs.
    pub fn run(&self, effort: Effort) -> Result<Figures, Box<dyn Error>> {
        // That process must outlast any program that it runs, to kill it in turn.
        let (effort, patience) = match self.experiment.workload {
            Workload::Engine(scene) => {
                (Scene::effort(effort), PATIENCE + scene.program_patience(self.scheduler))
            }
            _ => (effort, PATIENCE),
        };
        let mut command = Command::new(env::current_exe()?);
        command.args(["--trial", &serde_json::to_string(&(self, effort))?]);
        Ok(serde_json::from_str(&output_within(&mut command, patience + 2 * effort.duration)?)?)
    }
}

/// The child's side of [`Trial::run`].
pub fn serve(request: &str) -> Result<(), Box<dyn Error>> {
    let (trial, effort): (Trial, Effort) = serde_json::from_str(request)?;
    println!("{}", serde_json::to_string(&trial.scheduler.measure(&trial, effort)?)?);
    Ok(())
}
