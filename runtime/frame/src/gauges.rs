//! What the profiler is told after each frame.

use std::ops::Range;
use std::time::{Duration, Instant};

use tactus_jobs::{Spawner, Tier};
use tactus_profiler::{is_on, plot};

pub(crate) struct Gauges<'a> {
    jobs: &'a Spawner,
    /// When the last frame closed, and the frame threads' busy time by then.
    last: (Instant, Duration),
}

impl<'a> Gauges<'a> {
    pub(crate) fn new(jobs: &'a Spawner) -> Self {
        Self { jobs, last: (Instant::now(), jobs.busy_time()) }
    }

    pub(crate) fn close_frame(&mut self, frame: Range<Instant>) {
        if !is_on() {
            return;
        }
        let (jobs, took) = (self.jobs, frame.end - frame.start);
        let (closed, busy) = std::mem::replace(&mut self.last, (frame.end, jobs.busy_time()));
        let available = (frame.end - closed) * jobs.frame_threads() as u32;
        plot("frame ms", took.as_secs_f64() * 1e3);
        plot("utilisation", (self.last.1 - busy).div_duration_f64(available).min(1.0));
        plot("critical queue", jobs.queued(Tier::Critical) as f64);
        plot("normal queue", jobs.queued(Tier::Normal) as f64);
        plot("background queue", jobs.queued(Tier::Background) as f64);
    }
}
