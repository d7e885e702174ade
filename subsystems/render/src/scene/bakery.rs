//! Keeps a scene's baked cells in step with its static proxies and with their slots.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tactus_jobs::for_each;

use super::proxies::Cell;
use crate::prepare::BakedCell;
use crate::slots::change_count;

/// A slot changes without the scene being touched, so baking needs only `&Scene`. The lock is
/// contended only if one scene is prepared twice at once.
#[derive(Default)]
pub(super) struct Bakery(Mutex<Baked>);

#[derive(Clone, Default)]
pub(crate) struct Baked {
    /// By the number of the cell; `None` if a proxy in it has changed.
    cells: Vec<Option<Arc<BakedCell>>>,
    /// The slots' change count when all were last brought up to date, if no proxy changed since.
    checked_at: Option<u64>,
    /// Equal only where the cells are the same, even between scenes.
    pub(crate) version: u64,
    /// How many proxies have blended parts.
    pub(crate) blended_count: usize,
}

impl Baked {
    pub(crate) fn count(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub(crate) fn cell(&self, number: usize) -> &Arc<BakedCell> {
        self.cells[number].as_ref().expect("`refresh` baked every cell")
    }
}

impl Bakery {
    pub(super) fn forget(&mut self, cell: usize) {
        let baked = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        baked.checked_at = None;
        baked.cells.get_mut(cell).map(Option::take);
    }

    /// Bakes those of `cells` in which a proxy or a model has changed.
    pub(super) fn refresh(&self, cells: &[Cell]) -> MutexGuard<'_, Baked> {
        static NEXT_VERSION: AtomicU64 = AtomicU64::new(1);

        let (mut baked, now) = (self.lock(), Some(change_count()));
        if baked.checked_at == now {
            return baked;
        }
        baked.cells.resize(cells.len(), None);
        // It is read after the loop has returned, which orders the stores.
        let any_changed = AtomicBool::new(false);
        for_each((cells, &mut baked.cells[..]), |(cell, baked)| {
            if !baked.as_ref().is_some_and(|baked| baked.is_current()) {
                *baked = Some(BakedCell::new(&cell.group.instances).into());
                any_changed.store(true, Relaxed);
            }
        });
        if any_changed.into_inner() {
            // Only uniqueness matters, which the addition gives under any ordering.
            baked.version = NEXT_VERSION.fetch_add(1, Relaxed);
            baked.blended_count = baked.cells.iter().flatten().map(|it| it.blended.len()).sum();
        }
        baked.checked_at = now;
        baked
    }

    fn lock(&self) -> MutexGuard<'_, Baked> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clone for Bakery {
    fn clone(&self) -> Self {
        Self(self.lock().clone().into())
    }
}

impl fmt::Debug for Bakery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bakery").finish_non_exhaustive()
    }
}
