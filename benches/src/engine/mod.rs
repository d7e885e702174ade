//! The engine above its scheduler: whole frames, world state, a sample and physics.
//!
//! - Tactus plays a game through the real coordinator, with a host and a presenter that do nothing.
//!   `serial` is the same with no workers, except in physics, where it is rapier alone,
//!   and in an exchange with another process, where it is a pipe.
//! - The peer of a game is bevy_ecs's multi-threaded executor. Its single-threaded one is shown for
//!   reference, and no target counts it.
//! - Each trial hashes its state after a fixed number of frames. All hashes of a row must agree.

mod bevy;
mod chains;
mod city;
mod commit;
mod exchange;
mod loads;
mod mixing;
mod play;
mod profiled;
mod programs;
mod swarm;

use std::error::Error;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use chains::Chains;
pub use city::City;
pub use commit::{Commit, Written};
pub use exchange::{Exchange, serve_if_peer};
pub use loads::Loads;
pub use mixing::Mixing;
pub use profiled::Profiled;
pub use programs::Sample;
pub use swarm::Swarm;

use crate::drivers::{Measured, Scheduler, inexpressible};
use crate::timing::Effort;
use crate::trial::Trial;
use crate::way::{EcsStyle, Way};
use programs::Program;

/// Frames that a game plays before its state is hashed and its timing starts.
const CHECKED_FRAMES: usize = 8;

/// A game's frames take up to tens of milliseconds, so it is sampled this many times as long.
const EFFORT_FACTOR: u32 = 10;

/// Hashes one part of the state of a world `W`.
type Probe<W> = Box<dyn Fn(&mut W) -> u64>;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scene {
    Chains(Chains),
    Swarm(Swarm),
    Commit(Commit),
    Exchange(Exchange),
    /// No systems, at the default frame rate.
    Empty,
    Sample(Sample),
    /// Steps of the stack of barrels in `benches/physics`.
    Physics,
    Mixing(Mixing),
    Loads(Loads),
    City(City),
    Profiled(Profiled),
}

impl Scene {
    pub fn ways(self, scheduler: Scheduler) -> Vec<Way> {
        use {EcsStyle::*, Scheduler::*};

        let styles = |styles: &[EcsStyle]| {
            styles.iter().map(|&style| Way { ecs: Some(style), ..Way::default() }).collect()
        };
        match (self, scheduler) {
            (Self::Empty | Self::Sample(Sample { with_serial: false, .. }), Serial)
            | (Self::Mixing(_) | Self::Loads(_) | Self::City(_), Serial) => Vec::new(),
            (Self::Profiled(it), _) if scheduler != Tactus || !it.is_possible() => Vec::new(),
            (_, Tactus | Serial)
            | (Self::Physics | Self::Loads(_), Rayon)
            | (Self::Mixing(_), Rodio)
            | (Self::Chains(_) | Self::Swarm(_), BevyEcsSingle) => Way::stock(),
            (Self::Chains(_), BevyEcs) => styles(&[Plain, SmallPool]),
            (Self::Swarm(_), BevyEcs) => styles(&[Plain, ParIter]),
            _ => Vec::new(),
        }
    }

    /// Builds the program that `scheduler` is measured by, if there is one.
    pub fn prepare(self, scheduler: Scheduler) -> Result<(), Box<dyn Error>> {
        match self {
            Self::Sample(_) | Self::City(_) | Self::Profiled(_) => Program::LAUNCHER.build(),
            Self::Physics => Program::physics(scheduler).build(),
            _ => Ok(()),
        }
    }

    /// How long the program that is measured may run.
    pub fn program_patience(self) -> Duration {
        match self {
            Self::Sample(_) | Self::City(_) | Self::Profiled(_) | Self::Physics => {
                programs::PATIENCE
            }
            _ => Duration::ZERO,
        }
    }

    /// How long a game is sampled, where the scheduler's rows are given `effort`.
    pub fn effort(effort: Effort) -> Effort {
        Effort::new(effort.duration * EFFORT_FACTOR, effort.quick)
    }

    pub fn measure(self, trial: &Trial, effort: Effort) -> Measured {
        let is_bevy = matches!(trial.scheduler, Scheduler::BevyEcs | Scheduler::BevyEcsSingle);
        match (self, is_bevy) {
            (Self::Chains(chains), false) => chains.on_tactus().measure(trial, effort),
            (Self::Chains(chains), true) => chains.on_bevy().measure(trial, effort),
            (Self::Swarm(swarm), false) => swarm.on_tactus().measure(trial, effort),
            (Self::Swarm(swarm), true) => swarm.on_bevy(trial.way).measure(trial, effort),
            (Self::Commit(commit), false) => commit.on_tactus().measure(trial, effort),
            (Self::Exchange(exchange), false) => match trial.scheduler {
                Scheduler::Serial => exchange.with_pipe(effort),
                _ => exchange.with_helper(effort),
            },
            (Self::Empty, false) => play::measure_idle(effort),
            (Self::Sample(sample), false) => sample.measure(trial.scheduler, effort),
            (Self::Physics, false) => programs::measure_physics(trial.scheduler, effort),
            (Self::Mixing(mixing), false) => mixing.measure(trial.scheduler, effort),
            (Self::Loads(loads), false) => loads.measure(trial, effort),
            (Self::City(city), false) => city.measure(effort),
            (Self::Profiled(profiled), false) => profiled.measure(effort),
            (_, true) => inexpressible(),
        }
    }
}
