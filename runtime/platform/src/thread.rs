//! Starts threads in their place, and reports what the OS granted them.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{io, thread};

use crate::placement::{self, Granted};
use crate::{Placement, Priority, Role, ThreadSpec, os};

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
    /// What the OS refused, why, and how to get the permission.
    pub refused: Option<String>,
    /// Voluntary and forced switches, while the thread lives and where the OS counts them.
    pub context_switches: Option<u64>,
    /// Times that it was woken and found nothing to do.
    pub empty_wakes: u64,
}

impl Thread {
    /// The record of a thread that has yet to [`place`](Self::place) itself.
    pub fn new(spec: ThreadSpec) -> Self {
        Self(Arc::new(Record { spec, granted: OnceLock::new(), empty_wakes: AtomicU64::new(0) }))
    }

    /// Makes this the calling thread's record, and applies its spec until the guard is dropped.
    pub fn place(&self) -> Placement {
        tactus_profiler::name_thread_as(&self.0.spec.name, self.0.spec.role.name());
        let (placement, granted) = Placement::apply(&self.0.spec);
        self.0.granted.get_or_init(|| granted);
        placement
    }

    /// Counts a wake-up after which the thread found nothing to do.
    pub fn count_empty_wake(&self) {
        self.0.empty_wakes.fetch_add(1, Relaxed);
    }

    /// Lifts a living thread out of Linux's idle class, if the OS allows. It is for one that must
    /// now end, which on a busy machine could otherwise wait seconds for a core.
    pub fn hurry(&self) {
        self.0.granted.get().inspect(|granted| os::leave_idle(granted.id));
    }

    /// The CPU time that it has used, while it lives and where the OS counts it.
    pub fn cpu_time(&self) -> Option<Duration> {
        os::cpu_time(self.0.granted.get()?.id)
    }

    /// Whether it neither runs nor waits for a core, while it lives and where the OS says.
    pub fn is_blocked(&self) -> Option<bool> {
        os::gate::is_blocked(self.0.granted.get()?.peer)
    }

    /// The thread's placement and counters now. Waits if it has not started yet.
    pub fn report(&self) -> ThreadReport {
        let granted = self.0.granted.wait();
        let (priority, refused) = granted.now();
        ThreadReport {
            name: self.0.spec.name.clone(),
            role: self.0.spec.role,
            cpus: granted.cpus.clone(),
            priority,
            refused,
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
    crate::futex::now_nanos();
    let builder = thread::Builder::new().name(spec.name.clone()).stack_size(spec.stack_size);
    let thread = Thread::new(spec);
    let (own, unpinned) = (thread.clone(), placement::unpinned_cpus());
    let recorder = tactus_profiler::Recorder::current();
    let handle = builder.spawn(move || {
        recorder.into_iter().for_each(tactus_profiler::Recorder::adopt_thread);
        placement::inherit(unpinned);
        own.place().keep();
        body(&own)
    })?;
    Ok(Running { thread, handle })
}

/// Runs `body` with the calling thread placed as `spec` says, then puts it back as it was.
pub fn run_as<T>(spec: ThreadSpec, body: impl FnOnce(&Thread) -> T) -> T {
    let thread = Thread::new(spec);
    let _placement = thread.place();
    body(&thread)
}

/// Places the calling thread for good. It is for a thread that a library started, such as a sound
/// device's callback: no thread inherits a raised priority.
pub fn adopt(spec: ThreadSpec) -> Thread {
    let thread = Thread::new(spec);
    thread.place().keep();
    thread
}
