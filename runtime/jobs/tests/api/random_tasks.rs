//! Random graphs of tasks, with random tiers, panics and cancellations, against a serial model.

use std::sync::Arc;
use std::time::Instant;

use fastrand::Rng;
use tactus_jobs::{Counter, Handle, Jobs, Promise, TaskError, all, block_on, pause};

use crate::support::*;

/// A handle, and the value that the model gives it: `None` for a failure.
struct Modelled {
    handle: Handle<u32>,
    value: Option<u32>,
    /// Whether it cannot finish until a promise is fulfilled, so that cancelling it is no race.
    is_held: bool,
    /// Whether a cancellation may or may not have come in time, so that it may also fail.
    is_raced: bool,
}

struct Case<'a> {
    jobs: &'a Jobs,
    random: Rng,
    open: Vec<Modelled>,
    promises: Vec<(Promise<u32>, Option<u32>)>,
    /// Every closure holds a clone, so that a leak shows.
    witness: Arc<()>,
}

impl Case<'_> {
    fn add_promise(&mut self) {
        let (promise, handle) = number("source");
        let value = (self.random.u8(..10) > 0).then(|| self.random.u32(..1000));
        self.promises.push((promise, value));
        self.open.push(Modelled { handle, value, is_held: true, is_raced: false });
    }

    /// Adds a task that sums up to three open handles and a number of its own.
    fn add_task(&mut self) {
        let Self { jobs, random, open, .. } = self;
        let parts: Vec<_> = (0..random.usize(..4).min(open.len()))
            .map(|_| open.swap_remove(random.usize(..open.len())))
            .collect();
        let (tier, own, panics) =
            (random.choice(TIERS).unwrap(), random.u32(..1000), random.u8(..25) == 0);
        let sum: Option<u32> = parts.iter().map(|part| part.value).sum();
        let value = sum.filter(|_| !panics).map(|sum| sum + own);
        let is_held = parts.first().is_some_and(|part| part.is_held);
        let is_raced = parts.iter().any(|part| part.is_raced);
        let parts = Vec::from_iter(parts.into_iter().map(|part| part.handle));
        let witness = self.witness.clone();
        let finish = move |values: Vec<u32>| {
            drop(witness);
            if panics { fail("planned") } else { own + values.iter().sum::<u32>() }
        };
        let handle = match random.u8(..3) {
            0 => all(parts).then(jobs, tier, "then", finish),
            1 => jobs.spawn(tier, "await each", async {
                let mut values = Vec::new();
                for part in parts {
                    values.push(part.await?);
                    pause().await;
                }
                Ok(finish(values))
            }),
            _ => {
                let (counter, spawner) = (Counter::new("counter"), jobs.spawner());
                jobs.spawn(tier, "fence", async move {
                    let values = all(parts).await?;
                    (0..3).for_each(|_| counter.launch(&spawner, tier, "busy", || busy(300)));
                    counter.wait()?;
                    Ok::<_, TaskError>(finish(values))
                })
            }
        };
        open.push(Modelled { handle, value, is_held, is_raced });
    }

    fn disturb(&mut self) {
        let Some(at) = self.random.choice(0..self.open.len()) else { return };
        let task = &mut self.open[at];
        if self.random.u8(..4) > 0 {
            return task.handle.set_tier(self.random.choice(TIERS).unwrap());
        }
        task.handle.cancel();
        if std::mem::take(&mut task.is_held) {
            // A poll that is under way must end before the promises let it finish.
            assert!(task.handle.wait_until(Instant::now() + PATIENCE));
            task.value = None;
        } else {
            task.is_raced = true;
        }
    }

    fn check(mut self, seed: u64) {
        for _ in 0..self.random.usize(1..120) {
            match self.random.u8(..10) {
                0..2 => self.add_promise(),
                2..4 => self.disturb(),
                _ => self.add_task(),
            }
        }
        self.random.shuffle(&mut self.promises);
        for (promise, value) in self.promises {
            value.into_iter().zip([promise]).for_each(|(value, promise)| promise.fulfil(Ok(value)));
        }
        for Modelled { handle, value, is_raced, .. } in self.open {
            let result = match self.random.u8(..3) {
                0 => block_on(handle),
                1 => handle.wait(),
                _ => self.jobs.frame(|| handle.wait()),
            };
            let lost_race = is_raced && matches!(result, Err(TaskError::Cancelled(_)));
            assert!(lost_race || result.as_ref().ok() == value.as_ref(), "seed {seed}: {result:?}");
        }
    }
}

#[test]
fn every_handle_gets_the_models_result_and_every_closure_is_dropped() {
    for workers in 0..=16 {
        let (jobs, witness) = (pool(workers, 1 + workers % 3), Arc::new(()));
        for seed in (0..25).map(|case| workers as u64 * 100 + case) {
            let (random, witness) = (Rng::with_seed(seed), witness.clone());
            Case { jobs: &jobs, random, open: Vec::new(), promises: Vec::new(), witness }
                .check(seed);
        }
        drop(jobs);
        assert_eq!(Arc::strong_count(&witness), 1, "{workers} workers");
    }
}
