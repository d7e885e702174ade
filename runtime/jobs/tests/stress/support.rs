//! Pools, random choices and unguarded cells for the scenarios.

use std::cell::UnsafeCell;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use fastrand::Rng;
use tactus_jobs::{Handle, Jobs, TaskError, ThreadPlan, Tier, Topology, block_on};
use tactus_platform::Priority;

/// Turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);
const WORKERS: [usize; 4] = [0, 1, 3, 8];

/// Waits in one of the three ways that there are.
pub fn result<T: Send + 'static>(mut handle: Handle<T>, random: &mut Rng) -> Result<T, TaskError> {
    match random.u8(..8) {
        0 => {
            // This way of waiting raises nothing, and a frame would hold background work.
            handle.set_tier(Tier::Critical);
            block_on(handle)
        }
        1 | 2 => {
            assert!(handle.wait_until(Instant::now() + PATIENCE));
            handle.try_take().unwrap()
        }
        _ => handle.wait(),
    }
}

pub fn tier(random: &mut Rng) -> Tier {
    random.choice([Tier::Background, Tier::Normal, Tier::Critical]).unwrap()
}

/// For work that its waiter cannot raise, and that an open frame would hold back.
pub fn frame_tier(random: &mut Rng) -> Tier {
    tier(random).max(Tier::Normal)
}

/// Background threads keep normal priority and float, so that a busy machine does not starve them.
pub fn pool(workers: usize) -> Jobs {
    let mut plan = ThreadPlan::new(&Topology::detect(), Some(workers));
    plan.background.truncate(2);
    plan.background.iter_mut().for_each(|it| (it.priority, it.cpus) = (Priority::Normal, None));
    Jobs::start(&plan).unwrap()
}

pub fn at_every_width(test: fn(usize, &mut Rng)) {
    let seed = std::env::var("TACTUS_SEED").map_or(0, |seed| seed.parse().expect("a number"));
    let mut seeds = Rng::with_seed(seed);
    for workers in WORKERS {
        let (mut random, (passed, outcome)) = (seeds.fork(), mpsc::channel());
        let runner = thread::spawn(move || {
            test(workers, &mut random);
            passed.send(()).unwrap();
        });
        assert_eq!(outcome.recv_timeout(PATIENCE), Ok(()), "seed {seed}, {workers} workers");
        runner.join().unwrap();
    }
}

/// A number with no synchronisation of its own.
#[derive(Default)]
pub struct Plain(UnsafeCell<usize>);

// SAFETY: each scenario orders its uses of a cell by a promise of the scheduler, which is on test.
unsafe impl Sync for Plain {}

impl Plain {
    pub fn many(count: usize) -> Arc<[Self]> {
        (0..count).map(|_| Self::default()).collect()
    }

    pub fn get(&self) -> usize {
        // SAFETY: see `Sync` above.
        unsafe { *self.0.get() }
    }

    pub fn bump(&self) -> usize {
        let next = self.get() + 1;
        // SAFETY: see `Sync` above.
        unsafe { *self.0.get() = next };
        next
    }
}
