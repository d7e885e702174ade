//! The promise matrix: frames beside background work and other programs, on Tactus and its peers.
//! Run it with `benches/run promise`.
//!
//! # Method
//!
//! - A [cell](cells) is frames, background work, a machine and an allocator. Its quiet run has the
//!   same frames, machine and allocator, and no background work.
//! - Each run has a process of its own, which is unprivileged even if this one is root.
//! - A round plays every run briefly, and the frames of all rounds are pooled. The frames' work is
//!   calibrated once, with every core busy, and is the same for all runs.
//! - A run that other programs [disturb](noise) is played again, whatever its figures were.
//! - A frame's time runs [from when it was due](clock), by the benchmark's own clock.
//! - Tactus has its default configuration and the flight recorder. [`drivers`] has the peers'.
//! - [`measures`] defines each figure and its target.

mod background;
mod cells;
mod clock;
mod drivers;
mod game;
mod heap;
mod inputs;
mod machine;
mod measures;
mod noise;
mod report;
mod suite;
mod trial;
mod waits;

use std::error::Error;
use std::fs;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use clap::builder::PossibleValuesParser;

use drivers::Scheduler;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Times frames beside background work and other programs, on Tactus and its peers.
#[derive(Parser)]
#[command(bin_name = "benches/run promise")]
struct Options {
    /// Measure only these cells
    #[arg(long, value_delimiter = ',', value_parser = cell_names())]
    rows: Vec<String>,
    /// Measure only these schedulers
    #[arg(long, value_delimiter = ',', default_value = "jobs,app,rayon,bevy_tasks")]
    schedulers: Vec<Scheduler>,
    /// Rounds to pool. A peer plays every other one, unless a target compares with it
    #[arg(long, default_value = "4", default_value_if("quick", "true", "1"))]
    rounds: NonZero<usize>,
    /// Timed frames of each run in each round
    #[arg(long, default_value = "100", default_value_if("quick", "true", "2"))]
    frames: NonZero<u16>,
    /// Check that everything runs, too briefly for the figures to mean anything
    #[arg(long)]
    quick: bool,
    /// Write each cell's figures and verdicts for each scheduler to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Make one measurement in this process
    #[arg(long, hide = true)]
    trial: Option<String>,
    /// Be the other program beside a measurement
    #[arg(long, hide = true)]
    neighbour: Option<String>,
}

fn cell_names() -> PossibleValuesParser {
    PossibleValuesParser::new(cells::all().into_iter().map(|cell| cell.name))
}

fn main() -> ExitCode {
    drivers::serve_if_helper();
    let options = Options::parse();
    let outcome = match (&options.trial, &options.neighbour) {
        (Some(trial), _) => trial::serve(trial),
        (_, Some(trial)) => machine::serve(trial),
        _ => compare(&options),
    };
    if let Err(error) = outcome {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn compare(options: &Options) -> Result<()> {
    let mut cells = cells::all();
    cells.retain(|cell| options.rows.is_empty() || options.rows.iter().any(|row| row == cell.name));
    let (schedulers, frames) = (&options.schedulers[..], options.frames.get().into());

    let results = suite::run(&cells, schedulers, options.rounds.get(), frames)?;
    let report = report::Report { cells: &cells, schedulers, results: &results };
    report.print();
    if let Some(path) = &options.json {
        fs::write(path, format!("{:#}\n", report.json()))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    if results.failures.is_empty() { Ok(()) } else { Err("a measurement failed".into()) }
}
