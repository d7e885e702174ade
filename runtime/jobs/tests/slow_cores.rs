//! Critical work on a machine where one of two real CPUs is said to be slow.
//!
//! A wake is said to take a minute, so a slow core's patience outlasts any load on the machine.

use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use tactus_jobs::{GraphBuilder, Jobs, Tier, current_thread_name, scope};
use tactus_platform::{Platform, Spin, ThreadPlan, Topology};

const PATIENCE: Duration = Duration::from_secs(60);

/// The coordinator and then the workers, each on the slow CPU or not.
fn pool(are_slow: &[bool], wake_cost: Duration) -> Option<Jobs> {
    let cpus = Topology::detect().cpus();
    if cpus.len() < 2 || !Platform::HOST.has_affinity() {
        eprintln!("skipped: this needs two CPUs to pin threads to");
        return None;
    }
    let mut plan = ThreadPlan {
        slow_cpus: vec![cpus[1]],
        fast_threads: 1,
        spin: Spin::Never,
        wake_cost: Some(wake_cost),
        ..ThreadPlan::new(&Topology::detect(), Some(are_slow.len() - 1))
    };
    for (thread, &is_slow) in
        [&mut plan.coordinator].into_iter().chain(&mut plan.workers).zip(are_slow)
    {
        thread.cpus = Some(vec![cpus[usize::from(is_slow)]]);
    }
    Some(Jobs::start(&plan).unwrap())
}

/// Offers `count` jobs, and returns the thread that takes one while their spawner looks away.
fn first_taker(count: usize, wait: Duration) -> Result<String, RecvTimeoutError> {
    let (taken, takers) = mpsc::channel();
    scope(|scope| {
        (0..count)
            .for_each(|_| scope.spawn(|| taken.send(current_thread_name().to_string()).unwrap()));
        takers.recv_timeout(wait)
    })
}

#[test]
fn a_slow_core_leaves_a_critical_job_but_takes_a_backlog_and_other_work() {
    let Some(jobs) = pool(&[false, true], PATIENCE) else { return };
    jobs.coordinate(|| {
        let alone = jobs.frame(|| first_taker(1, Duration::from_millis(200)));
        assert_eq!(alone, Err(RecvTimeoutError::Timeout));
        assert_eq!(jobs.frame(|| first_taker(2, PATIENCE)).unwrap(), "worker-1");
        assert_eq!(first_taker(1, PATIENCE).unwrap(), "worker-1");
    });
}

#[test]
fn a_slow_core_takes_what_no_fast_one_has_come_for() {
    let Some(jobs) = pool(&[false, true], Duration::from_micros(100)) else { return };
    assert_eq!(jobs.coordinate(|| jobs.frame(|| first_taker(1, PATIENCE))).unwrap(), "worker-1");
    let (done, runner) = mpsc::channel();
    let _task = jobs.run(Tier::Critical, "task", move || done.send(current_thread_name()));
    assert_eq!(runner.recv_timeout(PATIENCE).unwrap(), "worker-1");
}

#[test]
fn a_slow_core_leaves_a_critical_task_to_its_waiter() {
    let Some(jobs) = pool(&[false, true], PATIENCE) else { return };
    let (started, start) = mpsc::channel();
    let runner = jobs.coordinate(|| {
        let task =
            jobs.run(Tier::Critical, "task", move || (started.send(()), current_thread_name()).1);
        assert_eq!(start.recv_timeout(Duration::from_millis(200)), Err(RecvTimeoutError::Timeout));
        task.wait().unwrap()
    });
    assert_eq!(runner, "coordinator");
}

#[test]
fn a_chain_that_reaches_a_long_node_moves_to_a_fast_core() {
    let Some(jobs) = pool(&[true, false], PATIENCE) else { return };
    let runners = Mutex::new(Vec::new());
    let long = |(): &()| {
        std::thread::sleep(Duration::from_millis(2));
        runners.lock().unwrap().push(current_thread_name());
    };
    let mut builder = GraphBuilder::<()>::new();
    let (first, second) = (builder.node("first", long), builder.node("second", long));
    builder.edge(first, second);
    let mut graph = builder.build().unwrap();
    // The first run measures the nodes.
    jobs.coordinate(|| (0..2).for_each(|_| jobs.frame(|| graph.run(&())).unwrap()));
    assert_eq!(*runners.lock().unwrap(), ["coordinator", "coordinator", "coordinator", "worker-1"]);
}
