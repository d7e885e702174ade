//! The launcher's command line.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use tactus::frame::FrameRate;
use tactus::platform::Platform;
use tactus::profiler::Preset;
use tactus::{Profiling, Replay, Settings, Tracy};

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

/// How the engine runs it. A flag overrides the settings file.
#[derive(Args)]
pub struct EngineOptions {
    /// Thread and engine settings, TOML [default: tactus.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Use no window or sound device; the sample plays itself, one step per frame
    #[arg(long)]
    headless: bool,
    /// Stop after N frames [default: run until closed or interrupted]
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// Frames per second; 0 runs unpaced [default: the display's, or 60]
    #[arg(long, value_name = "N", value_parser = frame_rate)]
    hz: Option<FrameRate>,
    /// Frame workers beside the coordinator [default: one per other core]
    #[arg(long, value_name = "N")]
    workers: Option<usize>,
    /// How many frames may be between simulation and the display [default: 2]
    #[arg(long, value_name = "1-3")]
    pipeline_depth: Option<usize>,
    /// Whether to draw
    #[arg(long, value_enum, default_value_t)]
    gpu: Gpu,
    /// Save the last frame as PNG
    #[arg(long, value_name = "FILE")]
    screenshot: Option<PathBuf>,
    /// Save everything mixed as WAV
    #[arg(long, value_name = "FILE")]
    audio_out: Option<PathBuf>,
    /// Save frame times and thread figures as JSON on exit
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Save the input, to play it back later
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Play a recording back, and fail where the game differs from it
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Run systems one at a time in a random legal order, to expose hidden order dependence
    #[arg(long, value_name = "SEED")]
    shuffle: Option<u64>,
    /// Start the Tracy client on loopback (TRACY_PORT picks the port)
    #[arg(long)]
    tracy: bool,
    /// As --tracy, and hold start-up until a viewer connects
    #[arg(long)]
    tracy_wait: bool,
    /// As --tracy, with this much detail: light, standard or deep [default: standard]
    #[arg(long, value_name = "NAME")]
    tracy_preset: Option<Preset>,
    /// As --tracy, and listen here too; whoever connects can read the game's memory
    #[arg(long, value_name = "IP:PORT")]
    tracy_listen: Option<SocketAddr>,
    /// Keep the flight recorder in this file, for `explain`
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Switch the flight recorder off, to measure its cost
    #[arg(long, conflicts_with = "trace")]
    no_recorder: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Gpu {
    /// Draw on the best adapter there is
    #[default]
    Auto,
    /// Prepare the draw lists, and create no device
    None,
}

fn frame_rate(text: &str) -> Result<FrameRate, &'static str> {
    text.parse().ok().and_then(FrameRate::from_hz).ok_or("expected 0, or a number from 1 to 10000")
}

fn platform() -> impl TypedValueParser<Value = Platform> {
    let named = |name: String| Platform::NAMED.into_iter().find(|it| it.name() == name);
    PossibleValuesParser::new(Platform::NAMED.map(Platform::name))
        .map(move |name| named(name).expect("it is one of these"))
}

impl TryFrom<EngineOptions> for Settings {
    type Error = tactus::Error;

    fn try_from(options: EngineOptions) -> tactus::Result<Self> {
        let from_file = Self::load(options.config.as_deref())?;
        let (preset, listen) = (options.tracy_preset, options.tracy_listen);
        Ok(Self {
            pipeline_depth: options.pipeline_depth.unwrap_or(from_file.pipeline_depth),
            record: options.record,
            replay: options.replay.map(Replay::open).transpose()?,
            shuffle: options.shuffle,
            headless: options.headless,
            frames: options.frames,
            frame_rate: options.hz,
            workers: options.workers,
            gpu: options.gpu == Gpu::Auto,
            screenshot: options.screenshot,
            audio_out: options.audio_out,
            report: options.report,
            trace: options.trace,
            profiling: Profiling {
                preset: preset.unwrap_or_default(),
                listen,
                recorder: !options.no_recorder,
            },
            tracy: match (options.tracy || preset.is_some() || listen.is_some(), options.tracy_wait)
            {
                (_, true) => Tracy::WaitForViewer,
                (true, false) => Tracy::On,
                (false, false) => Tracy::Off,
            },
            ..from_file
        })
    }
}
