//! The scheduler's owner, and the handle through which anyone starts work on it.

use std::io;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tactus_platform::{Running, Thread, ThreadPlan, ThreadSpec, Topology};
use tactus_profiler::Label;

use crate::pool::{Context, Crew, OnExit, Pool, worker};
use crate::{Handle, TaskError, Tier, task};

/// A fixed set of workers and background threads. It dereferences to its [`Spawner`].
///
/// Dropping it cancels queued tasks, lets running ones reach their next `.await`, and joins the
/// threads.
pub struct Jobs {
    spawner: Spawner,
    coordinator: ThreadSpec,
    threads: Vec<Running>,
}

impl Jobs {
    /// Starts one worker for each core but the caller's, and the background threads.
    pub fn new() -> io::Result<Self> {
        Self::start(&ThreadPlan::new(&Topology::detect(), None))
    }

    /// As [`new`](Self::new), with exactly `workers` workers. With none, the caller does all
    /// borrowed work, and the background threads run the tasks of every tier.
    pub fn with_workers(workers: usize) -> io::Result<Self> {
        Self::start(&ThreadPlan::new(&Topology::detect(), Some(workers)))
    }

    /// Starts the workers and background threads of `plan`, which must have one of the latter.
    pub fn start(plan: &ThreadPlan) -> io::Result<Self> {
        if plan.background.is_empty() {
            return Err(io::Error::other("the thread plan has no background thread"));
        }
        let pool = Pool::new(plan.workers.len(), plan.background.len(), plan.shares_cores);
        let spawner = Spawner { pool: Arc::new(pool) };
        let mut jobs = Self { spawner, coordinator: plan.coordinator.clone(), threads: Vec::new() };
        jobs.start_crew(&plan.workers, |pool| &pool.frame)?;
        jobs.start_crew(&plan.background, |pool| &pool.background)?;
        Ok(jobs)
    }

    fn start_crew(&mut self, specs: &[ThreadSpec], crew: fn(&Pool) -> &Crew) -> io::Result<()> {
        for (number, spec) in specs.iter().enumerate() {
            let pool = self.pool.clone();
            self.threads.push(tactus_platform::spawn(spec.clone(), move |thread| {
                let crew = crew(&pool);
                Context::work(&pool, crew, crew.first_thread + number, |cx| {
                    worker::run(cx, thread)
                });
            })?);
        }
        Ok(())
    }

    /// As [`enter`](Spawner::enter), with the calling thread kept on the core that has no worker.
    ///
    /// Wrap a program's main loop in this. Threads started inside `body` inherit that core.
    pub fn coordinate<R>(&self, body: impl FnOnce() -> R) -> R {
        tactus_platform::run_as(self.coordinator.clone(), |_| self.enter(body))
    }

    /// A handle on this scheduler that other threads can keep.
    pub fn spawner(&self) -> Spawner {
        self.spawner.clone()
    }

    /// CPU time that the background threads have used, where the OS counts it.
    pub fn background_time(&self) -> Duration {
        self.threads().skip(self.pool.frame.threads).filter_map(Thread::cpu_time).sum()
    }

    /// The workers, then the background threads.
    pub fn threads(&self) -> impl Iterator<Item = &Thread> {
        self.threads.iter().map(Running::thread)
    }
}

impl Deref for Jobs {
    type Target = Spawner;

    fn deref(&self) -> &Spawner {
        &self.spawner
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        self.pool.stop();
        // Before the joins too: a running job may be blocked on a queued one.
        task::cancel_queued(&self.pool);
        for thread in self.threads.drain(..).filter(|thread| !thread.is_current()) {
            // Jobs' panics are caught, so a thread has none to report.
            let _ = thread.join();
        }
        task::cancel_queued(&self.pool);
    }
}

/// Starts work on a [`Jobs`] from any thread. Clones are cheap.
#[derive(Clone)]
pub struct Spawner {
    pool: Arc<Pool>,
}

impl Spawner {
    /// Runs `job` in `tier`, under `name` in the profiler and in errors.
    #[track_caller]
    pub fn run<T: Send + 'static>(
        &self,
        tier: Tier,
        name: &'static str,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Handle<T> {
        self.spawn(tier, name, async { Ok(job()) })
    }

    /// Runs `future` in `tier`. While it awaits, its thread is free for other work.
    #[track_caller]
    pub fn spawn<T, E>(
        &self,
        tier: Tier,
        name: &'static str,
        future: impl Future<Output = Result<T, E>> + Send + 'static,
    ) -> Handle<T, E>
    where
        T: Send + 'static,
        E: From<TaskError> + Send + 'static,
    {
        Handle::spawn(&self.pool, tier, Label::new(name), future)
    }

    /// Calls `body` on this thread, with the workers helping in its joins, scopes, loops and graphs.
    ///
    /// Five outside threads can be inside at once; any more do their work alone.
    pub fn enter<R>(&self, body: impl FnOnce() -> R) -> R {
        Context::visit(&self.pool, |_| body())
    }

    /// As [`enter`](Self::enter), as one frame.
    ///
    /// The work of `body` is Critical. Until it returns, background work waits at its checkpoints,
    /// and idle workers stay awake. They are woken ahead of need if the last frame used them.
    pub fn frame<R>(&self, body: impl FnOnce() -> R) -> R {
        Context::visit(&self.pool, |cx| {
            if cx.tier() == Tier::Critical {
                return body();
            }
            let pool = cx.pool;
            pool.gate.open_frame();
            if pool.frame.in_demand.load(Relaxed) {
                pool.frame.in_demand.store(false, Relaxed);
                pool.frame.idle.wake(1);
            }
            let timed_already = cx.busy_since.get().is_some();
            if !timed_already {
                cx.busy_since.set(Some(Instant::now()));
            }
            let close = |()| {
                if !timed_already {
                    cx.count_busy(Instant::now(), None);
                }
                pool.gate.close_frame();
            };
            let _close = OnExit(close, ());
            cx.in_tier(Tier::Critical, body)
        })
    }

    /// The coordinator and the workers.
    pub fn frame_threads(&self) -> usize {
        self.pool.frame.width()
    }

    /// Time that frame threads have spent working, without their spinning and parking.
    pub fn busy_time(&self) -> Duration {
        let seats = self.pool.frame.seats.iter();
        Duration::from_nanos(seats.map(|seat| seat.busy_nanos.load(Relaxed)).sum())
    }
}
