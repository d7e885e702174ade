//! What the overlay says, from the flight recorder.

use std::collections::BTreeMap;
use std::time::Duration;

use tactus_explain::{Analysis, FrameTime, LateFrame, ThreadSummary};
use tactus_jobs::checkpoint;
use tactus_profiler::Recorder;

#[derive(Default)]
pub(super) struct Readings {
    pub(super) frames: Vec<FrameTime>,
    /// `None` if frames are unpaced.
    pub(super) budget_ms: Option<f64>,
    pub(super) shown_per_second: Option<f64>,
    /// Whether the GPU has cost more than a tenth of the frames.
    pub(super) is_gpu_behind: bool,
    pub(super) threads: Vec<ThreadSummary>,
    pub(super) plots: BTreeMap<String, f64>,
    /// It stays after the recorder has forgotten that frame.
    pub(super) late: Option<LateFrame>,
    /// The number of the last frame that the recorder found late, whether or not it is `late`.
    pub(super) last_late_number: Option<u64>,
}

impl Readings {
    /// The chart and the bars cover the last `stretch` of time.
    pub(super) fn update(&mut self, recorder: &Recorder, stretch: Duration) {
        let number = recorder.last_late_frame();
        let trace = recorder.snapshot_of_last(stretch);
        checkpoint();
        let analysis = Analysis::new(&trace);
        checkpoint();
        self.frames = analysis.frames().collect();
        self.budget_ms = trace.budget.map(|budget| budget.as_secs_f64() * 1e3);
        self.shown_per_second = analysis.shown_per_second();
        let lost: u64 = analysis.undrawn().iter().map(|it| it.frames + it.skipped).sum();
        self.is_gpu_behind = lost > self.frames.len() as u64 / 10;
        self.threads = analysis.threads();
        self.plots = analysis.plots();
        checkpoint();
        // One that came while the overlay was hidden may be further back.
        let is_news = std::mem::replace(&mut self.last_late_number, number) != number;
        let earlier = || is_news.then(|| Analysis::new(&recorder.snapshot()).last_late_frame())?;
        let late = analysis.last_late_frame().or_else(earlier).or(self.late.take());
        self.late = late.filter(|late| Some(late.frame) >= number);
    }
}
