//! Fills every core, so it has a binary of its own, where it slows no other test.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc;
use std::time::Duration;

use tactus_jobs::{Jobs, Tier, current_thread_name, pause};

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
    static SLICES: AtomicUsize = AtomicUsize::new(0);
    static RELIEVED: AtomicUsize = AtomicUsize::new(0);
    let (jobs, (sender, finished)) = (Jobs::new().unwrap(), mpsc::channel());
    // Starved threads would need many minutes for all the slices. It takes far fewer to show that
    // the relief has stepped in. Under a CPU quota nothing starves, and they all run.
    let work = |sender: mpsc::Sender<()>| async move {
        while SLICES.fetch_add(1, Relaxed) < 50_000 && RELIEVED.load(Relaxed) < 100 {
            (0..20_000).for_each(|step| _ = std::hint::black_box(step));
            RELIEVED.fetch_add(usize::from(current_thread_name() == "relief"), Relaxed);
            pause().await;
        }
        sender.send(())
    };
    let outcome = on_a_full_machine(|| {
        // More tasks than threads, since a starved thread keeps one until it reaches a pause.
        // Nothing waits on their handles, which would raise them.
        for _ in 0..64 {
            drop(jobs.run_async(Tier::Background, "starved", work(sender.clone())));
        }
        finished.recv_timeout(PATIENCE)
    });
    assert_eq!(outcome, Ok(()));
}
