//! Each figure of the promise, the cells that have it, and its target.

use tactus_bench_common::quantile;

use crate::background::Background;
use crate::cells::Cell;
use crate::drivers::Scheduler;
use crate::machine::Machine;
use crate::suite::Results;
use crate::trial::Samples;

/// What "no slower" allows for noise.
const NOISE_ALLOWANCE: f64 = 1.02;

pub struct Measure {
    /// Its name in JSON.
    pub key: &'static str,
    pub title: &'static str,
    pub target: Option<Target>,
    /// The figure of a cell, from its samples and any of its quiet run.
    read: fn(&Cell, &Samples, Option<&Samples>) -> Option<Figure>,
}

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
    NoSlowerThanRayon,
}

pub struct Figure {
    pub value: f64,
    /// The value, and in brackets what the title says.
    pub text: String,
}

impl Measure {
    pub fn figure(&self, results: &Results, cell: &Cell, scheduler: Scheduler) -> Option<Figure> {
        let quiet = cell.quiet().and_then(|quiet| results.get(quiet, scheduler));
        (self.read)(cell, results.get(cell.setup, scheduler)?, quiet)
    }

    /// Whether Tactus, run as `scheduler`, meets the target.
    pub fn is_met(&self, results: &Results, cell: &Cell, scheduler: Scheduler) -> Option<bool> {
        let value = self.figure(results, cell, scheduler).filter(|_| scheduler.is_tactus())?.value;
        Some(match self.target? {
            Target::AtMost(most) => value <= most,
            Target::AtLeast(least) => value >= least,
            Target::NoSlowerThanRayon => {
                value <= NOISE_ALLOWANCE * self.figure(results, cell, Scheduler::Rayon)?.value
            }
        })
    }
}

pub const ALL: [Measure; 9] = [
    Measure {
        key: "p99_ratio",
        title: "Frame p99 ÷ the quiet run's (both in ms)",
        target: Some(Target::AtMost(1.10)),
        read: |_, run, quiet| {
            let (own, quiet) = (p99(&run.frame_ms)?, p99(&quiet?.frame_ms)?);
            let value = own / quiet;
            Some(Figure { value, text: format!("{value:.2} ({own:.1} / {quiet:.1})") })
        },
    },
    Measure {
        key: "late_in_400",
        title: "Late frames in 400 beyond the quiet run's (the quiet run's)",
        target: Some(Target::AtMost(1.0)),
        read: |_, run, quiet| {
            let rate = |run: &Samples| (400 * run.late_frames) as f64 / run.frame_ms.len() as f64;
            let quiet = rate(quiet?);
            let value = (rate(run) - quiet).max(0.0);
            Some(Figure { value, text: format!("{value:.1} ({quiet:.1})") })
        },
    },
    Measure {
        key: "engine_wait_ms",
        title: "Longest time that a frame is blocked in engine calls, ms (frames that are)",
        target: Some(Target::AtMost(0.0)),
        read: |cell, run, _| {
            longest_wait(run, 0.0)
                .filter(|_| cell.setup.background == Some(Background::EngineCalls))
        },
    },
    Measure {
        key: "lock_wait_ms",
        title: "Longest wait for a lock that is not ours beyond what its holder needs, ms \
                (frames over the target)",
        target: Some(Target::AtMost(LONGEST_LOCK_WAIT_MS)),
        read: |cell, run, _| {
            let shares_a_lock = cell.setup.background?.shares_a_lock();
            longest_wait(run, LONGEST_LOCK_WAIT_MS).filter(|_| shares_a_lock)
        },
    },
    Measure {
        key: "background_share",
        title: "Background CPU ÷ what frames leave (cores)",
        target: Some(Target::AtLeast(0.85)),
        read: |cell, run, _| {
            let applies =
                cell.setup.background?.counts_cpu_time() && cell.setup.machine.neighbours() == 0;
            let value = run.background_seconds / run.spare_seconds;
            let cores = run.background_seconds / run.seconds;
            applies.then(|| Figure { value, text: format!("{value:.2} ({cores:.2})") })
        },
    },
    Measure {
        key: "neighbour_p99_ms",
        title: "Frame p99 beside another program, ms (median)",
        target: Some(Target::NoSlowerThanRayon),
        read: |cell, run, _| {
            let applies = cell.is_against_rayon() && cell.setup.machine != Machine::Sleeper;
            p99_and_median(&run.frame_ms, 2).filter(|_| applies)
        },
    },
    Measure {
        key: "wake_p99_us",
        title: "Delay in waking a thread that is not ours, p99 in µs (median)",
        target: Some(Target::NoSlowerThanRayon),
        read: |_, run, _| p99_and_median(&run.wake_us, 0),
    },
    Measure {
        key: "median_ms",
        title: "Median frame, ms (longest)",
        target: None,
        read: |_, run, _| {
            let [value, longest] = [0.5, 1.0].map(|share| quantile(run.frame_ms.clone(), share));
            Some(Figure { value: value?, text: format!("{:.2} ({:.1})", value?, longest?) })
        },
    },
    Measure {
        key: "jobs_per_second",
        title: "Background jobs finished each second, where their CPU time is not counted",
        target: None,
        read: |cell, run, _| {
            let value = run.jobs_done as f64 / run.seconds;
            let applies = !cell.setup.background?.counts_cpu_time();
            applies.then(|| Figure { value, text: format!("{value:.1}") })
        },
    },
];

