//! The `tactus` launcher: plays the sample games and inspects asset files.
#![forbid(unsafe_code)]

mod barrels;
mod city;
mod cli;
mod dice;
mod explain;
mod export;
mod factory;
mod lab;
mod new;
mod plan;
mod solids;
mod stand_in;
mod synth;

use std::alloc::System;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use cli::{Cli, Command, Sample, SampleOptions};
use tactus::profiler::TrackAllocations;
use tactus::{App, Settings};

#[global_allocator]
static HEAP: TrackAllocations<System> = TrackAllocations(System);

fn main() -> ExitCode {
    // So that a helper sets up no sample: they need only the built-in decoders.
    App::new("tactus").serve_if_helper();
    tactus::exit_with(execute(Cli::parse().command))
}

/// Returns what to print.
fn execute(command: Option<Command>) -> tactus::Result<String> {
    match command {
        None => play(Sample::Barrels, SampleOptions::default(), Settings::load(None)?.or_demo()),
        Some(Command::Run { sample, options, engine }) => {
            play(sample, options, Settings::try_from(*engine)?)
        }
        Some(Command::Graph { sample }) => {
            Ok(app(sample, SampleOptions { count: Some(0), ..Default::default() }, None)?.graphs())
        }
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

fn play(sample: Sample, mut options: SampleOptions, settings: Settings) -> tactus::Result<String> {
    if let Some(replay) = &settings.replay {
        options.count = options.count.or(replay.option("count"));
        options.seed = options.seed.or(replay.option("seed"));
        options.lab.follow(replay);
    }
    app(sample, options, settings.frames)?.run_with(settings).map(|report| report.summary())
}

fn app(sample: Sample, options: SampleOptions, frames: Option<u64>) -> tactus::Result<App> {
    let largest_count = match sample {
        Sample::Barrels => barrels::MOST_BARRELS,
        Sample::Factory => factory::MOST_UNITS,
        Sample::City => city::MOST_PEDESTRIANS,
        Sample::Lab => lab::MOST_WALKERS,
    };
    let refuse = |why| Err(tactus::Error::Settings(why));
    if let Some(count) = options.count.filter(|&count| count > largest_count) {
        return refuse(format!(
            "--count is {count}, and this sample takes at most {largest_count}"
        ));
    }
    if options.preload && !matches!(sample, Sample::City) {
        return refuse("--preload is for city only".into());
    }
    if options.lab.are_given() && !matches!(sample, Sample::Lab) {
        return refuse("--case and --fixed are for lab only".into());
    }
    let app = match sample {
        Sample::Barrels => barrels::app(options),
        Sample::Factory => factory::app(options),
        Sample::City => city::app(options, frames),
        Sample::Lab => lab::app(options),
    };
    Ok(app.decode_in_helpers())
}
