//! The `tactus` launcher: plays the sample games and inspects asset files.
#![forbid(unsafe_code)]

mod barrels;
mod city;
mod cli;
mod dice;
mod explain;
mod export;
mod factory;
mod hud;
mod lab;
mod new;
mod plan;
mod sample;
mod solids;
mod stand_in;
mod synth;

use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use cli::{Cli, Command};
use mimalloc::MiMalloc;
use sample::{Sample, SampleOptions};
use tactus::profiler::TrackAllocations;
use tactus::{App, Settings};

/// With the system's allocator, a frame can wait for a lock that background work holds.
#[global_allocator]
static HEAP: TrackAllocations<MiMalloc> = TrackAllocations(MiMalloc);

fn main() -> ExitCode {
    // So that a helper sets up no sample: they need only the built-in decoders.
    App::new("tactus").serve_if_helper();
    tactus::exit_with(execute(Cli::parse().command))
}

/// Returns what to print.
fn execute(command: Option<Command>) -> tactus::Result<String> {
    match command {
        None => Sample::Barrels.play(SampleOptions::default(), Settings::load(None)?.or_demo()),
        Some(Command::Run { sample, options, engine }) => {
            sample.play(options, Settings::try_from(*engine)?)
        }
        Some(Command::Graph { sample }) => sample.graphs(),
        Some(Command::New(options)) => new::create(&options),
        Some(Command::Plan(options)) => plan::show(&options),
        Some(Command::Explain(options)) => explain::explain(options),
        Some(Command::List) => {
            let samples = Sample::value_variants().iter().filter_map(Sample::to_possible_value);
            Ok(samples
                .map(|it| format!("{:10}{}\n", it.get_name(), it.get_help().unwrap_or_default()))
                .collect())
        }
        Some(Command::Inspect { file, json }) => {
            let found = tactus::inspect(&file)?;
            let text = if json {
                serde_json::to_string(&found).expect("it is plain data")
            } else {
                found.to_string()
            };
            Ok(text + "\n")
        }
    }
}
