//! A job scheduler for programs with a frame to finish.
//!
//! ```
//! use tactus_jobs::{Jobs, ParallelSlice, Tier};
//!
//! let jobs = Jobs::new()?;
//! let sum = jobs.run(Tier::Background, "sum", || (0..1000).sum::<u64>());
//!
//! let mut heights = vec![10.0_f32; 10_000];
//! jobs.frame(|| heights.par_for_each(|height| *height -= 0.1));
//!
//! assert_eq!(sum.wait()?, 499_500);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`join`], [`scope`], [`for_each`] and [`Graph::run`] borrow from their caller and return when
//! the work is done. They use the workers inside a job, [`Jobs::frame`] or [`Jobs::enter`];
//! anywhere else the calling thread does all of the work. [`Spawner::run`] and
//! [`Spawner::spawn`] start work that outlives its caller, and answer with a [`Handle`].
//!
//! # Promises
//!
//! - A caller can finish its own work alone. It never waits for a worker that has claimed nothing.
//! - A thread that waits helps only with the work that it waits for, so it cannot adopt a long
//!   job, or one that wants a lock which it holds.
//! - Background work runs on threads of its own at the lowest OS priority, and stops at its next
//!   [`checkpoint`] while a frame is open.
//! - A panic stops at the job's boundary and reaches whoever waits, after all borrowers finish.
//! - No thread sleeps or yields. It spins briefly, then waits on a futex.
#![allow(unsafe_code)]

mod current;
mod fork;
mod graph;
mod jobs;
pub mod lock;
mod loops;
mod per_worker;
mod pool;
mod protocol;
mod spawner;
mod task;
mod tier;

pub use current::{current_job_name, current_thread_name};
pub use fork::{Scope, join, scope};
pub use graph::{CycleError, Graph, GraphBuilder, NodeId};
pub use jobs::Jobs;
pub use loops::{Chunks, Items, ParallelSlice, chunks, chunks_mut, for_each, map, reduce};
pub use per_worker::PerWorker;
pub use spawner::{Spawner, UnknownThread};
pub use tactus_platform::{ThreadPlan, Topology};
pub use tactus_profiler::Label;
pub use task::{
    Counter, Event, Handle, Hang, Member, Promise, TaskError, TaskStatus, Unfinished, WaitGroup,
    Watchdog, all, any, block_on, checkpoint, is_cancelled, outside_promise, pause, promise,
    report_progress,
};
pub use tier::Tier;

/// Locks a mutex whose contents stay valid even if a holder panics.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
