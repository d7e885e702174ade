//! When background threads are held. They have ordinary priority here, so only the gate stops them.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tactus_jobs::{
    Handle, Jobs, Tier, Topology, block_on, checkpoint, for_each, is_cancelled, lock,
};
use tactus_platform::{Role, ThreadSpec, run_as};

use crate::support::*;

/// Calls `body` on the first core, with every background thread on the core at `background`.
fn on_cores(background: usize, body: impl FnOnce(&Jobs)) {
    let cores = Topology::detect().cores;
    let Some(core) = cores.get(background) else {
        return eprintln!("skipped: this needs two cores");
    };
    let mut plan = plan(0, 2);
    let threads = plan.background.iter_mut().chain(&mut plan.urgent);
    threads.for_each(|thread| thread.cpus = Some(vec![core.cpus[0]]));
    let (jobs, cpus) = (Jobs::start(&plan).unwrap(), Some(vec![cores[0].cpus[0]]));
    run_as(ThreadSpec { cpus, ..ThreadSpec::new("frames", Role::Coordinator) }, |_| body(&jobs));
}

/// A job that counts slices of work until its handle is dropped, and calls `between` after each.
fn count_slices(jobs: &Jobs, between: fn()) -> (Arc<AtomicUsize>, Handle<()>) {
    let (slices, started) = (Arc::new(AtomicUsize::new(0)), Gate::default());
    let shared = (slices.clone(), started.clone());
    let job = jobs.run(Tier::Background, "slices", move || {
        shared.1.open();
        while !is_cancelled() {
            busy(1_000);
            shared.0.fetch_add(1, Relaxed);
            between();
        }
    });
    started.wait();
    (slices, job.cancel_on_drop())
}

fn assert_held_through_frames(between: fn()) {
    on_cores(0, |jobs| {
        let (slices, _job) = count_slices(jobs, between);
        let mut is_settled = false;
        for _ in 0..10 {
            // It has left the last frame's hold, and is at work again.
            let seen = slices.load(Relaxed);
            while slices.load(Relaxed) < seen + 2 {
                std::thread::sleep(Duration::from_millis(1));
            }
            let opened = Instant::now();
            let (during, blocked) = jobs.frame(|| {
                let (before, blocks) = (slices.load(Relaxed), times_blocked());
                busy(10_000_000);
                (slices.load(Relaxed) - before, times_blocked() > blocks)
            });
            // A frame that blocks, or is stalled for 50 ms, stops holding.
            let is_excused = blocked || opened.elapsed() >= Duration::from_millis(50);
            assert!(during <= 1 || is_excused, "{during} slices");
            is_settled |= during <= 1;
        }
        if !is_settled {
            eprintln!("skipped: this machine is too busy for a frame to end in 50 ms");
        }
    });
}

/// How often the calling thread has blocked.
#[expect(unsafe_code)]
fn times_blocked() -> libc::c_long {
    // SAFETY: `rusage` holds only integers, for which zero is valid.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: `usage` outlives the call.
    unsafe { libc::getrusage(libc::RUSAGE_THREAD, &mut usage) };
    usage.ru_nvcsw
}

/// Keeps signals from the calling thread, as on systems that have only checkpoints.
#[expect(unsafe_code)]
fn block_signals() {
    // SAFETY: a `sigset_t` is a bit set, and all ones is the full one.
    let all: libc::sigset_t =
        unsafe { std::mem::transmute([u8::MAX; size_of::<libc::sigset_t>()]) };
    // SAFETY: the call only reads the set.
    unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, &all, std::ptr::null_mut()) };
}

#[test]
fn a_checkpoint_holds_background_work_on_a_frames_core() {
    assert_held_through_frames(|| (block_signals(), checkpoint()).1);
}

#[test]
fn code_with_no_checkpoints_is_held_there_too() {
    assert_held_through_frames(|| ());
}

#[test]
fn background_work_on_another_core_is_never_held() {
    on_cores(1, |jobs| {
        let blocks = jobs.frame(|| {
            let job = jobs.run(Tier::Background, "load", || {
                let mut blocks = 0;
                for _ in 0..1_000 {
                    let before = times_blocked();
                    checkpoint();
                    blocks += times_blocked() - before;
                }
                blocks
            });
            while !job.is_done() {}
            job.wait().unwrap()
        });
        assert_eq!(blocks, 0);
    });
}

