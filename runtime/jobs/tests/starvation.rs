//! Fills every core, so it has a binary of its own, where it slows no other test.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::time::Duration;

use tactus_jobs::{Jobs, ThreadPlan, Tier, Topology, current_thread_name, pause};

/// Turns starvation into a failure.
const PATIENCE: Duration = Duration::from_secs(30);

/// Calls `body` while ordinary threads compute on every core, as other programs would.
fn on_a_full_machine<R>(body: impl FnOnce() -> R) -> R {
    let stop = AtomicBool::new(false);
    std::thread::scope(|threads| {
        for _ in 0..2 * std::thread::available_parallelism().unwrap().get() {
            threads.spawn(|| {
                while !stop.load(Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let result = body();
        stop.store(true, Relaxed);
        result
    })
}

#[test]
fn background_work_advances_while_every_core_is_busy() {
    let plan = ThreadPlan::new(&Topology::detect(), None);
    let (jobs, (sender, finished)) = (Jobs::start(&plan).unwrap(), mpsc::channel());
    let needs_relief = plan.relief.is_some();
    // Idle priority still gets a sliver of time. So where the plan has a relief thread, only the
    // slices that it runs count.
    let work = async move {
        let mut slices = 0;
        while slices < 100 {
            (0..20_000).for_each(|step| _ = std::hint::black_box(step));
            slices += usize::from(!needs_relief || current_thread_name() == "relief");
            pause().await;
        }
        sender.send(slices)
    };
    // Nothing waits on the handle, which would raise the work.
    let (slices, _task) = on_a_full_machine(|| {
        let task = jobs.run_async(Tier::Background, "starved", work);
        (finished.recv_timeout(PATIENCE), task)
    });
    assert_eq!(slices, Ok(100));
}
