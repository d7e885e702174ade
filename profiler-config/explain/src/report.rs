//! All that the analysis finds, as one value.

use std::collections::BTreeMap;

use serde::Serialize;
use tactus_profiler::trace::Ended;

use crate::job_sizes::outliers;
use crate::replay::Dag;
use crate::{Analysis, JobSize, LateFrame, MOST_CORES, ThreadSummary, Undrawn, ms, percentile};

/// How many of the last messages a report has.
const MESSAGES: usize = 10;

/// What `tactus explain` prints. It displays as plain text, and serialises as its JSON.
///
/// The figures of frames are `None` if the trace has none. Work, span and the prediction are
/// medians of up to 1,000 frames.
///
/// ```
/// # use tactus_profiler::{RecorderSettings, Recording};
/// # let recording = Recording::start(RecorderSettings::default())?;
/// # tactus_jobs::Jobs::new()?.frame(|| ());
/// let analysis = tactus_explain::Analysis::new(&recording.snapshot());
/// let report = analysis.report(Some(8));
/// assert!(report.to_string().contains("On 8 cores it should take"));
/// assert!(analysis.to_html(&report).contains("<svg"));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// `normally`, `abruptly`, or for a snapshot, `not yet`.
    pub ended: &'static str,
    /// How many frames the trace holds whole.
    pub frames: usize,
    /// How many came before those, and have been overwritten.
    pub dropped_frames: u64,
    /// How many threads are left out because the file could not take them.
    pub missing_threads: u32,
    /// How long after it was due a frame may end.
    pub budget_ms: f64,
    /// How long frames took, from opening each until its end.
    pub frame_ms: Option<Percentiles>,
    /// The median frame's time on all threads together.
    pub work_ms: Option<f64>,
    /// Its longest chain of dependencies, which no number of cores can shorten.
    pub span_ms: Option<f64>,
    /// The share of the frame threads' time in which they worked, from the first frame to the last.
    pub utilisation: f64,
    /// The cores that the prediction is for.
    pub cores: usize,
    /// The median frame on those.
    pub predicted_ms: Option<f64>,
    /// In order.
    pub late_frames: Vec<LateFrame>,
    /// The frames that the GPU was too far behind to show, by reason.
    pub undrawn: Vec<Undrawn>,
    /// Jobs too small to pay for their scheduling: a median under 1 µs, 20 times a frame or more.
    pub tiny_jobs: Vec<JobSize>,
    /// Frame-tier jobs that have taken over half of the budget.
    pub long_jobs: Vec<JobSize>,
    /// Each thread and helper process.
    pub threads: Vec<ThreadSummary>,
    /// The latest value of each plot.
    pub plots: BTreeMap<String, f64>,
    /// The last ten messages.
    pub messages: Vec<String>,
}

/// Frame times.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Percentiles {
    /// The median.
    pub p50: f64,
    /// What 99 frames in 100 did not exceed.
    pub p99: f64,
    /// The longest.
    pub max: f64,
}

impl Analysis {
    /// Answers every question. The prediction is for `cores`, or else for the machine recorded.
    pub fn report(&self, cores: Option<usize>) -> Report {
        let (timeline, frames) = (&self.timeline, &self.timeline.frames);
        let cores = cores.unwrap_or(self.cores as usize).clamp(1, MOST_CORES);
        let time_at = |at| percentile(frames.iter().map(|&it| timeline[it].time.len()), at).map(ms);
        let dags = self.replayed().map(|frame| Dag::new(timeline, frame, false));
        let (work, span): (Vec<_>, Vec<_>) = dags.map(|dag| (dag.work(), dag.span())).unzip();
        let [tiny_jobs, long_jobs] = outliers(timeline, self.budget);
        let (threads, mut messages) = (self.threads(), self.messages());
        let frame_threads = &threads[..timeline.frame_threads().count()];
        let busy: f64 = frame_threads.iter().map(|thread| thread.busy).sum();
        let first = self.frames().next().filter(|_| timeline.has_dropped_frames);
        Report {
            ended: match self.ended {
                Ended::Normally => "normally",
                Ended::Abruptly => "abruptly",
                Ended::NotYet => "not yet",
            },
            frames: frames.len(),
            dropped_frames: first.map_or(0, |first| first.frame.saturating_sub(1)),
            missing_threads: self.missing_lanes,
            budget_ms: ms(self.budget),
            frame_ms: (|| {
                Some(Percentiles { p50: time_at(50)?, p99: time_at(99)?, max: time_at(100)? })
            })(),
            work_ms: percentile(work, 50).map(ms),
            span_ms: percentile(span, 50).map(ms),
            utilisation: busy / frame_threads.len().max(1) as f64,
            predicted_ms: self.predict_ms(cores),
            late_frames: self.late_frames().collect(),
            undrawn: self.undrawn(),
            plots: self.plots(),
            messages: messages.split_off(messages.len().saturating_sub(MESSAGES)),
            cores,
            tiny_jobs,
            long_jobs,
            threads,
        }
    }
}
