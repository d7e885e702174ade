//! How each scheduler runs a frame's loops and the background work.

mod peers;
mod tactus;

use std::fmt;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

pub use self::tactus::serve_if_helper;
use crate::Result;
use crate::background::{Background, Work};
use crate::cells::Setup;
use crate::clock::Pacer;
use crate::game::Game;

/// Says whether a background job is done. It is not called again once it is.
pub type Job = Box<dyn FnMut() -> bool + Send>;

pub trait Driver: Sync {
    /// Calls `body` for each index below `len`.
    fn for_each(&self, len: usize, body: impl Fn(usize) + Sync);

    /// Queues background job number `number`.
    fn start(&self, work: &'static Work, number: usize) -> Job;

    /// Makes the calls of [`Background::EngineCalls`] once.
    fn call_engine(&self, _number: usize) {
        unreachable!("only Tactus has an engine")
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, ValueEnum, Serialize, Deserialize)]
#[value(rename_all = "snake_case")]
pub enum Scheduler {
    /// tactus-jobs, in a loop of the program's own
    Jobs,
    /// A whole headless Tactus game with no GPU
    App,
    /// With background work in a second pool at idle priority
    Rayon,
    /// The same
    BevyTasks,
    /// With background work in a second pool at normal priority
    RayonPlain,
    /// The same, as Bevy has it
    BevyTasksPlain,
}

impl Scheduler {
    pub fn is_tactus(self) -> bool {
        matches!(self, Self::Jobs | Self::App)
    }

    /// The peers have no checkpoints across pools, no due frames, no helpers and no engine.
    pub fn can_express(self, setup: Setup) -> bool {
        use Background::*;

        let is_plain =
            |kind| matches!(kind, Compute | Allocate | Map | Decode | Mutex | Print | Write);
        self.is_tactus() || setup.background.is_none_or(is_plain)
    }

    /// Starts the scheduler in this process, and plays `game` to its end.
    pub fn play(self, setup: Setup, game: Game) -> Result<Game> {
        let is_idle = matches!(self, Self::Rayon | Self::BevyTasks);
        match self {
            Self::Jobs => tactus::play_on_jobs(setup, game),
            Self::App => tactus::play_in_app(setup, game),
            Self::Rayon | Self::RayonPlain => peers::play_on_rayon(setup, game, is_idle),
            Self::BevyTasks | Self::BevyTasksPlain => peers::play_on_bevy(setup, game, is_idle),
        }
    }
}

impl fmt::Display for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no variant is skipped").get_name())
    }
}

/// The loop of a program that has no engine. `frame` opens each frame.
fn play_in_loop(setup: Setup, mut game: Game, mut frame: impl FnMut(&mut Game)) -> Game {
    let mut pacer = setup.frames.period().map(Pacer::new);
    loop {
        if let Some(pacer) = &mut pacer {
            pacer.wait();
        }
        frame(&mut game);
        if !game.close_frame() {
            return game;
        }
    }
}
