//! Records the tasks that are made while any watchdog lives.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Instant;

use once_cell::race::OnceBox;
use tactus_profiler::Label;

use crate::current_thread_name;
use crate::protocol::list::List;
use crate::task::{Promise, Task};

/// How many watchdogs there are. Relaxed: a task made as one starts may be missed.
pub(super) static WATCHDOGS: AtomicUsize = AtomicUsize::new(0);

pub(super) struct Entry {
    pub(super) task: Task,
    pub(super) made: Instant,
    pub(super) thread: Arc<str>,
}

/// The tasks of one thread, so that threads do not contend.
#[derive(Default)]
struct Entries {
    list: List<Arc<Entry>>,
    /// Nothing more will be added.
    has_ended: AtomicBool,
}

/// A thread's hold on its entries, with its name.
struct Own(Arc<Entries>, Arc<str>);

impl Drop for Own {
    fn drop(&mut self) {
        // Pairs with the load in `sweep`, which then sees every entry.
        self.0.has_ended.store(true, Release);
    }
}

fn threads() -> &'static List<Arc<Entries>> {
    static THREADS: OnceBox<List<Arc<Entries>>> = OnceBox::new();
    THREADS.get_or_init(Box::default)
}

#[inline]
pub(in crate::task) fn register(task: &Task) {
    #[cold]
    fn add(task: &Task) {
        thread_local!(static OWN: OnceCell<Own> = const { OnceCell::new() });
        let _ = OWN.try_with(|own| {
            let Own(entries, thread) = own.get_or_init(|| {
                let own = Own(Arc::default(), current_thread_name().into());
                threads().push(own.0.clone());
                own
            });
            let entry = Entry { task: task.clone(), made: Instant::now(), thread: thread.clone() };
            entries.list.push_pruning(Arc::new(entry), is_watched);
        });
    }
    if WATCHDOGS.load(Relaxed) > 0 {
        add(task);
    }
}

fn is_watched(entry: &Arc<Entry>) -> bool {
    WATCHDOGS.load(Relaxed) > 0 && !entry.task.is_done()
}

/// The unfinished tasks, the oldest first.
pub(super) fn sweep() -> Vec<Arc<Entry>> {
    let mut unfinished = Vec::new();
    threads().read(|threads| {
        for entries in threads {
            entries.list.retain(is_watched);
            entries.list.read(|list| unfinished.extend(list.cloned()));
        }
    });
    threads()
        .retain(|it| !it.has_ended.load(Acquire) || it.list.read(|list| list.next().is_some()));
    unfinished.sort_by_key(|entry| entry.made);
    unfinished
}

/// Shows a frame or a blocking wait to the watchdogs, if there are any, until it is dropped.
#[inline]
pub(crate) fn watch_span(label: Label, waits_for: Option<&Task>) -> Option<Promise<()>> {
    (WATCHDOGS.load(Relaxed) > 0).then(|| {
        let span = Promise::new(label, true).0;
        if let Some(task) = waits_for {
            span.task.await_task(task);
        }
        span
    })
}
