//! Plays the runs in short interleaved rounds, and pools their samples.

use std::collections::HashMap;
use std::thread;

use tactus_bench_common::{compute, quantile, time};

use crate::cells::{Cell, Setup};
use crate::drivers::Scheduler;
use crate::game::ITEM;
use crate::machine::cores;
use crate::trial::{Folder, Samples, Trial};
use crate::{Result, noise};

/// A quiet run is played again after this many cells have used it, to stay near them in time.
const CELLS_PER_QUIET_RUN: usize = 6;

/// Disturbed runs are repeated this many times, and then once for every so many runs, so that the
/// matrix still ends in time on a busy machine.
const FIRST_REPEATS: usize = 4;
const RUNS_PER_REPEAT: usize = 10;

#[derive(Default)]
pub struct Results {
    samples: HashMap<(Setup, Scheduler), Samples>,
    pub failures: Vec<String>,
    pub runs: usize,
    /// Runs that were disturbed: those that were played again, and those that count all the same.
    pub repeated: usize,
    pub disturbed: usize,
}

impl Results {
    pub fn get(&self, setup: Setup, scheduler: Scheduler) -> Option<&Samples> {
        self.samples.get(&(setup, scheduler))
    }

    pub fn add(&mut self, setup: Setup, scheduler: Scheduler, samples: Samples) {
        self.samples.entry((setup, scheduler)).or_default().add(samples);
    }

    fn play(&mut self, trial: Trial, folder: &Folder) -> Result<Samples> {
        self.runs += 1;
        loop {
            let (samples, is_disturbed) = noise::watch(|| trial.run(folder))?;
            let may_repeat = self.repeated < FIRST_REPEATS + self.runs / RUNS_PER_REPEAT;
            if !(is_disturbed && may_repeat && samples.is_ok()) {
                self.disturbed += usize::from(is_disturbed);
                return samples;
            }
            self.repeated += 1;
        }
    }
}

pub fn run(
    cells: &[Cell],
    schedulers: &[Scheduler],
    rounds: usize,
    frames: usize,
) -> Result<Results> {
    let (folder, item_steps, mut results) = (Folder::new()?, calibrate(), Results::default());
    for round in 0..rounds {
        eprintln!("round {} of {rounds}", round + 1);
        for (name, setup, scheduler) in plan(cells, schedulers, round) {
            match results.play(Trial { setup, scheduler, frames, item_steps }, &folder) {
                Ok(samples) => results.add(setup, scheduler, samples),
                Err(error) => {
                    let message = format!("{scheduler} in {name} {error}");
                    eprintln!("{message}");
                    results.failures.push(message);
                }
            }
        }
    }
    Ok(results)
}

/// The runs of a round in order, each with the first cell that needs it.
fn plan(
    cells: &[Cell],
    schedulers: &[Scheduler],
    round: usize,
) -> Vec<(&'static str, Setup, Scheduler)> {
    let (mut runs, mut uses) = (Vec::new(), HashMap::<_, usize>::new());
    let is_even = round.is_multiple_of(2);
    for cell in cells {
        for &scheduler in schedulers.iter().filter(|each| each.can_express(cell.setup)) {
            let is_compared = scheduler == Scheduler::Rayon && cell.is_against_rayon();
            if !(scheduler.is_tactus() || is_compared || is_even) {
                continue;
            }
            for setup in cell.quiet().into_iter().chain([cell.setup]) {
                let uses = uses.entry((setup, scheduler)).or_default();
                if uses.is_multiple_of(CELLS_PER_QUIET_RUN) {
                    runs.push((cell.name, setup, scheduler));
                }
                *uses += 1;
            }
        }
    }
    // So that no run always follows the same other one.
    if !is_even {
        runs.reverse();
    }
    runs
}

/// The steps of arithmetic that take as long as an item should, while every core is busy.
fn calibrate() -> u32 {
    const STEPS: u32 = 100_000;
    let sample = || Vec::from_iter((0..2_000).map(|_| time(|| compute(STEPS)).as_secs_f64()));
    let threads = Vec::from_iter((0..cores()).map(|_| thread::spawn(sample)));
    let times = threads.into_iter().flat_map(|thread| thread.join().expect("it only computes"));
    let median = quantile(times.collect(), 0.5).expect("there are samples");
    (f64::from(STEPS) * ITEM.as_secs_f64() / median) as u32
}
