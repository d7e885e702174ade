//! Times the Tactus scheduler and engine beside their peers. Run it with `benches/run`.
//!
//! # Method
//!
//! - Each scheduler has one thread per core, the caller included, and each measurement has a
//!   process of its own and a time limit.
//! - A round measures everything once. A figure is the median of the rounds, and a round's figure
//!   is the median of its iterations after a warm-up. The paced rows take a mean or a p99.
//! - Tactus runs in its default configuration. A peer starts with every [`way::Way`] of doing a
//!   row: its best two go on to the second round, and its best one to the rest. A row that it
//!   cannot express is absent.
//! - A peer may run a graph as one loop per layer, except in `graph0_us`. Its checkpoint is
//!   its own way to yield, if it has one, and it may also do without.
//! - All schedulers call the same compiled bodies. After the timing, one more iteration checks
//!   that each item ran exactly once, and each graph node after its predecessors.
//! - Bytes per job are the peak growth of the heap while a cold scheduler queues a whole batch.
//! - The headline is the geometric mean of peer ÷ Tactus over the timed rows that the peer
//!   supports, with the peer's best variant in each row.
//! - `tactus_recorded` is Tactus with the flight recorder on, as a game has it. It is no peer.
//! - The [`engine`] rows have tables of their own, and stay out of that mean. A row that needs a
//!   GPU or Tracy's tools is empty without them, and `rebuild_ms` runs only when it is named.
//!
//! To add a row, add a line to [`rows`]. The promise matrix is a program of its own, in `promise`.

mod drivers;
mod engine;
mod heap;
mod process;
mod report;
mod rows;
mod suite;
mod timing;
mod trial;
mod way;
mod work;
mod workloads;

use std::error::Error;
use std::fs;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use clap::{Parser, ValueEnum};

use drivers::Scheduler;
use timing::Effort;

/// Times the Tactus scheduler and engine beside their peers.
#[derive(Parser)]
#[command(bin_name = "benches/run", after_help = "For the promise matrix: benches/run promise -h")]
struct Options {
    /// Measure only these rows
    #[arg(long, value_delimiter = ',', value_parser = row_names())]
    rows: Vec<String>,
    /// Measure only these schedulers
    #[arg(long, value_delimiter = ',')]
    schedulers: Vec<Scheduler>,
    /// Rounds to take the median of
    #[arg(long, default_value = "5", default_value_if("quick", "true", "1"))]
    rounds: NonZero<usize>,
    /// How long each measurement of an unpaced row lasts; of a game, ten times this
    #[arg(long, default_value = "30", default_value_if("quick", "true", "1"))]
    millis: u16,
    /// Check that everything runs, too briefly for the figures to mean anything
    #[arg(long)]
    quick: bool,
    /// Also list the way that won for each peer
    #[arg(long)]
    ways: bool,
    /// Write each row's figure for each scheduler to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Make one measurement in this process
    #[arg(long, hide = true)]
    trial: Option<String>,
}

fn row_names() -> PossibleValuesParser {
    PossibleValuesParser::new(rows::all().iter().map(|row| row.name))
}

fn main() -> ExitCode {
    engine::serve_if_peer();
    let options = Options::parse();
    let outcome = options.trial.as_deref().map_or_else(|| compare(&options), trial::serve);
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn compare(options: &Options) -> Result<(), Box<dyn Error>> {
    let rows = if options.rows.is_empty() { rows::usual() } else { rows::named(&options.rows) };
    let mut schedulers = Scheduler::value_variants().to_vec();
    schedulers.retain(|each| options.schedulers.is_empty() || options.schedulers.contains(each));
    let effort = Effort::new(Duration::from_millis(options.millis.into()), options.quick);

    let results = suite::run(&rows, &schedulers, options.rounds.get(), effort);
    let report = report::Report { rows: &rows, schedulers: &schedulers, results: &results };
    report.print(options.ways);
    if let Some(path) = &options.json {
        fs::write(path, format!("{:#}\n", report.json()))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    if results.failures().any(|failure| failure.is_fatal) {
        return Err("a measurement of tactus or a reference failed, or results differ".into());
    }
    Ok(())
}
