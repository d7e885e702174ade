//! Every asset call of a frame returns, wherever the background threads have lost their cores.
//!
//! The allocator stops those threads at a chosen call to it, and the test tries each call in turn.
//! It is the allocator of the whole process, so this is the only test in its binary.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI64};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde::{Deserialize, Serialize};
use tactus_assets::{AssetSettings, Assets, Decode, Fault, Group, Plain, Source};
use tactus_io::IoThread;
use tactus_jobs::{Jobs, Tier};
use tactus_platform::{Role, ThreadSpec, is_background_thread};

/// How many more allocations and frees background threads may make.
static CALLS_LEFT: AtomicI64 = AtomicI64::new(i64::MAX);
static HAS_FROZEN: AtomicBool = AtomicBool::new(false);

struct Freezing;

fn freeze_if_due() {
    if is_background_thread() && CALLS_LEFT.fetch_sub(1, SeqCst) <= 0 {
        HAS_FROZEN.store(true, SeqCst);
        while CALLS_LEFT.load(SeqCst) < 0 {
            thread::sleep(Duration::from_micros(200));
        }
    }
}

// SAFETY: it passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Freezing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        freeze_if_due();
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        freeze_if_due();
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Freezing = Freezing;

#[derive(Default, Serialize, Deserialize)]
struct Text(String);

impl Decode for Text {
    async fn decode(source: &Source) -> Result<Self, Fault> {
        Ok(Self(source.text()?.into()))
    }

    fn bytes(&self) -> usize {
        self.0.len()
    }
}

const SHARED: [&str; 3] = ["first", "missing", "second"];

/// Starts, shares, finishes, fails, evicts and cancels loads, as a game's own loader may.
async fn background_calls(assets: Assets) {
    assets.add_loader(Plain::<Text>::default());
    for name in SHARED {
        let (asset, _again) = (assets.load::<Text>(name), assets.load::<Text>(name));
        asset.set_tier(Tier::Background);
        assert_eq!(asset.loaded().await.is_ok(), name != "missing");
    }
    drop((assets.load::<Text>("first"), assets.take_failures()));
}

fn frame_calls(assets: &Assets) {
    assets.add_loader(Plain::<Text>::default());
    for name in SHARED {
        let asset = assets.load::<Text>(name);
        asset.set_tier(Tier::Normal);
        asset.set_tier(Tier::Background);
        drop((asset.get(), asset.status(), asset.loaded(), Group::from_iter([&asset]).loaded()));
    }
    drop((assets.stats(), assets.take_failures()));

    // These take every turn, so the last load gets one only because the frame is blocked on it.
    let _ahead = Vec::from_iter((0..10).map(|n| assets.load::<Text>(format!("ahead-{n}"))));
    assert_eq!(assets.load::<Text>("own").wait().unwrap().get().0, "own");
}

fn comes_about(is_so: impl Fn() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_so() && Instant::now() < deadline {
        thread::sleep(Duration::from_micros(200));
    }
    is_so()
}

#[test]
fn a_frames_calls_return_wherever_background_threads_stop() {
    let (jobs, folder) = (Jobs::with_workers(1).unwrap(), tempfile::tempdir().unwrap());
    let io = IoThread::start(ThreadSpec::new("io", Role::Io)).unwrap();
    for name in ["first", "second", "own"] {
        fs::write(folder.path().join(name), name).unwrap();
    }
    // The budget has room for one asset.
    let settings = AssetSettings { root: Some(folder.path().into()), budget: 600, reload: false };

    // Under load, the relief may do a whole round, which leaves the background threads no call.
    let (mut calls, mut unfrozen_rounds) = (0, 0);
    while unfrozen_rounds < 5 {
        let assets = Assets::new(io.io(), jobs.spawner(), None, settings.clone());
        HAS_FROZEN.store(false, SeqCst);
        CALLS_LEFT.store(calls, SeqCst);
        let work = jobs.run_async(Tier::Background, "calls", background_calls(assets.clone()));
        assert!(comes_about(|| HAS_FROZEN.load(SeqCst) || work.is_done()));
        unfrozen_rounds = if HAS_FROZEN.load(SeqCst) { 0 } else { unfrozen_rounds + 1 };

        let frame = thread::spawn(move || frame_calls(&assets));
        let has_returned = comes_about(|| frame.is_finished());
        CALLS_LEFT.store(i64::MAX, SeqCst);
        assert!(has_returned, "a frame waited for a thread that stopped at call {calls}");
        frame.join().unwrap();
        work.wait().unwrap();
        calls += 1;
    }
    assert!(calls > 100, "background threads made only {calls} calls");
}
