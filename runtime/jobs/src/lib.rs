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
//! # Work that borrows
//!
//! These return when the work is done. They use the workers inside a job, [`Spawner::frame`] or
//! [`Spawner::enter`]; anywhere else the calling thread does all of the work.
//!
//! | for | use |
//! |---|---|
//! | two closures, or any number | [`join`], [`scope`] |
//! | loops over ranges, slices, [`chunks`] and tuples of them | [`for_each`], [`map`], [`reduce`], [`ParallelSlice`] |
//! | jobs with dependencies, built once and run often | [`GraphBuilder`], [`Graph`] |
//! | scratch space with no lock | [`PerWorker`] |
//!
//! # Work that outlives its caller
//!
//! Each of these answers with a [`Handle`], which can be polled, waited on, awaited, cancelled and
//! moved to another [`Tier`].
//!
//! | for | use |
//! |---|---|
//! | a closure, or a future | [`Spawner::run`], [`Spawner::spawn`], [`Spawner::run_async`] |
//! | work on one named thread | [`Spawner::on_thread`] |
//! | starting a thread or a process, or printing, from background work | [`Spawner::run_ordinary`] |
//! | work after other work | [`Handle::then`], [`all`], [`any`] |
//! | many jobs behind one fence | [`Counter`] |
//! | a result or a signal given by hand | [`promise`], [`outside_promise`], [`Event`], [`WaitGroup`] |
//!
//! Long work calls [`checkpoint`] or [`pause`], [`is_cancelled`] and [`report_progress`], and can be
//! given a frame with [`Spawner::set_due`]. [`block_on`] runs any future on the calling thread.
//!
//! [`lock`](mod@lock) has locks that report contention. A [`Watchdog`] explains hangs, and
//! [`current_job_name`], [`current_thread_name`] and [`current_width`] say where code is running.
//!
//! # Promises
//!
//! - A caller can finish its own work alone. It never waits for a worker that has claimed nothing.
//! - A thread that waits helps only with the work that it waits for, so it cannot adopt a long
//!   job, or one that wants a lock which it holds.
//! - Background work runs on threads of its own at the lowest OS priority, on the cores that frames
//!   leave idle. It takes a frame's core only when that frame is blocked on it.
//! - The scheduler has no lock that a frame could wait for.
//! - A panic stops at the job's boundary and reaches whoever waits, after all borrowers finish.
//! - No thread sleeps or yields. It spins briefly, then waits on a futex.
#![allow(unsafe_code)]

#[cfg(doctest)]
mod compile_fail;
mod current;
mod fork;
mod frame;
mod graph;
mod inbox;
mod jobs;
pub mod lock;
mod loops;
mod per_worker;
mod pool;
mod protocol;
mod service;
mod spawner;
mod task;
mod tier;

pub use current::{current_job_name, current_thread_name, current_width};
pub use fork::{Scope, join, scope};
pub use graph::{CycleError, Graph, GraphBuilder, NodeId};
pub use inbox::Inbox;
pub use jobs::Jobs;
pub use loops::{Chunks, Items, ParallelSlice, chunks, chunks_mut, for_each, map, reduce};
pub use per_worker::PerWorker;
pub use pool::SpareTime;
pub use spawner::{Spawner, UnknownThread};
pub use tactus_platform::{ThreadPlan, Topology};
pub use tactus_profiler::Label;
pub use task::{
    Counter, Demand, Event, Handle, Hang, Member, Promise, TaskError, TaskStatus, Unfinished,
    WaitGroup, Watchdog, all, any, block_on, checkpoint, is_cancelled, outside_promise, pause,
    promise, report_progress,
};
pub use tier::Tier;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/jobs.md")]
mod manual {}
