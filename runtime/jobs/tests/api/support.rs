//! Gates and pools that the tests share.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Condvar, Mutex, mpsc};
use std::time::Duration;

use tactus_jobs::{Handle, Jobs, Promise, TaskError, Tier};
use tactus_platform::{Priority, ThreadPlan, Topology};

pub const TIERS: [Tier; 3] = [Tier::Background, Tier::Normal, Tier::Critical];

/// Turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// A scheduler whose background threads have normal priority, so that they keep pace with tests
/// that fill the machine.
pub fn pool(workers: usize, background: usize) -> Jobs {
    Jobs::start(&plan(workers, background)).unwrap()
}

/// As [`pool`], where raised work has no thread of its own.
pub fn pool_without_urgent(workers: usize, background: usize) -> Jobs {
    Jobs::start(&ThreadPlan { urgent: Vec::new(), ..plan(workers, background) }).unwrap()
}

pub fn plan(workers: usize, background: usize) -> ThreadPlan {
    let mut plan = ThreadPlan::new(&Topology::detect(), Some(workers));
    let template = plan.background[0].clone();
    plan.background = vec![template; background];
    for (number, thread) in plan.background.iter_mut().enumerate() {
        (thread.name, thread.cpus) = (format!("background-{number}"), None);
        thread.priority = Priority::Normal;
    }
    plan.urgent.truncate(background);
    plan.urgent.iter_mut().for_each(|thread| thread.priority = Priority::Normal);
    ThreadPlan { relief: None, ..plan }
}

/// Runs `test` with no pool, and inside pools of zero, one, two and more workers than cores.
pub fn at_every_width(test: impl Fn()) {
    test();
    for workers in [0, 1, 2, 9] {
        let jobs = pool(workers, 1);
        jobs.enter(&test);
        jobs.frame(&test);
    }
}

pub fn thread_name() -> String {
    std::thread::current().name().unwrap_or_default().to_owned()
}

/// Panics without the hook's message and backtrace.
pub fn fail(message: &'static str) -> ! {
    panic::resume_unwind(Box::new(message))
}

pub fn panic_message(body: impl FnOnce()) -> &'static str {
    *panic::catch_unwind(AssertUnwindSafe(body)).unwrap_err().downcast().unwrap()
}

/// A count that threads raise, and wait for.
#[derive(Clone, Default)]
pub struct Gate(Arc<(Mutex<usize>, Condvar)>);

impl Gate {
    pub fn open(&self) {
        *self.0.0.lock().unwrap() += 1;
        self.0.1.notify_all();
    }

    pub fn count(&self) -> usize {
        *self.0.0.lock().unwrap()
    }

    pub fn wait(&self) {
        self.wait_for(1);
    }

    pub fn wait_for(&self, opens: usize) {
        let count = self.0.0.lock().unwrap();
        let waited = self.0.1.wait_timeout_while(count, PATIENCE, |count| *count < opens);
        assert!(!waited.unwrap().1.timed_out(), "the gate never opened");
    }

    /// Returns once `threads` threads are here together.
    pub fn meet(&self, threads: usize) {
        self.open();
        self.wait_for(threads);
    }
}

/// Keeps one thread of `tier` inside a job until it is dropped.
pub struct Occupied(Option<(mpsc::Sender<()>, Handle<()>)>);

pub fn occupy(jobs: &Jobs, tier: Tier) -> Occupied {
    let (started, (release, released)) = (Gate::default(), mpsc::channel());
    let start = started.clone();
    // With no time limit: a test may do much meanwhile, and releases it even by failing.
    let job = jobs.run(tier, "occupy", move || _ = (start.open(), released.recv()));
    started.wait();
    Occupied(Some((release, job)))
}

impl Drop for Occupied {
    fn drop(&mut self) {
        let (release, job) = self.0.take().unwrap();
        drop(release);
        tactus_jobs::block_on(job).unwrap();
    }
}

/// What happened, in order.
#[derive(Clone)]
pub struct Log<T>(Arc<Mutex<Vec<T>>>);

impl<T: Clone> Log<T> {
    pub fn new() -> Self {
        Self(Arc::default())
    }

    pub fn push(&self, event: T) {
        self.0.lock().unwrap().push(event);
    }

    pub fn events(&self) -> Vec<T> {
        self.0.lock().unwrap().clone()
    }
}

/// Computes for about `steps` nanoseconds.
pub fn busy(steps: u64) {
    (0..steps).fold(1_u64, |x, _| std::hint::black_box(x.wrapping_mul(3)));
}

/// A promise of a number.
pub fn number(name: &'static str) -> (Promise<u32>, Handle<u32>) {
    tactus_jobs::promise(name)
}

/// Returns once the only thread of `tier` has polled all that was queued for it.
pub fn settle(jobs: &Jobs, tier: Tier) {
    tactus_jobs::block_on(jobs.run(tier, "settle", || ())).unwrap();
}

/// The kind of a failure, and the name of the work that it blames.
pub fn failure<T>(result: Result<T, TaskError>) -> (&'static str, &'static str) {
    match result.err().expect("the work should have failed") {
        TaskError::Panicked { label, .. } => ("panicked", label.name),
        TaskError::Cancelled(label) => ("cancelled", label.name),
        TaskError::Abandoned(label) => ("abandoned", label.name),
        TaskError::WouldHang(label) => ("would hang", label.name),
        other => panic!("unknown error: {other}"),
    }
}

/// Calls its closure when it is dropped.
pub struct OnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}
