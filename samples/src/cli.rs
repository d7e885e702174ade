//! The launcher's command line.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use tactus::EngineOptions;
use tactus::platform::Platform;

/// Plays the sample games of the Tactus engine. With no command, plays `barrels`.
#[derive(Parser)]
#[command(name = "tactus", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the samples
    List,
    /// Play a sample
    Run {
        /// The sample to play
        sample: Sample,
        #[command(flatten)]
        options: SampleOptions,
        #[command(flatten)]
        engine: Box<EngineOptions>,
    },
    /// Start a game of your own in a new folder
    New(crate::new::NewOptions),
    /// Print a sample's graphs of systems, for Graphviz
    Graph {
        /// The sample
        sample: Sample,
    },
    /// Show which threads run on which cores, and why
    Plan(PlanOptions),
    /// Say why the frames of a trace were late
    Explain(crate::explain::ExplainOptions),
    /// Load a model or a sound as a game would, and describe it
    Inspect {
        /// A glTF, GLB, WAV, FLAC, Ogg or MP3 file
        file: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Sample {
    /// Set off the longest chain in a yard of explosive barrels
    Barrels,
    /// Build belts and machines to fill an order, amid a huge running plant
    Factory,
    /// Make five deliveries against the clock, in a city that streams in as you drive
    City,
    /// See five classic ways to make a frame late, and their cures
    Lab,
}

/// What a sample is made of.
#[derive(Args, Default)]
pub struct SampleOptions {
    /// The sample's size [barrels: 500, factory: 100000, city: 10000, lab: 300]
    #[arg(long, value_name = "N")]
    pub count: Option<u32>,
    /// The random seed [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Use this glTF or GLB file for the sample's main object
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// Use this WAV, FLAC, Ogg or MP3 file for its sound
    #[arg(long, value_name = "FILE")]
    pub sound: Option<PathBuf>,
    /// city only: load every block and find all paths first, as a reference for a streaming run
    #[arg(long)]
    pub preload: bool,
    #[command(flatten)]
    pub lab: crate::lab::LabOptions,
}

/// The machine and the settings to plan for.
#[derive(Args)]
pub struct PlanOptions {
    /// Thread and engine settings, TOML [default: tactus.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The OS whose rules and settings apply [default: this one]
    #[arg(long, value_parser = platform())]
    pub platform: Option<Platform>,
    /// Read the machine from DIR/sys/devices/system/cpu
    #[arg(long, value_name = "DIR")]
    pub sysroot: Option<PathBuf>,
    /// Frame workers beside the coordinator, in place of the file's
    #[arg(long, value_name = "N")]
    pub workers: Option<usize>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

fn platform() -> impl TypedValueParser<Value = Platform> {
    let named = |name: String| Platform::NAMED.into_iter().find(|it| it.name() == name);
    PossibleValuesParser::new(Platform::NAMED.map(Platform::name))
        .map(move |name| named(name).expect("it is one of these"))
}
