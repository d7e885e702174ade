//! Every cell of the matrix. Each differs in one factor from another.

use serde::{Deserialize, Serialize};

use crate::background::Background;
use crate::game::{Frames, Shape};
use crate::heap::Allocator;
use crate::machine::Machine;

/// All that a run depends on, but for its scheduler.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Setup {
    pub frames: Frames,
    pub background: Option<Background>,
    pub machine: Machine,
    pub allocator: Allocator,
}

pub struct Cell {
    pub name: &'static str,
    pub setup: Setup,
}

impl Cell {
    /// The run that its frames are compared with. Frames that call the engine have none, since
    /// they time those calls alone; nor do those that are never due, or only disturb a sleeper.
    pub fn quiet(&self) -> Option<Setup> {
        let Setup { frames, background, machine, .. } = self.setup;
        let is_compared = background? != Background::EngineCalls
            && frames.shape != Shape::BackToBack
            && machine != Machine::Sleeper;
        is_compared.then_some(Setup { background: None, ..self.setup })
    }

    /// Whether a target compares it with rayon.
    pub fn is_against_rayon(&self) -> bool {
        matches!(self.setup.machine, Machine::Busy(1) | Machine::SecondGame | Machine::Sleeper)
    }

    fn on(self, machine: Machine) -> Self {
        Self { setup: Setup { machine, ..self.setup }, ..self }
    }

    fn mimalloc(self) -> Self {
        Self { setup: Setup { allocator: Allocator::Mimalloc, ..self.setup }, ..self }
    }
}

fn cell(name: &'static str, frames: Frames, background: impl Into<Option<Background>>) -> Cell {
    let (background, machine, allocator) = (background.into(), Machine::Quiet, Allocator::System);
    Cell { name, setup: Setup { frames, background, machine, allocator } }
}

pub fn all() -> Vec<Cell> {
    use {Background::*, Machine::*};

    let parallel = |percent, hz| Frames { shape: Shape::Parallel, percent, hz };
    let (light, heavy) = (parallel(30, 120), parallel(85, 120));
    let mixed = Frames { shape: Shape::Mixed, ..heavy };
    let serial = Frames { shape: Shape::BackToBack, ..heavy };
    vec![
        cell("compute_30_60", parallel(30, 60), Compute),
        cell("compute_85_60", parallel(85, 60), Compute),
        cell("compute_30_120", light, Compute),
        cell("compute", heavy, Compute),
        cell("checkpoints", heavy, Checkpoints),
        cell("due", heavy, Due),
        cell("allocate", heavy, Allocate),
        cell("allocate_mi", heavy, Allocate).mimalloc(),
        cell("map", heavy, Map),
        cell("map_mi", heavy, Map).mimalloc(),
        cell("decode", heavy, Decode),
        cell("decode_mi", heavy, Decode).mimalloc(),
        cell("decode_helpers", heavy, DecodeInHelpers),
        cell("decode_helpers_mi", heavy, DecodeInHelpers).mimalloc(),
        cell("helpers", heavy, Helpers),
        cell("helpers_due", heavy, DueHelpers),
        cell("helpers_raised", heavy, RaisedHelpers),
        cell("mutex", heavy, Mutex),
        cell("mutex_loop", heavy, MutexRoundLoop),
        cell("print", heavy, Print),
        cell("write", heavy, Write),
        cell("serial", serial, Compute),
        cell("serial_checkpoints", serial, Checkpoints),
        cell("no_pins", light, Compute).on(NoPins),
        cell("neighbour", light, Compute).on(Busy(1)),
        cell("neighbour_quiet", light, None).on(Busy(1)),
        cell("two_neighbours", light, Compute).on(Busy(2)),
        cell("second_game", light, Compute).on(SecondGame),
        cell("second_game_quiet", light, None).on(SecondGame),
        cell("engine_calls", light, EngineCalls).on(Busy(2)),
        cell("engine_calls_mi", light, EngineCalls).on(Busy(2)).mimalloc(),
        cell("wakeups", light, Compute).on(Sleeper),
        cell("wakeups_mixed", mixed, None).on(Sleeper),
    ]
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_two_cells_share_a_name_or_a_setup() {
        assert_eq!(all().iter().map(|cell| cell.name).collect::<HashSet<_>>().len(), all().len());
        assert_eq!(all().iter().map(|cell| cell.setup).collect::<HashSet<_>>().len(), all().len());
    }
}
