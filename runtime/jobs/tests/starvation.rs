//! Fills every core, so it has a binary of its own, where it slows no other test.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc;
use std::time::Duration;

use tactus_jobs::{Jobs, ThreadPlan, Tier, Topology, current_thread_name, pause};
use tactus_platform::{Role, ThreadSpec, run_as};

/// Turns starvation into a failure.
const PATIENCE: Duration = Duration::from_secs(30);

/// Calls `body` while ordinary threads compute on `cpus`, or on every core, as other programs would.
fn beside_busy_programs<R>(cpus: Option<Vec<usize>>, body: impl FnOnce() -> R) -> R {
    let (stop, spec) =
        (AtomicBool::new(false), ThreadSpec { cpus, ..ThreadSpec::new("busy", Role::Io) });
    std::thread::scope(|threads| {
        for _ in 0..2 * spec.cpus.as_ref().unwrap_or(&Topology::detect().cpus()).len() {
            threads.spawn(|| {
                run_as(spec.clone(), |_| {
                    while !stop.load(Relaxed) {
                        std::hint::spin_loop()
                    }
                });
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
    let outcome = beside_busy_programs(None, || {
        // More tasks than threads, since a starved thread keeps one until it reaches a pause.
        // Nothing waits on their handles, which would raise them.
        for _ in 0..64 {
            drop(jobs.run_async(Tier::Background, "starved", work(sender.clone())));
        }
        finished.recv_timeout(PATIENCE)
    });
    assert_eq!(outcome, Ok(()));
}

#[test]
#[cfg(target_os = "linux")]
fn the_work_of_one_starved_thread_moves_though_another_is_well_fed() {
    let machine = Topology::detect();
    let [first, second, ..] = &machine.cores[..] else {
        return eprintln!("skipped: this needs two cores");
    };
    let mut plan = ThreadPlan::new(&machine, Some(1));
    plan.background.truncate(2);
    plan.background[0].cpus = Some(vec![first.cpus[0]]);
    // It gets its share whatever else runs here.
    plan.background[1].priority = tactus_platform::Priority::Normal;
    plan.background[1].cpus = Some(second.cpus.clone());
    let (jobs, (sender, news)) = (Jobs::start(&plan).unwrap(), mpsc::channel());
    let fed = sender.clone();
    let endless = move || {
        fed.send("started").unwrap();
        while !tactus_jobs::is_cancelled() {}
    };
    let fed_thread = jobs.on_thread("background-1").unwrap();
    let _fed = fed_thread.run(Tier::Background, "fed", endless).cancel_on_drop();
    news.recv().unwrap();
    let _moves = jobs.run_async(Tier::Background, "moves", async move {
        sender.send("started").unwrap();
        while current_thread_name() == "background-0" {
            pause().await;
        }
        sender.send("moved")
    });
    news.recv().unwrap();
    let outcome =
        beside_busy_programs(plan.background[0].cpus.clone(), || news.recv_timeout(PATIENCE));
    assert_eq!(outcome, Ok("moved"));
}
