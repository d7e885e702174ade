//! Each item is claimed once, by someone who sees its loop's description, and in that loop only.

use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::Ordering::{Acquire, Release};

use crate::explore::{Payload, explore, join, spawn};
use crate::latch::Latch;
use crate::shares::{MOST_ITEMS, Shares};
use crate::sync::AtomicU32;

const HOMES: usize = 2;

struct Loop {
    shares: Shares,
    /// Stands for the one in `Posting`. The words rely on its orderings, so the sweep weakens them.
    generation: AtomicU32,
    /// The generation that the owner last described.
    description: Payload,
    latch: Latch,
}

impl Loop {
    fn new() -> Rc<Self> {
        let (generation, description, latch) = Default::default();
        Rc::new(Self { shares: Shares::new(HOMES), generation, description, latch })
    }

    fn start(&self, items: usize) {
        self.description.bump();
        self.latch.reset(items);
        let generation = self.description.get() as u32;
        self.shares.of(generation, HOMES).start(items);
        self.generation.store(generation, Release);
    }

    fn posted(&self) -> u32 {
        self.generation.load(Acquire)
    }

    fn claim(&self, generation: u32, home: usize, size: usize) -> Option<Range<usize>> {
        let block = self.shares.of(generation, HOMES).claim(home, |left| left.min(size))?;
        assert_eq!(self.description.get(), generation as usize);
        Some(block)
    }

    fn drain(&self, generation: u32, home: usize, size: usize) -> Vec<Range<usize>> {
        std::iter::from_fn(|| self.claim(generation, home, size)).collect()
    }
}

#[track_caller]
fn assert_covers(items: usize, blocks: impl IntoIterator<Item = Range<usize>>) {
    let mut blocks = Vec::from_iter(blocks);
    blocks.sort_by_key(|block| block.start);
    let end = blocks.iter().try_fold(0, |at, block| (block.start == at).then_some(block.end));
    assert_eq!(end, Some(items), "{blocks:?}");
}

#[test]
fn two_participants_steal_from_each_other() {
    explore(|| {
        let shared = Loop::new();
        let helper = spawn(&shared, |shared| shared.drain(shared.posted(), 1, 1));
        shared.start(5);
        assert_covers(5, [shared.drain(1, 0, 1), join(helper)].concat());
        assert!(!shared.shares.of(1, HOMES).has_items());
    });
}

#[test]
fn a_guest_claims_what_a_thief_has_carried_home() {
    explore(|| {
        let shared = Loop::new();
        let thief =
            spawn(&shared, |shared| [3, 1].map(|size| shared.claim(shared.posted(), 0, size)));
        let guest = spawn(&shared, |shared| shared.claim(shared.posted(), HOMES, 1));
        shared.start(6);
        let helped = join(thief).into_iter().chain([join(guest)]).flatten();
        assert_covers(6, helped.chain(shared.drain(1, 0, MOST_ITEMS)));
    });
}

#[test]
fn a_delayed_helper_claims_nothing_of_the_next_loop() {
    explore(|| {
        let shared = Loop::new();
        shared.start(2);
        let helper = spawn(&shared, |shared| {
            shared.claim(1, 1, 1).inspect(|block| shared.latch.finish(block.len()))
        });
        let own = shared.drain(1, 0, 1);
        shared.latch.finish(own.len());
        while !shared.latch.is_down_to(0) {
            shared.latch.park(|| false);
        }
        // The same ranges as before, so that only the generation tells the words apart.
        shared.start(2);
        assert_covers(2, own.into_iter().chain(join(helper)));
        assert_covers(2, shared.drain(2, 0, 1));
    });
}
