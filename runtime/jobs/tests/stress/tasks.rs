//! Scenarios whose work has handles: jobs, tasks, promises and counters.

use std::thread;

use fastrand::Rng;
use tactus_jobs::{
    Counter, Event, Spawner, TaskError, WaitGroup, all, any, checkpoint, pause, promise,
};

use super::support::{Plain, frame_tier, result, tier};

/// Passes lists down chains of every kind of link, while their tiers change.
pub fn chains(jobs: &Spawner, random: &mut Rng) {
    let (links, mut promises) = (random.usize(..8), Vec::new());
    let chain = |_| {
        let (start, first) = promise::<Vec<usize>, TaskError>("start");
        promises.push(start);
        (0..links).fold(first, |before, link| {
            let extend = move |list: Vec<usize>| [list, vec![link]].concat();
            before.set_tier(tier(random));
            match random.u8(..3) {
                0 => before.then(jobs, tier(random), "link", extend),
                1 => any([before]).then(jobs, tier(random), "link", move |first| extend(first.1)),
                _ => jobs.spawn(tier(random), "link", async move {
                    pause().await;
                    before.await.map(extend)
                }),
            }
        })
    };
    let ends = all((0..8).map(chain));
    for start in promises {
        drop(jobs.run(frame_tier(random), "fulfil", || start.fulfil(Ok(Vec::new()))));
    }
    assert_eq!(result(ends, random).unwrap(), vec![Vec::from_iter(0..links); 8]);
}

/// Each cell passes from this thread to a counted job, to a task behind an event, and back.
pub fn counters(jobs: &Spawner, random: &mut Rng) {
    let cells = Plain::many(random.usize(..60));
    let (counter, go, group) = (Counter::new("first"), Event::new("go"), WaitGroup::new("second"));
    for at in 0..cells.len() {
        let (first, second, go, member) = (cells.clone(), cells.clone(), go.handle(), group.join());
        counter.launch(jobs, tier(random), "first", move || assert_eq!(first[at].bump(), 1));
        drop(jobs.run_async(frame_tier(random), "second", async move {
            go.await.map(|()| (second[at].bump(), drop(member)))
        }));
    }
    result(counter.fence(), random).unwrap();
    assert!(cells.iter().all(|cell| cell.bump() == 2));
    go.set();
    result(group.handle(), random).unwrap();
    assert!(cells.iter().all(|cell| cell.get() == 3));
}

pub fn cancellations(jobs: &Spawner, random: &mut Rng) {
    let steps = Plain::many(20);
    let task = |at: usize| {
        let (steps, inner, tiers) = (steps.clone(), jobs.clone(), [tier(random), tier(random)]);
        jobs.spawn::<_, TaskError>(tiers[0], "steps", async move {
            while steps[at].bump() < 4 {
                inner.run(tiers[1], "step", checkpoint).cancel_on_drop().await?;
            }
            Ok(())
        })
    };
    for (at, handle) in Vec::from_iter((0..20).map(task)).into_iter().enumerate() {
        let cancelled = random.bool();
        if cancelled {
            handle.cancel()
        } else {
            handle.set_tier(tier(random))
        }
        // Whichever way the task ended, it has let go of its cell.
        match (result(handle, random), steps[at].bump()) {
            (Ok(()), 5) => {}
            (Err(TaskError::Cancelled(_)), ..=4) if cancelled => {}
            other => panic!("{other:?}"),
        }
    }
}

pub fn bound_jobs(jobs: &Spawner, random: &mut Rng) {
    let name = if jobs.frame_threads() > 1 && random.bool() { "worker-1" } else { "background-0" };
    let (bound, turns) = (jobs.on_thread(name).unwrap(), Plain::many(1));
    let job = |_| {
        let turns = turns.clone();
        bound.run(tier(random), "bound", move || (turns[0].bump(), thread::current()))
    };
    for (turn, (taken, thread)) in (1..).zip(result(all((0..20).map(job)), random).unwrap()) {
        assert_eq!((taken, thread.name()), (turn, Some(name)));
    }
}
