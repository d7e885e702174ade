//! Clocks, sampling and pacing, the same for every scheduler.

use std::error::Error;
use std::thread;
use std::time::{Duration, Instant};

use nix::time::ClockId;
use serde::{Deserialize, Serialize};
pub use tactus_bench_common::{quantile, time};

/// How long one measurement runs.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Effort {
    /// Of an unpaced row's sampling.
    pub duration: Duration,
    pub warm_up: Duration,
    /// Cuts frames and inputs to almost nothing.
    pub quick: bool,
}

impl Effort {
    pub fn new(duration: Duration, quick: bool) -> Self {
        Self { duration, warm_up: duration / 3, quick }
    }

    /// The median of what `sample` returns once warm, in nanoseconds.
    pub fn median_nanos(self, mut sample: impl FnMut() -> Duration) -> f64 {
        let mut sampler = Sampler::new(self);
        while sampler.wants_more(sample()) {}
        sampler.median_nanos()
    }

    /// The same with no warm-up, for what can fail and may take so long that once is enough.
    pub fn median_of_runs(
        self,
        mut run: impl FnMut() -> Result<Duration, Box<dyn Error>>,
    ) -> Result<f64, Box<dyn Error>> {
        let mut sampler = Sampler { is_warm: true, ..Sampler::new(self) };
        while sampler.wants_more(run()?) {}
        Ok(sampler.median_nanos())
    }

    /// The frames to run, or the size of an input, in place of `full`.
    pub fn cut(self, full: usize) -> usize {
        if self.quick { full.min(2) } else { full }
    }
}

/// Collects samples for as long as an [`Effort`] says, from a loop that someone else runs.
pub struct Sampler {
    effort: Effort,
    /// When the warm-up began or, once it is over, the sampling.
    start: Instant,
    is_warm: bool,
    nanos: Vec<f64>,
}

impl Sampler {
    pub fn new(effort: Effort) -> Self {
        Self { effort, start: Instant::now(), is_warm: false, nanos: Vec::new() }
    }

    /// Takes `sample`, and says whether another is needed.
    pub fn wants_more(&mut self, sample: Duration) -> bool {
        if self.is_warm {
            self.nanos.push(sample.as_nanos() as f64);
            return self.start.elapsed() < self.effort.duration;
        }
        if self.start.elapsed() >= self.effort.warm_up {
            (self.start, self.is_warm) = (Instant::now(), true);
        }
        true
    }

    pub fn median_nanos(self) -> f64 {
        quantile(self.nanos, 0.5).expect("at least one sample")
    }
}

/// Absolute frame deadlines. A late frame waits for the next one, as it would for a display.
pub struct Pacer {
    period: Duration,
    deadline: Instant,
}

impl Pacer {
    pub fn new(hz: u32) -> Self {
        Self { period: Duration::from_secs(1) / hz, deadline: Instant::now() }
    }

    pub fn wait(&mut self) {
        let now = Instant::now();
        while self.deadline <= now {
            self.deadline += self.period;
        }
        thread::sleep(self.deadline - now);
    }
}

/// The CPU time of all of this process's threads.
pub fn cpu_time() -> Duration {
    ClockId::CLOCK_PROCESS_CPUTIME_ID.now().expect("a process CPU clock").into()
}
