use tactus_jobs::{Counter, Spawner, Tier, all, block_on};

use crate::support::*;

#[test]
fn a_job_runs_after_ten_thousand_on_one_fence() {
    for workers in [0, 1, 2, 9] {
        let (jobs, counter, ran) = (pool(workers, 1), Counter::new("many"), Gate::default());
        for (ran, tier) in vec![ran.clone(); 10_000].into_iter().zip(TIERS.into_iter().cycle()) {
            counter.launch(&jobs, tier, "one", move || ran.open());
        }
        let after = counter.fence().then(&jobs, Tier::Normal, "after", move |()| ran.count());
        assert_eq!((after.wait().unwrap(), counter.count()), (10_000, 0));
    }
}

#[test]
fn a_wait_runs_the_counted_jobs_and_those_that_they_launch_but_no_others() {
    fn branch(counter: &Counter, jobs: &Spawner, depth: u32, ran: &Gate) {
        let shared = (counter.clone(), jobs.clone(), ran.clone());
        counter.launch(jobs, Tier::Background, "branch", move || {
            shared.2.open();
            (0..depth.min(1) * 2).for_each(|_| branch(&shared.0, &shared.1, depth - 1, &shared.2));
        });
    }
    let (jobs, counter, ran) = (pool_without_urgent(0, 1), Counter::new("tree"), Gate::default());
    let _busy = occupy(&jobs, Tier::Background);
    let unrelated = jobs.run(Tier::Critical, "unrelated", || ());
    branch(&counter, &jobs, 8, &ran);
    counter.wait().unwrap();
    assert_eq!((ran.count(), unrelated.is_done()), (511, false));
}

#[test]
fn a_fence_opens_at_the_first_zero_after_it_was_made() {
    let counter = Counter::new("by hand");
    assert!(counter.fence().is_done());
    counter.raise(3);
    let first = counter.fence();
    counter.lower(2);
    assert_eq!((counter.count(), first.is_done()), (1, false));
    counter.lower(1);
    counter.raise(1);
    assert_eq!((first.is_done(), counter.fence().is_done()), (true, false));
}

#[test]
#[should_panic(expected = "was lowered by more than it was raised")]
fn a_count_cannot_fall_below_zero() {
    let counter = Counter::new("by hand");
    counter.raise(1);
    counter.lower(2);
}

#[test]
fn a_panic_reaches_the_next_fence_once() {
    let (jobs, counter) = (pool(1, 1), Counter::new("fragile"));
    counter.launch(&jobs, Tier::Normal, "snap", || fail("snap"));
    settle(&jobs, Tier::Normal);
    assert_eq!(failure(counter.wait()), ("panicked", "snap"));
    assert!(counter.wait().is_ok());
}

#[test]
fn jobs_that_a_stopped_scheduler_never_ran_fail_the_fence() {
    let (stopped, counter) = (pool(1, 1).spawner(), Counter::new("late"));
    counter.launch(&stopped, Tier::Normal, "late job", || ());
    assert_eq!(failure(counter.wait()), ("cancelled", "late job"));
}

#[test]
fn raising_a_fence_raises_its_jobs() {
    let (jobs, counter, log) = (pool(1, 1), Counter::new("raised"), Log::new());
    let _busy = occupy(&jobs, Tier::Background);
    for log in vec![log.clone(); 3] {
        counter.launch(&jobs, Tier::Background, "log", move || log.push(thread_name()));
    }
    let fence = counter.fence();
    fence.set_tier(Tier::Normal);
    block_on(fence).unwrap();
    assert_eq!(log.events(), ["urgent-0"; 3]);
}

#[test]
fn many_fences_on_many_jobs_are_one_wait() {
    let (jobs, counter, ran) = (pool(1, 1), Counter::new("shared"), Gate::default());
    let worker = jobs.on_thread("worker-1").unwrap();
    let busy = occupy(&jobs, Tier::Normal);
    for ran in vec![ran.clone(); 20_000] {
        counter.launch(&worker, Tier::Normal, "bound", move || ran.open());
    }
    // The waiter looks at every fence before it reaches the job that frees the worker.
    jobs.frame(|| ());
    let last =
        jobs.on_thread("coordinator").unwrap().run(Tier::Normal, "free the worker", || drop(busy));
    all((0..20_000).map(|_| counter.fence()).chain([last])).wait().unwrap();
    assert_eq!(ran.count(), 20_000);
}
