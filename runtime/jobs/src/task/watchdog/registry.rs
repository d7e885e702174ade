//! Records the tasks that are made while any watchdog lives.

use std::cell::OnceCell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use tactus_profiler::Label;

use crate::task::{Promise, Task};
use crate::{current_thread_name, lock};

/// How many watchdogs there are. Relaxed: a task made as one starts may be missed.
pub(super) static WATCHDOGS: AtomicUsize = AtomicUsize::new(0);
/// A list for each thread that has made a task, so that threads do not contend.
static LISTS: Mutex<Vec<List>> = Mutex::new(Vec::new());

type List = Arc<Mutex<Vec<Entry>>>;

#[derive(Clone)]
pub(super) struct Entry {
    pub(super) task: Task,
    pub(super) made: Instant,
    pub(super) thread: Arc<str>,
}

#[inline]
pub(in crate::task) fn register(task: &Task) {
    #[cold]
    fn add(task: &Task) {
        thread_local!(static OWN: OnceCell<(List, Arc<str>)> = const { OnceCell::new() });
        let _ = OWN.try_with(|own| {
            let new =
                || (lock(&LISTS).push_mut(Arc::default()).clone(), current_thread_name().into());
            let (list, thread) = own.get_or_init(new);
            let mut list = lock(list);
            // Timed under the lock: a task that a report missed must be younger than that report.
            list.push(Entry { task: task.clone(), made: Instant::now(), thread: thread.clone() });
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
    let finished = list.extract_if(.., |entry| unwatched || entry.task.is_done()).collect();
    list.reserve(list.len());
    finished
}

/// The unfinished tasks, the oldest first.
pub(super) fn sweep() -> Vec<Entry> {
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
