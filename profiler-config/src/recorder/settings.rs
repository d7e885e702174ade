//! Where a recorder keeps its rings, and how large they are.

use std::num::NonZero;
use std::path::PathBuf;

use crate::trace::Role;
use crate::trace::section::Layout;

/// What a frame thread's ring holds in memory: 2 MiB, or several seconds of a busy game.
const FRAME_RECORDS: usize = 1 << 16;
/// A ring in a file is this many times as large.
const FILE_FACTOR: usize = 8;
/// Workers beyond this many have smaller rings, as each does less of a frame.
const FULL_SIZE_WORKERS: usize = 3;
/// Other threads' rings, and the smallest worker's, are this many times smaller.
const SMALL_FACTOR: usize = 8;
/// Room for about 700 labels in a small lane. The coordinator also has graphs to keep.
const TABLE_WORDS: usize = 8 << 10;

/// What [`Recording::start`](super::Recording::start) takes.
#[derive(Clone, Debug)]
pub struct RecorderSettings {
    /// Keeps the rings in this file, where they survive a crash. It is replaced at once.
    pub file: Option<PathBuf>,
    /// How many threads the machine can run at once.
    pub cores: usize,
    /// How many workers there will be.
    pub workers: usize,
    /// How many records of 32 bytes each ring holds, in place of a size that suits its thread.
    pub records_per_thread: Option<NonZero<u32>>,
}

impl Default for RecorderSettings {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self { file: None, cores, workers: cores - 1, records_per_thread: None }
    }
}

impl RecorderSettings {
    pub(super) fn layout(&self, role: Role) -> Layout {
        let (smaller, table_factor) = match role {
            Role::Coordinator => (1, 8),
            Role::Worker => (self.workers.div_ceil(FULL_SIZE_WORKERS).clamp(1, SMALL_FACTOR), 2),
            _ => (SMALL_FACTOR, 1),
        };
        let usual = FRAME_RECORDS * if self.file.is_some() { FILE_FACTOR } else { 1 } / smaller;
        Layout {
            table_words: TABLE_WORDS * table_factor,
            ring_records: self.records_per_thread.map_or(usual, |count| count.get() as usize + 1),
        }
    }
}
