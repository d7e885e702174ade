//! What a run measured.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use tactus_assets::AssetStats;
use tactus_frame::{FrameStats, Timings};
use tactus_platform::ThreadReport;

/// The figures of one run.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// How many frames ran.
    pub frames: u64,
    /// Seconds from the first frame to the last, without start-up.
    pub wall_s: f64,
    /// A hash of all simulated state after the last frame, in hexadecimal. It is empty in the file
    /// of a game that was interrupted and never finished that frame.
    pub state_hash: String,
    /// From opening a frame until its CPU work was done, without the wait for the display.
    pub frame_ms: FrameTimes,
    /// From sampling a frame's input until it was presented or, with no GPU, prepared.
    pub input_to_present_ms: FrameTimes,
    /// Paced frames whose CPU work ended more than a period after they were due.
    pub late_frames: u64,
    /// Those of `frames` that were paced, and never shown because the GPU was behind.
    pub undrawn_frames: u64,
    /// Further frames that never ran, because their slots passed while a window waited for the GPU.
    pub skipped_frames: u64,
    /// The share of the frame threads' time that they spent working. Spinning does not count.
    pub utilisation: f64,
    /// How many cores' worth of CPU time the background threads used during the frames.
    pub background_cores: f64,
    /// What the asset system loaded and kept.
    pub assets: AssetStats,
    /// Gaps in the sound.
    pub audio_underruns: u64,
    /// Helper processes that had to be replaced.
    pub helper_restarts: u64,
    /// Every thread of the engine.
    pub threads: Vec<ThreadEntry>,
    /// Each missing device, and what the engine did without it.
    pub fallbacks: Vec<String>,
    /// The files that the run wrote.
    #[serde(skip)]
    pub files: Vec<PathBuf>,
}

/// Frame times in milliseconds.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct FrameTimes {
    /// The median.
    pub p50: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The longest.
    pub max: f64,
}

impl From<&Timings> for FrameTimes {
    fn from(timings: &Timings) -> Self {
        let ms = |percent| timings.percentile(percent).as_nanos() as f64 / 1e6;
        Self { p50: ms(50.0), p99: ms(99.0), max: ms(100.0) }
    }
}

/// One thread, as the OS ran it.
#[derive(Clone, Debug, Serialize)]
pub struct ThreadEntry {
    /// Its name in debuggers and in Tracy.
    pub name: String,
    /// `coordinator`, `worker`, `background`, `io`, `audio`, `gpu` or `window`.
    pub role: &'static str,
    /// The CPUs that it may use.
    pub cpus: Vec<usize>,
    /// `idle`, `low`, `normal`, `high` or `realtime`.
    pub priority: &'static str,
    /// What the OS refused it, and why.
    pub refused: Option<String>,
    /// How often it left a CPU, where the OS counts that.
    pub context_switches: Option<u64>,
    /// How often it was woken and found nothing to do.
    pub empty_wakes: u64,
}

impl From<ThreadReport> for ThreadEntry {
    fn from(report: ThreadReport) -> Self {
        let ThreadReport { name, role, cpus, priority, refused, context_switches, empty_wakes } =
            report;
        let (role, priority) = (role.name(), priority.name());
        Self { name, role, cpus, priority, refused, context_switches, empty_wakes }
    }
}

impl Report {
    pub(crate) fn of_frames(stats: &FrameStats, frame_threads: usize) -> Self {
        let cores = |time: Duration| {
            if stats.wall.is_zero() { 0.0 } else { time.div_duration_f64(stats.wall) }
        };
        Self {
            frames: stats.frames.count(),
            wall_s: stats.wall.as_secs_f64(),
            frame_ms: (&stats.frames).into(),
            late_frames: stats.late,
            utilisation: cores(stats.busy) / frame_threads as f64,
            background_cores: cores(stats.background),
            ..Self::default()
        }
    }

    /// What the summary says of a slow GPU, if anything.
    pub(crate) fn gpu_remark(&self) -> String {
        match (self.undrawn_frames, self.skipped_frames) {
            (0, 0) => String::new(),
            (undrawn, 0) => format!("; the GPU was too slow for {undrawn} of them"),
            (0, skipped) => format!("; waits for the GPU kept {skipped} more from running"),
            (undrawn, skipped) => format!(
                "; the GPU was too slow for {undrawn} of them, and kept {skipped} more from running"
            ),
        }
    }

    pub(crate) fn to_json(&self) -> Vec<u8> {
        let mut json = serde_json::to_vec_pretty(self).expect("a report is plain data");
        json.push(b'\n');
        json
    }
}
