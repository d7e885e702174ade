//! Reports work that takes too long, with all that is unfinished and what each part waits for.

use std::cell::OnceCell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fmt, io};

use tactus_platform::{Parker, Role, Running, ThreadSpec};
use tactus_profiler::Label;

use super::{Promise, Runner, Task};
use crate::{Tier, current_thread_name, lock};

/// A printed report lists this many tasks, the oldest first.
const MOST_PRINTED: usize = 200;

/// How many watchdogs there are. Relaxed: a task made as one starts may be missed.
static WATCHDOGS: AtomicUsize = AtomicUsize::new(0);
/// A list for each thread that has made a task, so that threads do not contend.
static LISTS: Mutex<Vec<List>> = Mutex::new(Vec::new());

type List = Arc<Mutex<Vec<Entry>>>;

#[derive(Clone)]
struct Entry {
    task: Task,
    made: Instant,
    thread: Arc<str>,
}

#[inline]
pub(super) fn register(task: &Task) {
    #[cold]
    fn add(task: &Task) {
        thread_local!(static OWN: OnceCell<(List, Arc<str>)> = const { OnceCell::new() });
        let _ = OWN.try_with(|own| {
            let new =
                || (lock(&LISTS).push_mut(Arc::default()).clone(), current_thread_name().into());
            let (list, thread) = own.get_or_init(new);
            let entry = Entry { task: task.clone(), made: Instant::now(), thread: thread.clone() };
            let mut list = lock(list);
            list.push(entry);
            let finished = (list.len() == list.capacity()).then(|| take_finished(&mut list));
            // Dropping a task may run its result's destructor, so not under the lock.
            drop(list);
            drop(finished);
        });
    }
    if WATCHDOGS.load(Relaxed) > 0 {
        add(task);
    }
}

/// With no watchdog left, that is all of them.
fn take_finished(list: &mut Vec<Entry>) -> Vec<Entry> {
    let unwatched = WATCHDOGS.load(Relaxed) == 0;
    let finished =
        list.extract_if(.., |entry| unwatched || entry.task.state.get().is_done()).collect();
    list.reserve(list.len());
    finished
}

/// The unfinished tasks, the oldest first.
fn sweep() -> Vec<Entry> {
    let (mut finished, mut unfinished) = (Vec::new(), Vec::new());
    lock(&LISTS).retain(|shared| {
        let mut list = lock(shared);
        finished.push(take_finished(&mut list));
        unfinished.extend_from_slice(&list);
        !list.is_empty() || Arc::strong_count(shared) > 1
    });
    unfinished.sort_by_key(|entry| entry.made);
    unfinished
}

/// Shows a frame or a blocking wait to the watchdogs, if there are any, until it is dropped.
#[inline]
pub(crate) fn watch_span(label: Label, waits_for: Option<&Task>) -> Option<Promise<()>> {
    (WATCHDOGS.load(Relaxed) > 0).then(|| {
        let span = Promise::new(label, true).0;
        waits_for.inspect(|task| span.task.await_task(task));
        span
    })
}

/// Watches every job, task, promise, fence, frame and blocking wait made while it lives.
///
/// It has a thread of its own, which wakes only at the deadline of the oldest of them. With no
/// watchdog, nothing is recorded.
pub struct Watchdog {
    stop: Arc<(AtomicBool, Parker)>,
    thread: Option<Running>,
}

impl Watchdog {
    /// Prints a [`Hang`] on standard error when anything has been unfinished for `limit`.
    pub fn start(limit: Duration) -> io::Result<Self> {
        Self::with_reporter(limit, |hang| eprintln!("{hang}"))
    }

