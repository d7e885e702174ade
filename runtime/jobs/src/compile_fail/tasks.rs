//! Jobs, tasks and locks.

/// A job that outlives its caller borrows nothing.
///
/// ```compile_fail,E0373
/// use tactus_jobs::*;
/// let jobs = Jobs::with_workers(0).unwrap();
/// let local = 1;
/// jobs.run(Tier::Normal, "add", || local + 1).wait().unwrap();
/// ```
/// ```
/// use tactus_jobs::*;
/// let jobs = Jobs::with_workers(0).unwrap();
/// let local = 1;
/// jobs.run(Tier::Normal, "add", move || local + 1).wait().unwrap();
/// ```
struct RunBorrow;

/// Nor does a task.
///
/// ```compile_fail,E0373
/// use tactus_jobs::*;
/// let jobs = Jobs::with_workers(0).unwrap();
/// let local = 1;
/// jobs.run_async(Tier::Normal, "add", async { local + 1 }).wait().unwrap();
/// ```
/// ```
/// use tactus_jobs::*;
/// let jobs = Jobs::with_workers(0).unwrap();
/// let local = 1;
/// jobs.run_async(Tier::Normal, "add", async move { local + 1 }).wait().unwrap();
/// ```
struct SpawnBorrow;

/// Such a job is `Send`.
///
/// ```compile_fail,E0277
/// use {std::rc::Rc, tactus_jobs::*};
/// let jobs = Jobs::with_workers(0).unwrap();
/// let shared = Rc::new(1);
/// jobs.run(Tier::Normal, "read", move || *shared).wait().unwrap();
/// ```
/// ```
/// use {std::sync::Arc, tactus_jobs::*};
/// let jobs = Jobs::with_workers(0).unwrap();
/// let shared = Arc::new(1);
/// jobs.run(Tier::Normal, "read", move || *shared).wait().unwrap();
/// ```
struct RunSend;

/// A lock's guard stays on its thread.
///
/// ```compile_fail,E0277
/// use tactus_jobs::*;
/// let lock = lock::Mutex::new("count", 1);
/// let held = lock.lock();
/// join(|| (), move || drop(held));
/// ```
/// ```
/// use tactus_jobs::*;
/// let lock = lock::Mutex::new("count", 1);
/// let held = *lock.lock();
/// join(|| (), move || drop(held));
/// ```
struct GuardSend;
