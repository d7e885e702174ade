//! The handle through which any thread starts work.

use std::sync::Arc;
use std::time::Duration;

use tactus_platform::gate::Gate;
use tactus_profiler::Label;
use tactus_profiler::span::Urgency;

use crate::pool::{Context, Pool, PoolRef, ThreadNumber};
use crate::task::Runner;
use crate::{Handle, TaskError, Tier};

/// Starts work on a [`Jobs`](crate::Jobs) from any thread. Clones are cheap.
#[derive(Clone)]
pub struct Spawner {
    pool: PoolRef,
    /// The only thread that may run its jobs and tasks.
    thread: Option<ThreadNumber>,
}

/// [`Spawner::on_thread`] was given a name that no thread has.
#[derive(Clone, Debug, thiserror::Error)]
#[error("no thread is called `{name}`; the threads are {}", .known.join(", "))]
pub struct UnknownThread {
    /// The name that was asked for.
    pub name: String,
    /// The names that there are.
    pub known: Vec<String>,
}

impl From<Tier> for Urgency {
    fn from(tier: Tier) -> Self {
        match tier {
            Tier::Background => Self::Background,
            Tier::Normal => Self::Normal,
            Tier::Critical => Self::Critical,
        }
    }
}

impl Spawner {
    pub(crate) fn new(pool: PoolRef) -> Self {
        Self { pool, thread: None }
    }

    pub(crate) fn pool(&self) -> &Arc<Pool> {
        self.pool.shared()
    }

    #[inline]
    pub(crate) fn runner(&self) -> Runner {
        let pool = Context::with(|cx| match cx.filter(|cx| Arc::ptr_eq(cx.pool, self.pool())) {
            Some(cx) => cx.pool_ref.get_or_init(|| PoolRef::new(cx.pool.clone())).clone(),
            None => self.pool.clone(),
        });
        Runner::Pool(pool, self.thread)
    }

    /// Runs `job` in `tier`, under `name` in the profiler and in errors.
    #[track_caller]
    #[inline]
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
    #[inline]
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
        Handle::spawn(tier, Label::new(name), self.runner(), future)
    }

    /// As [`spawn`](Self::spawn), for a future whose output is not a `Result`.
    #[track_caller]
    pub fn run_async<T: Send + 'static>(
        &self,
        tier: Tier,
        name: &'static str,
        future: impl Future<Output = T> + Send + 'static,
    ) -> Handle<T> {
        self.spawn(tier, name, async { Ok(future.await) })
    }

    /// A spawner whose jobs and tasks all run on one thread, in order, whatever their tier.
    ///
    /// The names are `coordinator`, `worker-1` and so on, and `background-0` and so on. The
    /// coordinator is the first outside thread to call [`frame`](Self::frame) or
    /// [`coordinate`](crate::Jobs::coordinate). It runs its jobs as it opens each frame, and when
    /// it waits for them.
    ///
    /// A thread that waits for one of its own jobs runs that one out of turn. Jobs on other threads
    /// may await them, but not block on them: see [`Handle::wait`].
    pub fn on_thread(&self, name: &str) -> Result<Self, UnknownThread> {
        let known = &self.pool.thread_names;
        match known.iter().position(|known| known == name).and_then(ThreadNumber::new) {
            None => Err(UnknownThread { name: name.into(), known: known.clone() }),
            thread => Ok(Self { pool: self.pool.clone(), thread }),
        }
    }

    /// Calls `body` on this thread, with the workers helping in its joins, scopes, loops and graphs.
    ///
    /// Five outside threads can be inside at once; any more do their work alone.
    pub fn enter<R>(&self, body: impl FnOnce() -> R) -> R {
        Context::visit(self.pool(), |_| body())
    }

    /// The number of the frame that is open or closed last. The first is 1.
    pub fn frame_number(&self) -> u64 {
        self.pool.due.frame()
    }

    /// Says that frame number `frame` will need `handle`'s result.
    ///
    /// If the work is not done by then, it is raised to Normal for the last quarter of its time
    /// (two frames at the least), and to Critical as that frame opens. Background work then goes
    /// ahead of the rest of its kind, in the time that frames leave. No frame waits for it.
    pub fn set_due<T, E>(&self, handle: &Handle<T, E>, frame: u64) {
        self.pool.due.add(handle, frame);
    }

    /// The gate at which background work gives way, so that helper processes can share it.
    pub fn gate(&self) -> &Arc<Gate> {
        self.pool.gate.as_ref().expect("a scheduler that was started has a gate")
    }

    /// The coordinator and the workers.
    pub fn frame_threads(&self) -> usize {
        self.pool.frame.width()
    }

    /// About how many tasks wait for a thread in `tier`. Tasks from outside the scheduler count
    /// once a thread has looked for work. With no workers, Normal and Critical share a queue.
    pub fn queued(&self, tier: Tier) -> usize {
        let crew = self.pool.crew_for(tier);
        crew.seats.iter().map(|seat| seat.tasks[crew.lane(tier) as usize].len()).sum()
    }

    /// Time that frame threads have spent working, without their spinning and parking.
    pub fn busy_time(&self) -> Duration {
        self.pool.frame.busy_time()
    }
}
