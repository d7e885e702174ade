//! The indices of the records that can be used again, as a lock-free stack.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

/// Ends the chain.
const NONE: u32 = u32::MAX;

/// The first index is in the low half. The high half counts changes, so that a thread which was
/// paused in [`pop`](Self::pop) fails its exchange even if the same index is first again.
pub(super) struct FreeList(AtomicU64);

impl FreeList {
    pub(super) const fn new() -> Self {
        Self(AtomicU64::new(NONE as u64))
    }

    /// `link` belongs to `index`, and holds the index below it while it is in the list.
    pub(super) fn push(&self, index: u32, link: &AtomicU32) {
        // Pairs with `pop`, which then sees the link and all that the last owner did.
        self.0.update(Release, Relaxed, |head| {
            link.store(head as u32, Relaxed);
            with_first(head, index)
        });
    }

    pub(super) fn pop<'a>(&self, link_of: impl Fn(u32) -> &'a AtomicU32) -> Option<u32> {
        let without_first = |head| {
            let first = Some(head as u32).filter(|&first| first != NONE)?;
            Some(with_first(head, link_of(first).load(Relaxed)))
        };
        // Both pair with the exchange in `push`.
        self.0.try_update(Acquire, Acquire, without_first).ok().map(|head| head as u32)
    }
}

fn with_first(head: u64, first: u32) -> u64 {
    ((head >> 32) + 1) << 32 | u64::from(first)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_paused_pop_holds_up_nobody_and_hands_out_no_index_twice() {
        let (list, links) = (FreeList::new(), [const { AtomicU32::new(0) }; 3]);
        let pop = || list.pop(|index| &links[index as usize]);
        (0..3).for_each(|index| list.push(index, &links[index as usize]));

        // It has read that 1 follows 2 when another thread takes both, and gives 2 back.
        let (stale, has_paused) = (AtomicU32::new(1), Cell::new(false));
        let paused = list.pop(|index| {
            if has_paused.replace(true) {
                return &links[index as usize];
            }
            assert_eq!([pop(), pop()], [Some(2), Some(1)]);
            list.push(2, &links[2]);
            &stale
        });
        assert_eq!([paused, pop(), pop()], [Some(2), Some(0), None]);
    }
}
