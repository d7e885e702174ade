//! Random work through the whole public API, on data that only the scheduler's promises protect.
//!
//! Results are checked here, and `.ci/tsan` checks the ordering. `TACTUS_SEED` changes the work.
#![allow(unsafe_code)]

mod stress {
    pub mod borrowed;
    pub mod support;
    pub mod tasks;
}

use std::sync::Arc;
use std::thread;

use fastrand::Rng;
use stress::borrowed::{fork_over, forks, graph, loops};
use stress::support::{at_every_width, pool, tier};
use stress::tasks::{bound_jobs, cancellations, chains, counters};
use tactus_jobs::{Spawner, TaskError, pause};

const SCENARIOS: [fn(&Spawner, &mut Rng); 7] =
    [forks, loops, graph, chains, counters, cancellations, bound_jobs];

#[test]
fn each_scenario_alone() {
    at_every_width(|workers, random| {
        let jobs = pool(workers);
        for scenario in SCENARIOS {
            (0..40).for_each(|_| play(scenario, &jobs, random));
        }
    });
}

/// There are more of them than a pool has seats for.
#[test]
fn outside_threads_mix_all_scenarios() {
    at_every_width(|workers, random| {
        let jobs = &pool(workers);
        thread::scope(|threads| {
            for mut random in (0..7).map(|_| random.fork()) {
                threads.spawn(move || {
                    (0..40).for_each(|_| play(random.choice(SCENARIOS).unwrap(), jobs, &mut random))
                });
            }
        });
    });
}

#[test]
fn a_pool_that_stops_under_load_ends_every_task_and_frees_it() {
    at_every_width(|workers, random| {
        for _ in 0..25 {
            let (jobs, alive) = (pool(workers), Arc::new(()));
            let load = |jobs: &Spawner, random: &mut Rng| {
                let task = |_| {
                    let (alive, mut values) = (alive.clone(), vec![0; random.usize(..300)]);
                    jobs.run_async(tier(random), "load", async move {
                        pause().await;
                        fork_over(&mut values, 0);
                        (values, alive)
                    })
                };
                Vec::from_iter((0..30).map(task))
            };
            let (spawner, mut handles) = (jobs.spawner(), load(&jobs, random));
            thread::scope(|threads| {
                threads.spawn(|| drop(jobs));
                handles.extend(load(&spawner, random));
            });
            for handle in handles {
                match handle.try_take().expect("a stopped pool leaves nothing pending") {
                    Ok((values, _)) => assert!(values.iter().all(|&value| value == 1)),
                    Err(error) => assert!(matches!(error, TaskError::Cancelled(_)), "{error}"),
                }
            }
            assert_eq!(Arc::strong_count(&alive), 1);
        }
    });
}

/// Plays a scenario from outside the pool, inside it, or as a frame.
fn play(scenario: fn(&Spawner, &mut Rng), jobs: &Spawner, random: &mut Rng) {
    match random.u8(..5) {
        0 => scenario(jobs, random),
        1 | 2 => jobs.enter(|| scenario(jobs, random)),
        _ => jobs.frame(|| scenario(jobs, random)),
    }
}
