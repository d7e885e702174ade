//! Keeps a scene's baked cells in step with its static proxies and with their slots.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crossbeam_utils::atomic::AtomicCell;
use tactus_jobs::for_each;

use super::proxies::Cell;
use crate::prepare::BakedCell;
use crate::slots::change_count;

/// A slot changes without the scene being touched, so baking needs only `&Scene`. A thread takes the
/// cells out while it uses them. If one scene is prepared twice at once, the second thread bakes
/// its own and does not wait.
#[derive(Default)]
pub(super) struct Bakery(AtomicCell<Option<Box<Baked>>>);

/// The cells of a scene, which go back to it when this is dropped.
pub(crate) struct BakedRef<'a> {
    /// `None` only while it is being dropped.
    baked: Option<Box<Baked>>,
    home: &'a Bakery,
}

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
        if let Some(mut baked) = self.0.take() {
            baked.checked_at = None;
            baked.cells.get_mut(cell).map(Option::take);
            self.0.store(Some(baked));
        }
    }

    /// Bakes those of `cells` in which a proxy or a model has changed.
    pub(super) fn refresh(&self, cells: &[Cell]) -> BakedRef<'_> {
        static NEXT_VERSION: AtomicU64 = AtomicU64::new(1);

        let (mut baked, now) = (self.0.take().unwrap_or_default(), Some(change_count()));
        if baked.checked_at == now {
            return BakedRef { baked: Some(baked), home: self };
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
        BakedRef { baked: Some(baked), home: self }
    }
}

impl Clone for Bakery {
    fn clone(&self) -> Self {
        let Some(baked) = self.0.take() else { return Self::default() };
        let copy = Self(AtomicCell::new(Some(baked.clone())));
        self.0.store(Some(baked));
        copy
    }
}

impl Deref for BakedRef<'_> {
    type Target = Baked;

    #[inline]
    fn deref(&self) -> &Baked {
        self.baked.as_ref().expect("it has not been dropped")
    }
}

impl Drop for BakedRef<'_> {
    fn drop(&mut self) {
        self.home.0.store(self.baked.take());
    }
}

impl fmt::Debug for Bakery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bakery").finish_non_exhaustive()
    }
}
