//! Many-writer data: each worker fills a buffer of its own, and commit merges them in a fixed order.

use std::ops::Deref;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde::Serialize;
use tactus_jobs::PerWorker;

use crate::{Access, Param, Res, World};

/// Adds values of `T`, for [`Emitted`] to read in the next step. It conflicts with no system.
///
/// Values are merged in the order in which their systems were added, and then as each pushed them.
pub struct Emit<'w, T: Send> {
    buffers: Res<'w, Buffers<T>>,
    system: u32,
    turns: u32,
}

/// Lets the items of one parallel loop [`Emit`].
pub struct SharedEmit<'e, T: Send> {
    buffers: &'e Buffers<T>,
    system: u32,
    turn: u32,
}

/// Reads all the values of `T` that the last step emitted.
pub type Emitted<'w, T> = Res<'w, Merged<T>>;

/// The values that one step emitted, in order. It dereferences to a slice.
#[derive(Serialize)]
pub struct Merged<T>(Vec<T>);

/// Where a value stands in the merged order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    system: u32,
    turn: u32,
    key: u64,
    /// Tells apart the values of one key, which one thread pushed.
    pushed: usize,
}

pub(crate) struct Buffers<T: Send> {
    per_worker: PerWorker<Vec<(Rank, T)>>,
    /// Lets commit pass over a buffer that nobody used. The end of the graph orders it.
    dirty: AtomicBool,
    sorting: Vec<(Rank, T)>,
}

impl<T: Send> Emit<'_, T> {
    /// Adds a value.
    pub fn push(&mut self, value: T) {
        self.shared().push(0_u64, value);
    }

    /// A way to add values from one parallel loop. They go after those added so far.
    pub fn shared(&mut self) -> SharedEmit<'_, T> {
        self.turns += 1;
        SharedEmit { buffers: &self.buffers, system: self.system, turn: self.turns }
    }
}

impl<T: Send> SharedEmit<'_, T> {
    /// Adds a value in the order of `key`, which must be the loop item's own: its id or index.
    #[inline]
    pub fn push(&self, key: impl Into<u64>, value: T) {
        let Self { buffers, system, turn } = *self;
        buffers.per_worker.with(|buffer| {
            if buffer.is_empty() {
                buffers.dirty.store(true, Relaxed);
            }
            buffer.push((Rank { system, turn, key: key.into(), pushed: buffer.len() }, value));
        });
    }
}

impl<T: Send + Sync + 'static> Param for Emit<'_, T> {
    type Of<'w> = Emit<'w, T>;

    fn access() -> Access {
        Access {
            name: std::any::type_name::<Emit<T>>(),
            changes: true,
            ..Access::to::<Buffers<T>>(false)
        }
    }

    fn fetch(world: &World, slot: usize, system: u32) -> Emit<'_, T> {
        Emit { buffers: Res::at(world, slot), system, turns: 0 }
    }
}

impl<T: Send> Buffers<T> {
    pub(crate) fn new() -> (Self, Merged<T>) {
        let buffers =
            Self { per_worker: PerWorker::new(), dirty: false.into(), sorting: Vec::new() };
        (buffers, Merged(Vec::new()))
    }

    /// Replaces `merged` with what has been emitted, and shows each value to `audit` on the way.
    pub(crate) fn merge(&mut self, merged: &mut Merged<T>, mut audit: impl FnMut(u32, &T)) {
        merged.0.clear();
        if !std::mem::take(self.dirty.get_mut()) {
            return;
        }
        self.per_worker.iter_mut().for_each(|buffer| self.sorting.append(buffer));
        self.sorting.sort_unstable_by_key(|&(rank, _)| rank);
        // Next time any one worker may get all of the items, and should not have to grow for them.
        self.per_worker.iter_mut().for_each(|buffer| buffer.reserve(self.sorting.len()));
        merged.0.extend(
            self.sorting.drain(..).map(|(rank, value)| (audit(rank.system, &value), value).1),
        );
    }
}

impl<T> Deref for Merged<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}