    /// As [`start`](Self::start), and gives each hang to `report`. A task causes only one.
    pub fn with_reporter(
        limit: Duration,
        mut report: impl FnMut(Hang) + Send + 'static,
    ) -> io::Result<Self> {
        WATCHDOGS.fetch_add(1, Relaxed);
        let mut watchdog = Self { stop: Arc::default(), thread: None };
        let (stop, mut reported_until) = (watchdog.stop.clone(), Instant::now());
        let limit = limit.max(Duration::from_millis(1));
        let watch = move |_: &_| {
            // The unpark that follows the store orders it.
            while !stop.0.load(Relaxed) {
                let (now, unfinished) = (Instant::now(), sweep());
                let oldest =
                    unfinished.iter().map(|entry| entry.made).find(|&made| made >= reported_until);
                let deadline = oldest.unwrap_or(now).checked_add(limit);
                if deadline.is_some_and(|deadline| deadline <= now) {
                    report(Hang {
                        limit,
                        unfinished: unfinished.iter().map(Unfinished::of).collect(),
                    });
                    reported_until = now;
                } else {
                    drop(unfinished);
                    stop.1.park(deadline);
                }
            }
        };
        watchdog.thread =
            Some(tactus_platform::spawn(ThreadSpec::new("watchdog", Role::Io), watch)?);
        Ok(watchdog)
    }

    /// All that is unfinished now, the oldest first.
    pub fn unfinished(&self) -> Vec<Unfinished> {
        sweep().iter().map(Unfinished::of).collect()
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.stop.0.store(true, Relaxed);
        self.stop.1.unpark();
        // A reporter's panic has been printed already.
        let _ = self.thread.take().filter(|thread| !thread.is_current()).map(Running::join);
        WATCHDOGS.fetch_sub(1, Relaxed);
        sweep();
    }
}

/// A watchdog's report. It displays as one line for each unfinished task.
#[derive(Clone, Debug)]
pub struct Hang {
    /// The time that something has outlasted.
    pub limit: Duration,
    /// All that was unfinished, the oldest first.
    pub unfinished: Vec<Unfinished>,
}

/// One piece of unfinished work.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unfinished {
    /// Its name, and where it was spawned.
    pub label: Label,
    /// The thread that spawned it.
    pub thread: String,
    /// How long ago.
    pub age: Duration,
    /// Its tier now.
    pub tier: Tier,
    /// What it is doing.
    pub status: TaskStatus,
    /// The handles that it waits for. A waker from elsewhere cannot be named.
    pub waits_for: Vec<Label>,
}

/// What unfinished work is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskStatus {
    /// It is ready, and no thread has taken it.
    Queued,
    /// A thread is inside it.
    Running,
    /// It awaits something.
    Suspended,
    /// It is a promise, a fence, a frame or a wait, which some code has yet to end.
    Open,
}

impl Unfinished {
    fn of(Entry { task, made, thread }: &Entry) -> Self {
        let (state, mut awaited) = (task.state.get(), Vec::new());
        task.list_awaited(&mut awaited);
        Self {
            label: task.label,
            thread: thread.to_string(),
            age: made.elapsed(),
            tier: state.tier(),
            status: match task.runner {
                _ if state.is_running() => TaskStatus::Running,
                _ if state.is_queued() => TaskStatus::Queued,
                Runner::Promise => TaskStatus::Open,
                Runner::Pool(..) | Runner::Waker => TaskStatus::Suspended,
            },
            waits_for: awaited.iter().rev().map(|task| task.label).collect(),
        }
    }
}

impl fmt::Display for Unfinished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { label, thread, age, tier, status, waits_for } = self;
        write!(f, "{label}: {status:?}, {tier:?}, made {age:.1?} ago on {thread}")?;
        match waits_for.as_slice() {
            [] if *status == TaskStatus::Suspended => {
                write!(f, "; waits for a future that is not a handle")
            }
            [] => Ok(()),
            [only] => write!(f, "; waits for {only}"),
            [first, rest @ ..] => write!(f, "; waits for {first} and {} more", rest.len()),
        }
    }
}

impl fmt::Display for Hang {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "work has been unfinished for more than {:?}:", self.limit)?;
        self.unfinished.iter().take(MOST_PRINTED).try_for_each(|task| write!(f, "\n  {task}"))?;
        match self.unfinished.len().saturating_sub(MOST_PRINTED) {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}
