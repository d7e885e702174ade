//! Parks idle workers without losing a wake-up.
//!
//! A worker sets its bit in `parked`, fences, and looks for work once more. A producer publishes,
//! fences, and reads `parked`. One of the two must see the other's write.
//!
//! A woken worker may take other work than it was woken for. So each is a *searcher* until it
//! takes something or parks again, and the last one wakes another if any work is left.

use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::time::Instant;

use crossbeam_utils::CachePadded;

use super::sync::{AtomicU64, AtomicUsize, Parker, fence};

pub(crate) struct Idle {
    /// One bit per worker. Access is relaxed: the fences order it.
    parked: Box<[CachePadded<AtomicU64>]>,
    parkers: Box<[CachePadded<Parker>]>,
    searchers: CachePadded<AtomicUsize>,
}

impl Idle {
    pub(crate) fn new(workers: usize) -> Self {
        Self {
            parked: (0..workers.div_ceil(64)).map(|_| Default::default()).collect(),
            parkers: (0..workers).map(|_| Default::default()).collect(),
            searchers: CachePadded::default(),
        }
    }

    /// Blocks `worker` until it is woken or `deadline`, unless `has_work`. Tells whether it was woken,
    /// and so must call [`end_search`](Self::end_search).
    pub(crate) fn park(
        &self,
        worker: usize,
        deadline: Option<Instant>,
        has_work: impl FnOnce() -> bool,
    ) -> bool {
        let (word, bit) = (&self.parked[worker / 64], 1 << (worker % 64));
        word.fetch_or(bit, Relaxed);
        // Pairs with the fence in `wake`.
        fence(SeqCst);
        // If a producer has cleared the bit, its unpark is coming and must be used up.
        let withdraws = || word.fetch_and(!bit, Relaxed) & bit != 0;
        if has_work() && withdraws() {
            return false;
        }
        let parker = &self.parkers[worker];
        parker.park(deadline) || (!withdraws() && parker.park(None))
    }

    /// Wakes up to `count` workers for work that the caller has just published.
    #[inline]
    pub(crate) fn wake(&self, count: usize) {
        // Pairs with the fence in `park`.
        fence(SeqCst);
        if count > 0 && self.any_parked() {
            self.wake_parked(count);
        }
    }

    /// For a woken worker, once it has claimed work or before it parks again.
    pub(crate) fn end_search(&self, work_is_left: impl FnOnce() -> bool) {
        // Pairs with each waker's fence, so the last searcher sees what the others were woken for.
        if self.searchers.fetch_sub(1, Acquire) == 1 && self.any_parked() && work_is_left() {
            self.wake_parked(1);
        }
    }

    /// As [`wake`](Self::wake), for work that only `worker` can do. With none, it only fences.
    pub(crate) fn wake_worker(&self, worker: Option<usize>) {
        // Pairs with the fence in `park`, and orders the caller's next load as `wake` does.
        fence(SeqCst);
        let Some(worker) = worker else { return };
        let bit = 1 << (worker % 64);
        if self.parked[worker / 64].fetch_and(!bit, Relaxed) & bit != 0 {
            self.unpark(worker);
        }
    }

    #[cold]
    fn wake_parked(&self, count: usize) {
        let woken = self.parked.iter().enumerate().flat_map(|(index, word)| {
            let without_lowest = |bits: u64| bits.checked_sub(1).map(|below| bits & below);
            std::iter::from_fn(move || {
                let bits = word.fetch_update(Relaxed, Relaxed, without_lowest).ok()?;
                Some(index * 64 + bits.trailing_zeros() as usize)
            })
        });
        woken.take(count).for_each(|worker| self.unpark(worker));
    }

    fn unpark(&self, worker: usize) {
        // Relaxed: the parker orders this before the worker's `end_search`.
        self.searchers.fetch_add(1, Relaxed);
        self.parkers[worker].unpark();
    }

    #[inline]
    fn any_parked(&self) -> bool {
        self.parked.iter().any(|word| word.load(Relaxed) != 0)
    }

    /// A hint.
    pub(crate) fn is_parked(&self, worker: usize) -> bool {
        self.parked[worker / 64].load(Relaxed) >> (worker % 64) & 1 == 1
    }

    /// A hint: whether nobody is awake to notice new work.
    #[inline]
    pub(crate) fn all_parked(&self) -> bool {
        let parked: u32 = self.parked.iter().map(|word| word.load(Relaxed).count_ones()).sum();
        parked as usize == self.parkers.len()
    }
}
