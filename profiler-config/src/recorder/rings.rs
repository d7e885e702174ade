//! A recorder's rings, and the file that holds them if there is one.
//!
//! Reading them and setting the budget take no lock. Growing the file does, and a thread at idle
//! priority never takes it: such a thread's ring goes in memory.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use arc_swap::{ArcSwap, ArcSwapOption};

use super::black_box::{BlackBox, MappedHeader};
use super::block::Block;
use super::{RecorderSettings, os};
use crate::trace::section::Layout;
use crate::trace::{Ended, Role, Trace};

/// The numbers guard no data, so they are relaxed.
pub(super) struct Rings {
    cores: u32,
    /// In nanoseconds, or zero.
    budget: AtomicU64,
    /// How many rings are in memory although there is a file.
    missing: AtomicU32,
    blocks: ArcSwap<Vec<Arc<Block>>>,
    header: ArcSwapOption<MappedHeader>,
    file: Mutex<Option<BlackBox>>,
}

impl Rings {
    pub(super) fn new(settings: &RecorderSettings) -> io::Result<Self> {
        let cores = settings.cores as u32;
        let file =
            settings.file.as_deref().map(|path| BlackBox::create(path, cores)).transpose()?;
        let header = ArcSwapOption::new(file.as_ref().map(BlackBox::header));
        let (budget, missing, blocks) = Default::default();
        Ok(Self { cores, budget, missing, blocks, header, file: Mutex::new(file) })
    }

    pub(super) fn budget(&self) -> u64 {
        self.budget.load(Relaxed)
    }

    pub(super) fn set_budget(&self, nanos: u64) {
        self.budget.store(nanos, Relaxed);
        if let Some(header) = &*self.header.load() {
            header.set_budget(nanos);
        }
    }

    /// A ring that the file cannot take goes in memory, and is saved at the end if it can be.
    pub(super) fn add(&self, layout: Layout, name: &str, role: Role) -> Option<Arc<Block>> {
        let prepare = |block: &Block| {
            block.section().format(0);
            block.section().name(name, role);
        };
        let header = self.header.load_full();
        let may_grow_file = header.is_some() && !os::has_idle_priority();
        let mapped = may_grow_file.then(|| self.file().as_mut()?.extend(layout, prepare).ok());
        let block = Arc::new(mapped.flatten().or_else(|| {
            if let Some(header) = &header {
                self.missing.fetch_add(1, Relaxed);
                header.count_missing_lane();
            }
            Block::in_memory(layout).ok().inspect(prepare)
        })?);
        self.blocks.rcu(|blocks| Vec::from_iter(blocks.iter().chain([&block]).cloned()));
        Some(block)
    }

    /// Back to the records that ended at `since`.
    pub(super) fn read(&self, since: u64) -> Trace {
        let blocks = self.blocks.load_full();
        Trace {
            ended: Ended::NotYet,
            cores: self.cores,
            budget: Some(Duration::from_nanos(self.budget())).filter(|budget| !budget.is_zero()),
            missing_lanes: 0,
            lanes: blocks.iter().filter_map(|block| block.section().read(since)).collect(),
        }
    }

    /// Cuts the file down to what was recorded.
    pub(super) fn finish(&self) -> io::Result<()> {
        let Some(header) = self.header.swap(None) else { return Ok(()) };
        header.set_finished();
        let Some(file) = self.file().take() else { return Ok(()) };
        let bytes = Trace { ended: Ended::Normally, ..self.read(0) }.to_bytes();
        // Windows cannot replace a file that is mapped.
        self.blocks.store(Arc::default());
        drop(header);
        // With no room for the short copy, a file that has every lane is as good.
        let is_whole = self.missing.load(Relaxed) == 0;
        file.replace(&bytes).or_else(|why| if is_whole { Ok(()) } else { Err(why) })
    }

    fn file(&self) -> MutexGuard<'_, Option<BlackBox>> {
        self.file.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