const LONGEST_LOCK_WAIT_MS: f64 = 0.5;

fn p99(samples: &[f64]) -> Option<f64> {
    quantile(samples.to_vec(), 0.99)
}

fn p99_and_median(samples: &[f64], decimals: usize) -> Option<Figure> {
    let (value, median) = (p99(samples)?, quantile(samples.to_vec(), 0.5)?);
    Some(Figure { value, text: format!("{value:.decimals$} ({median:.decimals$})") })
}

/// With a count of the waits that are over `limit`.
fn longest_wait(run: &Samples, limit: f64) -> Option<Figure> {
    let value = quantile(run.wait_ms.clone(), 1.0)?;
    let count = run.wait_ms.iter().filter(|&&wait| wait > limit).count();
    Some(Figure { value, text: format!("{value:.2} ({count} of {})", run.wait_ms.len()) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cells;

    /// The verdict on `jobs` in the cell `neighbour`, given its frames, the quiet run's and rayon's.
    fn verdict(key: &str, runs: [(f64, usize); 3]) -> Option<bool> {
        let cell = cells::all().into_iter().find(|cell| cell.name == "neighbour")?;
        let [own, quiet, rayon] = runs.map(|(ms, late_frames)| Samples {
            frame_ms: vec![ms; 800],
            late_frames,
            ..Samples::default()
        });
        let mut results = Results::default();
        results.add(cell.setup, Scheduler::Jobs, own);
        results.add(cell.quiet()?, Scheduler::Jobs, quiet);
        results.add(cell.setup, Scheduler::Rayon, rayon);
        ALL.iter().find(|measure| measure.key == key)?.is_met(&results, &cell, Scheduler::Jobs)
    }

    #[test]
    fn each_frame_target_is_met_up_to_its_limit_and_no_further() {
        for key in ["p99_ratio", "late_in_400", "neighbour_p99_ms"] {
            assert_eq!(verdict(key, [(5.45, 12), (5.0, 10), (5.4, 0)]), Some(true), "{key}");
            assert_eq!(verdict(key, [(5.55, 13), (5.0, 10), (5.4, 0)]), Some(false), "{key}");
        }
    }

    #[test]
    fn background_cpu_is_not_judged_beside_a_neighbour() {
        assert_eq!(verdict("background_share", [(5.0, 0); 3]), None);
    }
}
