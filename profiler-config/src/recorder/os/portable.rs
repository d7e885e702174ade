//! Systems that do not say cheaply why a thread was off its core. Their traces have no stalls.

use std::fs::File;

pub(super) fn thread_cpu_time() -> Option<u64> {
    None
}

pub(super) fn process_cpu_time() -> Option<u64> {
    None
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
