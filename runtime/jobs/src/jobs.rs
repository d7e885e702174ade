//! The scheduler's owner: starts and stops its threads.

use std::io;
use std::ops::Deref;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use tactus_platform::gate::Gate;
use tactus_platform::{Role, Running, Thread, ThreadPlan, ThreadSpec, Topology};

use crate::pool::{Context, Crew, Pool, PoolRef, worker};
use crate::{Spawner, lock, task};

/// Seats for outside threads that call in while the coordinator's seat is taken.
const GUESTS: usize = 4;
/// Far above any machine, and within the 16 bits in which threads are numbered.
const MOST_THREADS: usize = 16_384;

/// A fixed set of workers and background threads. It dereferences to its [`Spawner`].
///
/// Dropping it cancels queued tasks, lets running ones reach their next `.await`, and joins the
/// threads. A task that is suspended then is cancelled when it is next woken.
pub struct Jobs {
    spawner: Spawner,
    coordinator: ThreadSpec,
    threads: Vec<Running>,
    service: Option<Running>,
}

impl Jobs {
    /// Starts one worker for each core but the caller's, and the background threads.
    pub fn new() -> io::Result<Self> {
        Self::start(&ThreadPlan::new(&Topology::detect(), None))
    }

    /// As [`new`](Self::new), with exactly `workers` workers. With none, the caller does all
    /// borrowed work, and the background threads run the tasks of every tier.
    pub fn with_workers(workers: usize) -> io::Result<Self> {
        Self::start(&ThreadPlan::new(&Topology::detect(), Some(workers.min(MOST_THREADS))))
    }

    /// Starts the workers and background threads of `plan`, which must have one of the latter.
    pub fn start(plan: &ThreadPlan) -> io::Result<Self> {
        let (workers, background) = (plan.workers.len(), plan.background.len());
        if background == 0 || workers + background > MOST_THREADS {
            let why = format!(
                "a thread plan needs a background thread, and at most {MOST_THREADS} threads"
            );
            return Err(io::Error::new(io::ErrorKind::InvalidInput, why));
        }
        let crew = Crew::background(background, plan.urgent.len());
        let mut pool = Pool::new(Crew::planned(plan, GUESTS), crew);
        pool.gate = Some(Arc::new(Gate::new(plan)?));
        let named = std::iter::once(&plan.coordinator).chain(&plan.workers).chain(&plan.background);
        pool.thread_names = named.map(|spec| spec.name.clone()).collect();
        pool.cores = plan.cores;
        let spawner = Spawner::new(PoolRef::new(Arc::new(pool)));
        let coordinator = plan.coordinator.clone();
        let mut jobs = Self { spawner, coordinator, threads: Vec::new(), service: None };

        let (pool, spec) = (jobs.pool().clone(), ThreadSpec::new("service", Role::Io));
        jobs.service = Some(tactus_platform::spawn(spec, move |_| pool.service.run())?);
        for (number, spec) in plan.workers.iter().enumerate() {
            jobs.seat(spec, |pool| &pool.frame, 1 + number, worker::run)?;
        }
        for (number, spec) in plan.background.iter().chain(&plan.urgent).enumerate() {
            jobs.seat(spec, |pool| &pool.background, number, worker::run)?;
        }
        if let Some(spec) = &plan.relief {
            let others: Vec<_> = jobs.threads().skip(workers).cloned().collect();
            jobs.seat(
                spec,
                |pool| &pool.background,
                others.len(),
                move |cx, _| cx.pool.relief.run(cx, &others),
            )?;
        }
        Ok(jobs)
    }

    fn seat(
        &mut self,
        spec: &ThreadSpec,
        crew: fn(&Pool) -> &Crew,
        index: usize,
        life: impl FnOnce(&Context, &Thread) + Send + 'static,
    ) -> io::Result<()> {
        let pool = self.pool().clone();
        let (gate, is_background) = (self.gate().clone(), ptr::eq(crew(&pool), &pool.background));
        let seat = is_background.then(|| gate.reserve_seat(std::process::id())).flatten();
        let body = move |thread: &Thread| {
            let work = || Context::work(&pool, crew(&pool), index, |cx| life(cx, thread));
            gate.sit(seat, lock::any_held, work);
        };
        self.threads.push(tactus_platform::spawn(spec.clone(), body)?);
        Ok(())
    }

    /// As [`enter`](Spawner::enter), with the calling thread placed as the plan's coordinator.
    ///
    /// Wrap a program's main loop in this. If the plan pins it, threads that `std` starts inside `body`
    /// inherit that core.
    pub fn coordinate<R>(&self, body: impl FnOnce() -> R) -> R {
        self.pool().coordinator.get_or_init(|| std::thread::current().id());
        tactus_platform::run_as(self.coordinator.clone(), |_| self.enter(body))
    }

    /// What the scheduler now takes a wake to cost. Spins, and the work worth a wake, follow it.
    pub fn wake_cost(&self) -> Duration {
        self.pool().frame.wake.get()
    }

    /// A handle on this scheduler that other threads can keep.
    pub fn spawner(&self) -> Spawner {
        self.spawner.clone()
    }

    /// CPU time that the background threads have used, where the OS counts it.
    pub fn background_time(&self) -> Duration {
        self.threads().skip(self.pool().frame.threads).filter_map(Thread::cpu_time).sum()
    }

    /// The workers, the background threads, the urgent ones and the relief.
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
        self.threads().for_each(Thread::hurry);
        let pool = self.spawner.pool();
        pool.stop();
        // Before the joins too: a running job may be blocked on a queued one.
        task::cancel_queued(pool);
        let threads = self.threads.drain(..).chain(self.service.take());
        for thread in threads.filter(|thread| !thread.is_current()) {
            // Jobs' panics are caught, so a thread has none to report.
            let _ = thread.join();
        }
        task::cancel_queued(pool);
    }
}
