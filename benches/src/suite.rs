//! Runs interleaved rounds, and narrows each scheduler down to its best way.

use std::collections::{HashMap, HashSet};

use crate::drivers::Scheduler;
use crate::rows::{Metric, Row};
use crate::timing::{Effort, quantile};
use crate::trial::{Experiment, Figures, Trial};

/// The figures of every trial, round by round.
#[derive(Default)]
pub struct Results {
    /// The trials still in the running, best first. Experiments can share a trial.
    contenders: HashMap<(Experiment, Scheduler), Vec<Trial>>,
    samples: HashMap<Trial, Vec<Figures>>,
    failures: Vec<(Trial, String)>,
}

pub fn run(rows: &[Row], schedulers: &[Scheduler], rounds: usize, effort: Effort) -> Results {
    let mut results = Results::default();
    for row in rows {
        for &scheduler in schedulers {
            let trials = scheduler.trials(row.experiment);
            results.contenders.insert((row.experiment, scheduler), trials);
        }
    }
    // Rotated, so that no scheduler always follows the same pause or the same load.
    let mut order = schedulers.to_vec();
    for round in 1..=rounds {
        eprintln!("round {round} of {rounds}");
        let mut done = HashSet::new();
        for row in rows {
            for &scheduler in &order {
                let trials = results.contenders[&(row.experiment, scheduler)].clone();
                for trial in trials.into_iter().filter(|&trial| done.insert(trial)) {
                    results.sample(row, trial, effort);
                }
            }
        }
        results.keep_best(if round == 1 { 2 } else { 1 });
        order.rotate_left(1);
    }
    results
}

impl Results {
    fn sample(&mut self, row: &Row, trial: Trial, effort: Effort) {
        match trial.run(effort) {
            Ok(figures) => self.samples.entry(trial).or_default().push(figures),
            Err(error) => {
                let message =
                    format!("{} in {} ({}) {error}", trial.scheduler, row.name, trial.way);
                eprintln!("{message}");
                self.samples.remove(&trial);
                self.failures.push((trial, message));
            }
        }
    }

    /// Drops failed trials, and ranks the rest by their best round: noise only ever adds time.
    fn keep_best(&mut self, count: usize) {
        let best = |trial: &Trial| {
            self.samples[trial].iter().map(|figures| figures.nanos).fold(f64::INFINITY, f64::min)
        };
        for trials in self.contenders.values_mut() {
            trials.retain(|trial| self.samples.contains_key(trial));
            trials.sort_by(|a, b| best(a).total_cmp(&best(b)));
            trials.truncate(count);
        }
    }

    /// The trial that counts for `scheduler`, if it has one that works.
    pub fn winner(&self, experiment: Experiment, scheduler: Scheduler) -> Option<&Trial> {
        self.contenders.get(&(experiment, scheduler))?.first()
    }

    /// The median over the rounds of the [`winner`](Self::winner).
    pub fn figure(&self, of: Experiment, scheduler: Scheduler, metric: Metric) -> Option<f64> {
        let rounds = &self.samples[self.winner(of, scheduler)?];
        quantile(rounds.iter().filter_map(|figures| metric.read(figures)).collect(), 0.5)
    }

    /// The trials that crashed, hung or failed their audit, each with a message.
    pub fn failures(&self) -> impl Iterator<Item = &(Trial, String)> {
        self.failures.iter()
    }
}
