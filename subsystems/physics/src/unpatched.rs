//! Steps on the calling thread when rapier is parallel but `rayon-core` is the real one.
//!
//! Outside a pool, rapier's first rayon call would start the global one. So for the length of a step
//! the caller is the only worker of a pool that has no thread. rapier detaches no job in a pool of
//! one, and a lone worker runs its own broadcasts, so nothing is left to wait for.
//!
//! rayon's `use_current_thread` is simpler, but keeps the thread for good: a game's own
//! `rayon::spawn` there would never run.

use std::io::{Write, stderr};
use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::sync_channel;

use rayon_core::ThreadPoolBuilder;
use tactus_platform::is_background_thread;

use crate::Physics;

/// Calls `step` on this thread. The first time that more `threads` were wanted, it says how to get them.
pub(crate) fn share(
    physics: &mut Physics,
    threads: usize,
    step: impl FnOnce(&mut Physics) + Send + 'static,
) {
    // A thread cannot be in two pools, and this one is the game's own choice.
    if rayon_core::current_thread_index().is_some() {
        return step(physics);
    }
    // Cargo shows the build script's warning only for a path dependency.
    // Relaxed: it guards no data. A background thread must not hold the lock of standard error.
    static HAS_ADVISED: AtomicBool = AtomicBool::new(false);
    if threads > 1 && !is_background_thread() && !HAS_ADVISED.swap(true, Relaxed) {
        _ = write!(stderr(), "tactus: {}", include_str!("unpatched.txt"));
    }

    let mut worker = None;
    let builder = ThreadPoolBuilder::new().num_threads(1).spawn_handler(|unstarted| {
        worker = Some(unstarted);
        Ok(())
    });
    let pool = builder.build().expect("only the handler could fail");
    // The pool must be dropped before its worker can return, so the job can borrow nothing.
    let (mut lent, (give_back, returned)) = (mem::take(physics), sync_channel(1));
    pool.spawn(move || {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| step(&mut lent)));
        _ = give_back.send((lent, outcome));
    });
    drop(pool);
    worker.expect("the pool has one").run();
    let (lent, outcome) = returned.try_recv().expect("a worker finishes its pool's jobs");
    *physics = lent;
    outcome.unwrap_or_else(|payload| panic::resume_unwind(payload));
}
