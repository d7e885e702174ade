//! Starts threads in their place, and reports what the OS granted them.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{io, thread};

use crate::{Priority, Role, ThreadSpec, os};

/// As much as a main thread has on Linux, so that code moved into a job keeps working.
const STACK_BYTES: usize = 8 << 20;

/// A thread's record. Clones share it.
#[derive(Clone, Debug)]
pub struct Thread(Arc<Record>);

#[derive(Debug)]
struct Record {
    spec: ThreadSpec,
    granted: OnceLock<Granted>,
    /// A statistic that orders nothing, so all access is relaxed.
    empty_wakes: AtomicU64,
}

#[derive(Debug)]
struct Granted {
    id: os::ThreadId,
    cpus: Vec<usize>,
    priority: Priority,
    refused: Vec<String>,
}

/// Where a thread runs and how it has fared.
#[derive(Clone, Debug)]
pub struct ThreadReport {
    /// The thread's name.
    pub name: String,
    /// What it is for.
    pub role: Role,
    /// The CPUs that the OS lets it use. Empty where the OS does not say.
    pub cpus: Vec<usize>,
    /// The priority that the OS granted.
    pub priority: Priority,
    /// What the OS refused, and why.
    pub refused: Option<String>,
    /// Voluntary and forced switches, while the thread lives and where the OS counts them.
    pub context_switches: Option<u64>,
    /// Times that it was woken and found nothing to do.
    pub empty_wakes: u64,
}

impl Thread {
    fn new(spec: ThreadSpec) -> Self {
        Self(Arc::new(Record { spec, granted: OnceLock::new(), empty_wakes: AtomicU64::new(0) }))
    }

    /// Applies the spec to the calling thread.
    fn place(&self) {
        let spec = &self.0.spec;
        tactus_profiler::name_thread(&spec.name);
        let mut refused = Vec::new();
        if let Some(Err(cause)) = spec.cpus.as_deref().map(os::set_affinity) {
            refused.push(format!("pinning: {cause}"));
        }
        let cpus = os::affinity().unwrap_or_default();
        let priority = os::set_priority(spec.priority).map_or_else(
            |cause| {
                refused.push(format!("{} priority: {cause}", spec.priority.name()));
                Priority::Normal
            },
            |()| spec.priority,
        );
        self.0.granted.get_or_init(|| Granted { id: os::thread_id(), cpus, priority, refused });
    }

    /// Counts a wake-up after which the thread found nothing to do.
    pub fn count_empty_wake(&self) {
        self.0.empty_wakes.fetch_add(1, Relaxed);
    }

    /// The CPU time that it has used, while it lives and where the OS counts it.
    pub fn cpu_time(&self) -> Option<Duration> {
        os::cpu_time(self.0.granted.get()?.id)
    }

    /// The thread's placement and counters now. Waits if it has not started yet.
    pub fn report(&self) -> ThreadReport {
        let granted = self.0.granted.wait();
        ThreadReport {
            name: self.0.spec.name.clone(),
            role: self.0.spec.role,
            cpus: granted.cpus.clone(),
            priority: granted.priority,
            refused: (!granted.refused.is_empty()).then(|| granted.refused.join("; ")),
            context_switches: os::context_switches(granted.id),
            empty_wakes: self.0.empty_wakes.load(Relaxed),
        }
    }
}

/// A started thread, which must be joined.
#[derive(Debug)]
pub struct Running<T = ()> {
    thread: Thread,
    handle: thread::JoinHandle<T>,
}

impl<T> Running<T> {
    /// The thread's record.
    pub fn thread(&self) -> &Thread {
        &self.thread
    }

    /// Whether this is the calling thread, which cannot join itself.
    pub fn is_current(&self) -> bool {
        self.handle.thread().id() == thread::current().id()
    }

    /// Waits for the thread to end.
    pub fn join(self) -> thread::Result<T> {
        self.handle.join()
    }
}

/// Starts a thread that places itself as `spec` says and then runs `body`.
pub fn spawn<T: Send + 'static>(
    spec: ThreadSpec,
    body: impl FnOnce(&Thread) -> T + Send + 'static,
) -> io::Result<Running<T>> {
    let builder = thread::Builder::new().name(spec.name.clone()).stack_size(STACK_BYTES);
    let thread = Thread::new(spec);
    let own = thread.clone();
    let handle = builder.spawn(move || {
        own.place();
        body(&own)
    })?;
    Ok(Running { thread, handle })
}

/// Runs `body` with the calling thread placed as `spec` says, then gives it its CPUs back.
pub fn run_as<T>(spec: ThreadSpec, body: impl FnOnce(&Thread) -> T) -> T {
    struct Restore(Option<Vec<usize>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            if let Some(cpus) = &self.0 {
                // This fails only if all of those CPUs have gone since.
                let _ = os::set_affinity(cpus);
            }
        }
    }
    let _restore = Restore(spec.cpus.as_ref().and_then(|_| os::affinity().ok()));
    let thread = Thread::new(spec);
    thread.place();
    body(&thread)
}
