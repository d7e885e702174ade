//! Freezes a background thread at thousands of arbitrary points, as a busy machine does, while frames
//! use all that it is using. It has a binary of its own, for its allocator and its signal.
#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use tactus_jobs::{
    Counter, Event, Jobs, Spawner, ThreadPlan, Tier, Topology, Watchdog, all, block_on,
    is_cancelled, outside_promise,
};
use tactus_platform::{Priority, futex_wait, futex_wake_all};

thread_local!(static IS_ALLOCATING: Cell<bool> = const { Cell::new(false) });

/// The system's allocator has locks of its own, so no thread is frozen inside it.
struct Marking;

#[global_allocator]
static ALLOCATOR: Marking = Marking;

fn marked<R>(call: impl FnOnce() -> R) -> R {
    IS_ALLOCATING.set(true);
    std::sync::atomic::compiler_fence(SeqCst);
    let result = std::hint::black_box(call());
    std::sync::atomic::compiler_fence(SeqCst);
    IS_ALLOCATING.set(false);
    result
}

// SAFETY: each call goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Marking {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        marked(|| unsafe { System.alloc(layout) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        marked(|| unsafe { System.dealloc(block, layout) });
    }
}

const RUNNING: u32 = 0;
const ASKED: u32 = 1;
const FROZEN: u32 = 2;
static STATE: AtomicU32 = AtomicU32::new(RUNNING);
static HELD_UP_A_FRAME: AtomicBool = AtomicBool::new(false);

fn enter(state: u32) {
    STATE.store(state, SeqCst);
    futex_wake_all(&STATE);
}

extern "C" fn freeze(_: libc::c_int) {
    if IS_ALLOCATING.get() {
        return enter(RUNNING);
    }
    enter(FROZEN);
    futex_wait(&STATE, FROZEN, Some(Instant::now() + Duration::from_secs(20)));
    HELD_UP_A_FRAME.fetch_or(STATE.load(SeqCst) == FROZEN, SeqCst);
}

struct Shared {
    jobs: Spawner,
    /// Never reaches zero, and has a fence that passes tiers on to its jobs.
    counter: Counter,
    event: Event,
}

impl Shared {
    fn use_everything(&self, tier: Tier) {
        let Self { jobs, counter, event } = self;
        counter.launch(jobs, Tier::Critical, "counted", || ());
        counter.raise(1);
        counter.fence().set_tier(tier);
        counter.lower(1);
        event.reset();
        let opened = event.handle();
        event.set();
        let (promise, answer) = outside_promise::<(), _>("answer");
        promise.demand().watch(std::task::Waker::noop().clone());
        let both = all([opened, answer]);
        jobs.set_due(&both, jobs.frame_number() + 3);
        both.set_tier(tier);
        promise.fulfil(Ok(()));
    }
}

#[test]
fn a_frame_needs_nothing_that_a_frozen_background_thread_holds() {
    let mut plan = ThreadPlan::new(&Topology::detect(), Some(1));
    plan.background.iter_mut().for_each(|thread| thread.priority = Priority::Normal);
    let (jobs, _watchdog) = (Jobs::start(&plan).unwrap(), Watchdog::start(Duration::MAX).unwrap());
    let (counter, event) = (Counter::new("open"), Event::new("door"));
    counter.raise(1);
    let (shared, (sender, started)) =
        (Arc::new(Shared { jobs: jobs.spawner(), counter, event }), mpsc::channel());
    let theirs = shared.clone();
    let job = jobs.run(Tier::Background, "frozen", move || {
        // SAFETY: it takes no arguments.
        sender.send(unsafe { libc::pthread_self() }).unwrap();
        while !is_cancelled() {
            theirs.use_everything(Tier::Background);
        }
    });
    let thread = started.recv().unwrap();
    // SAFETY: the handler takes no lock and allocates nothing.
    unsafe { libc::signal(libc::SIGUSR1, freeze as extern "C" fn(_) as libc::sighandler_t) };

    let (began, mut freezes) = (Instant::now(), 0);
    while freezes < 200 || (freezes < 5_000 && began.elapsed() < Duration::from_secs(3)) {
        // So that it runs on to another point.
        std::thread::sleep(Duration::from_micros(20));
        enter(ASKED);
        // SAFETY: the thread lives as long as `jobs`.
        unsafe { libc::pthread_kill(thread, libc::SIGUSR1) };
        futex_wait(&STATE, ASKED, None);
        freezes += u32::from(STATE.load(SeqCst) == FROZEN);
        jobs.frame(|| shared.use_everything(Tier::Critical));
        assert!(!HELD_UP_A_FRAME.load(SeqCst), "freeze {freezes}");
        enter(RUNNING);
    }
    job.cancel();
    block_on(job).unwrap();
}