#[test]
fn a_job_that_is_blocked_in_a_system_call_is_not_interrupted() {
    on_cores(0, |jobs| {
        let (socket, _other) = std::os::unix::net::UnixDatagram::pair().unwrap();
        socket.set_read_timeout(Some(Duration::from_millis(500))).unwrap();
        let started = Gate::default();
        let start = started.clone();
        let job =
            jobs.run(Tier::Background, "listen", move || (start.open(), socket.recv(&mut [0])).1);
        started.wait();
        while jobs.threads().any(|thread| thread.is_blocked() == Some(false)) {
            std::thread::yield_now();
        }
        (0..20).for_each(|_| jobs.frame(|| busy(100_000)));
        assert_eq!(job.wait().unwrap().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
    });
}

/// Has a frame `take` a lock round whose `hold` a background job makes 20,000 checkpoints, in a loop
/// and in a child job.
fn assert_waits_only_for_the_work(hold: fn(&dyn Fn()), take: fn()) {
    on_cores(0, |jobs| {
        let ([held, frame_open], spawner) = ([(); 2].map(|()| Gate::default()), jobs.spawner());
        let (gates, blocks) = ((held.clone(), frame_open.clone()), Arc::new(AtomicUsize::new(0)));
        let counted = blocks.clone();
        let step = move |_| {
            let before = times_blocked();
            checkpoint();
            counted.fetch_add((times_blocked() - before) as usize, Relaxed);
        };
        let job = jobs.run(Tier::Background, "holder", move || {
            hold(&|| {
                gates.0.open();
                gates.1.wait();
                for_each(0..10_000, &step);
                let step = step.clone();
                let child =
                    spawner.run(Tier::Background, "child", move || (0..10_000).for_each(step));
                block_on(child).unwrap();
            });
        });
        held.wait();
        jobs.frame(|| (frame_open.open(), take()));
        job.wait().unwrap();
        assert!(blocks.load(Relaxed) < 1_000, "held {blocks:?} times");
    });
}

#[test]
fn a_frame_that_wants_a_lock_lets_the_holders_children_run() {
    static LOCK: lock::Mutex<()> = lock::Mutex::new("shared", ());
    assert_waits_only_for_the_work(|work| drop((LOCK.lock(), work())), || drop(LOCK.lock()));
}

#[test]
fn so_does_a_frame_that_wants_a_lock_which_is_not_the_engines() {
    static LOCK: std::sync::Mutex<()> = std::sync::Mutex::new(());
    assert_waits_only_for_the_work(|work| drop((LOCK.lock(), work())), || drop(LOCK.lock()));
}

#[test]
fn other_background_work_gives_way_to_work_that_is_due() {
    on_cores(0, |jobs| {
        let (slices, _job) = count_slices(jobs, checkpoint);
        let (gate, theirs) = (Gate::default(), slices.clone());
        let raised = gate.clone();
        let due = jobs.run(Tier::Background, "due", move || {
            raised.wait();
            let round = |_| {
                checkpoint();
                let before = theirs.load(Relaxed);
                (0..10_000).for_each(|_| (busy(1_000), checkpoint()).1);
                theirs.load(Relaxed) - before
            };
            (0..10).map(round).sum::<usize>()
        });
        jobs.set_due(&due, 0);
        gate.open();
        // With equal shares it would make 100,000 too.
        let during = block_on(due).unwrap();
        assert!(during < 30_000, "{during} slices");
    });
}

/// The calling thread's CPUs and scheduling policy, and those of a process that it starts.
fn inheritance() -> [String; 2] {
    let of = |folder: &str| {
        let script =
            format!("grep Cpus_allowed_list {folder}/status; cut -d' ' -f19,41 {folder}/stat");
        let output = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    [
        of(&format!("/proc/{}", std::fs::read_link("/proc/thread-self").unwrap().display())),
        of("/proc/$$"),
    ]
}

#[test]
fn threads_and_processes_that_a_game_starts_have_its_own_cpus_and_priority() {
    let in_a_new_thread = || {
        let thread = std::thread::Builder::new().name("new".into());
        thread.spawn(inheritance).unwrap().join().unwrap()
    };
    let (own, jobs) = (in_a_new_thread(), Jobs::new().unwrap());
    assert_eq!(jobs.coordinate(|| jobs.frame(in_a_new_thread)), own);
    if jobs.frame_threads() > 1 {
        assert_eq!(block_on(jobs.run(Tier::Normal, "job", in_a_new_thread)).unwrap(), own);
    }
    let spawner = jobs.spawner();
    let load = jobs.spawn(Tier::Background, "load", async move {
        spawner.run_ordinary("start", in_a_new_thread).await
    });
    assert_eq!(block_on(load).unwrap(), own);
}

#[test]
fn an_ordinary_call_fails_once_the_scheduler_has_stopped() {
    let spawner = pool(0, 1).spawner();
    assert_eq!(failure(spawner.run_ordinary("late", || ()).wait()), ("abandoned", "late"));
}
