//! The `explain` command.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use tactus::explain::{Analysis, MOST_CORES, Trace};
use tactus::io::StagedFile;
use tactus::{Error, Result};

#[derive(Args)]
pub struct ExplainOptions {
    /// A file from `run --trace`, or from a program's own `Recording`
    trace: PathBuf,
    /// Write one page with a chart of frame times and pictures of the worst frames
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the whole trace as Chrome trace JSON, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    chrome: Option<PathBuf>,
    /// Predict the frame on this many cores [default: those of the machine recorded]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_CORES as u64))]
    cores: Option<usize>,
    /// Count a frame as late if it ends this long after it was due [default: the frame period, or 16.7 if unpaced]
    #[arg(long, value_name = "MS", value_parser = milliseconds)]
    budget: Option<Duration>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn milliseconds(text: &str) -> Result<Duration, &'static str> {
    let ms = text.parse::<f64>().ok().filter(|ms| (0.001..=60_000.0).contains(ms));
    ms.map(|ms| Duration::from_secs_f64(ms / 1e3)).ok_or("expected a number from 0.001 to 60000")
}

/// Returns what to print.
pub fn explain(options: ExplainOptions) -> Result<String> {
    let ExplainOptions { trace, html, chrome, cores, budget, json } = options;
    let files = [Some(&trace), html.as_ref(), chrome.as_ref()].into_iter().flatten();
    let files: Vec<_> =
        files.flat_map(|it| it.canonicalize().or_else(|_| std::path::absolute(it))).collect();
    if let Some((_, file)) = files.iter().enumerate().find(|&(at, it)| files[..at].contains(it)) {
        return Err(Error::Settings(format!(
            "{} is named twice, and would be lost",
            file.display()
        )));
    }
    let mut analysis = Analysis::new(&Trace::open(&trace).map_err(|why| Error::file(trace, why))?);
    if let Some(budget) = budget {
        analysis = analysis.with_budget(budget);
    }
    let report = analysis.report(cores);
    if let Some(path) = html {
        write(&path, |mut file| file.write_all(analysis.to_html(&report).as_bytes()))?;
    }
    if let Some(path) = chrome {
        write(&path, |file| analysis.write_chrome_json(file))?;
    }
    Ok(match json {
        true => serde_json::to_string(&report).expect("it is plain data") + "\n",
        false => report.to_string(),
    })
}

fn write(path: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> Result<()> {
    let written = StagedFile::create(path)
        .and_then(|staged| fill(staged.file()).and_then(|()| staged.publish()));
    written.map_err(|cause| tactus::io::IoError::Write { path: path.into(), cause }.into())
}
