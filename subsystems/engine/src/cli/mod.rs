//! Runs a game as a program, with flags and an exit status.

mod options;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
pub use options::EngineOptions;

use crate::{App, Error, Report, Result, Settings, notice};

#[derive(Parser)]
#[command(about = "Plays the game", long_about = None)]
struct Flags {
    #[command(flatten)]
    engine: EngineOptions,
}

impl App {
    /// As [`run`](Self::run), with the launcher's flags: `--headless`, `--frames`, `--record`,
    /// `--tracy` and the rest. It prints a summary or an error, and gives `main` its exit status.
    ///
    /// With no flags and no display, it plays a [demonstration](Settings::or_demo).
    pub fn run_cli(mut self) -> ExitCode {
        self.serve_if_helper();
        let mut options = Flags::parse().engine;
        options.config = options.config.or_else(|| self.settings_file());
        let has_flags = std::env::args_os().len() > 1;
        let report = Settings::try_from(options)
            .and_then(|it| self.run_with(if has_flags { it } else { it.or_demo() }));
        exit_with(report.map(|report| report.summary()))
    }
}

impl Settings {
    /// If there turns out to be no display, the game plays itself for five seconds, and leaves a
    /// picture, a sound and a report in `tactus-out`.
    pub fn or_demo(self) -> Self {
        Self { demo_folder: Some("tactus-out".into()), ..self }
    }
}

impl Report {
    /// A line on the frames, and one for each file that was written.
    pub fn summary(&self) -> String {
        let Self { frames, wall_s, frame_ms, late_frames, files, .. } = self;
        let times = format!("p50 {:.2} ms, p99 {:.2} ms", frame_ms.p50, frame_ms.p99);
        let files: String = files.iter().map(|it| format!("wrote {}\n", it.display())).collect();
        let undrawn = self.gpu_remark();
        format!("{frames} frames in {wall_s:.1} s: {times}, {late_frames} late{undrawn}\n{files}")
    }
}

/// Prints a program's text or its error. The status is 0, 1 for an error, or 2 for wrong usage.
pub fn exit_with(outcome: Result<String>) -> ExitCode {
    let (status, message) = match outcome {
        Ok(text) => match io::stdout().write_all(text.as_bytes()) {
            Err(why) if why.kind() != io::ErrorKind::BrokenPipe => {
                (1, format!("cannot print: {why}"))
            }
            _ => return ExitCode::SUCCESS,
        },
        Err(usage @ Error::Settings(_)) => (2, usage.to_string()),
        Err(error) => (1, error.to_string()),
    };
    notice(message);
    ExitCode::from(status)
}
