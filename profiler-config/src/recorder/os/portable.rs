//! Systems that do not say cheaply why a thread was off its core. Their traces have no stalls.

use std::fs::File;

pub(super) fn thread_cpu_time() -> Option<u64> {
    None
}

pub(super) fn process_cpu_time() -> Option<u64> {
    None
}

pub(crate) fn process_cpu_time_of(_pid: u32) -> Option<u64> {
    None
}

pub(super) fn current_core() -> Option<u64> {
    None
}

/// Engine threads make their rings before they lower their priority.
pub(super) fn has_idle_priority() -> bool {
    false
}

pub(super) fn watch_for_stops() {}

pub(super) fn last_continued() -> u64 {
    0
}

pub(super) struct RunQueue;

impl RunQueue {
    pub(super) fn new() -> Self {
        Self
    }

    pub(super) fn preempted(&mut self, _lost: u64) -> u64 {
        0
    }
}

pub(super) fn overwrite_in_place(_: &File) {}
