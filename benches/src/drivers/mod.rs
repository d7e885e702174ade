//! One driver per scheduler: which ways it has of doing a workload, and how it does each.

mod bevy_tasks;
mod chili;
mod forkunion;
mod forte;
mod micropool;
mod pragma_core;
mod rayon;
mod serial;
mod tactus;

use std::error::Error;
use std::fmt;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::timing::{Effort, time};
use crate::trial::{Experiment, Figures, Trial};
use crate::way::Way;
use crate::workloads::{Graph, Hitch, Workload};

/// What every scheduler can do.
pub trait Driver: Sized {
    /// Calls `body` for each index below `len`.
    fn for_each(&mut self, len: usize, body: impl Fn(usize) + Sync);

    /// Calls `body` as one frame.
    fn frame<R>(&mut self, body: impl FnOnce(&mut Self) -> R) -> R {
        body(self)
    }

    /// Says that the caller is about to sleep until the next frame.
    fn rest(&mut self) {}

    /// The median nanoseconds of a frame of `body`, with its opening and closing.
    fn time_frames(&mut self, effort: Effort, mut body: impl FnMut(&mut Self)) -> f64 {
        effort.median_nanos(|| time(|| self.frame(&mut body)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, ValueEnum, Serialize, Deserialize)]
#[value(rename_all = "snake_case")]
pub enum Scheduler {
    Tactus,
    TactusRecorded,
    Serial,
    Rayon,
    RayonYield,
    RayonIdle,
    Chili,
    Forte,
    BevyTasks,
    Micropool,
    ForkunionStatic,
    ForkunionDynamic,
    PragmaCore,
    BevyEcs,
    BevyEcsSingle,
    Rodio,
}

pub type Measured = Result<Figures, Box<dyn Error>>;

/// The answer to a trial that is none of a driver's ways.
pub fn inexpressible() -> Measured {
    Err("the scheduler cannot express this workload".into())
}

impl Scheduler {
    /// The crate that this is a variant of, if it is a peer.
    pub fn peer(self) -> Option<&'static str> {
        match self {
            Self::Tactus | Self::TactusRecorded | Self::Serial | Self::BevyEcsSingle => None,
            Self::Rayon | Self::RayonYield | Self::RayonIdle => Some("rayon"),
            Self::Chili => Some("chili"),
            Self::Forte => Some("forte"),
            Self::BevyTasks => Some("bevy_tasks"),
            Self::Micropool => Some("micropool"),
            Self::ForkunionStatic | Self::ForkunionDynamic => Some("forkunion"),
            Self::PragmaCore => Some("pragma_core"),
            Self::BevyEcs => Some("bevy_ecs"),
            Self::Rodio => Some("rodio"),
        }
    }

    /// Every trial that could stand for this scheduler in `experiment`.
    pub fn trials(self, experiment: Experiment) -> Vec<Trial> {
        let is_tactus = matches!(self, Self::Tactus | Self::TactusRecorded);
        let trial = |way| Trial { scheduler: self, experiment, way };
        let mut trials: Vec<_> = self.ways(experiment).into_iter().map(trial).collect();
        if let Workload::Graph(Graph { allows_layers: false, .. }) = experiment.workload {
            trials.retain(|trial| is_tactus || trial.way.graph.is_some());
        }
        // The others may have no checkpoint, or do better without theirs.
        if let Workload::Hitch(hitch @ Hitch { checkpoints: true, .. }) = experiment.workload
            && !is_tactus
        {
            let workload = Workload::Hitch(Hitch { checkpoints: false, ..hitch });
            trials.extend(self.trials(Experiment { workload, ..experiment }));
        }
        trials
    }

    fn ways(self, experiment: Experiment) -> Vec<Way> {
        if let Workload::Engine(scene) = experiment.workload {
            return scene.ways(self);
        }
        match self {
            Self::Tactus | Self::TactusRecorded => Way::stock(),
            Self::Serial => serial::ways(experiment),
            Self::Rayon => rayon::ways(experiment),
            Self::RayonYield => rayon::yielding_ways(experiment),
            Self::RayonIdle => rayon::idle_pool_ways(experiment),
            Self::Chili => chili::ways(experiment),
            Self::Forte => forte::ways(experiment),
            Self::BevyTasks => bevy_tasks::ways(experiment),
            Self::Micropool => micropool::ways(experiment),
            Self::ForkunionStatic => forkunion::static_ways(experiment),
            Self::ForkunionDynamic => forkunion::dynamic_ways(experiment),
            Self::PragmaCore => pragma_core::ways(experiment),
            Self::BevyEcs | Self::BevyEcsSingle | Self::Rodio => Vec::new(),
        }
    }

    /// Starts the scheduler in this process, and measures.
    pub fn measure(self, trial: &Trial, effort: Effort) -> Measured {
        if let Workload::Engine(scene) = trial.experiment.workload {
            return scene.measure(trial, effort);
        }
        let measure = match self {
            Self::Tactus | Self::TactusRecorded => tactus::measure,
            Self::Serial => serial::measure,
            Self::Rayon | Self::RayonYield | Self::RayonIdle => rayon::measure,
            Self::Chili => chili::measure,
            Self::Forte => forte::measure,
            Self::BevyTasks => bevy_tasks::measure,
            Self::Micropool => micropool::measure,
            Self::ForkunionStatic | Self::ForkunionDynamic => forkunion::measure,
            Self::PragmaCore => pragma_core::measure,
            Self::BevyEcs | Self::BevyEcsSingle | Self::Rodio => return inexpressible(),
        };
        measure(trial, effort)
    }
}

impl fmt::Display for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no variant is skipped").get_name())
    }
}

/// Counts finished tasks, for a scheduler whose spawn returns no handle.
#[derive(Default)]
#[repr(align(128))]
struct Finished(AtomicUsize);

impl Finished {
    fn add_one(&self) {
        // Pairs with the load in `wait_for`.
        self.0.fetch_add(1, Release);
    }

    /// Calls `help` until `count` tasks have finished, then starts again from none.
    fn wait_for(&self, count: usize, help: impl Fn()) {
        while self.0.load(Acquire) < count {
            help();
        }
        self.0.store(0, Release);
    }
}
