//! A Chase-Lev deque: its owner pushes and pops at the bottom, and anyone steals from the top.
//!
//! The owner and a thief race only for the last entry. Each moves its own end, fences, and reads
//! the other end, so at least one sees the race, and an exchange on `top` settles it.
//!
//! A full deque doubles. Outgrown rings are kept, so a slow thief still reads valid memory.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

use crossbeam_utils::CachePadded;

use super::sync::{AtomicU64, AtomicUsize, FIRST_CAPACITY, OnceLock, fence};

/// Two words whose meaning is the caller's.
pub(crate) type Entry = [usize; 2];

/// A place at the owner's end. Entries pushed later are above it.
#[derive(Clone, Copy)]
pub(crate) struct Mark(u64);

type Ring = Box<[[AtomicUsize; 2]]>;

const DOUBLINGS: usize = 26;

#[derive(Default)]
pub(crate) struct Deque {
    top: CachePadded<AtomicU64>,
    owner: CachePadded<OwnerEnd>,
    rings: [OnceLock<Ring>; DOUBLINGS],
}

/// Written only by the owner.
#[derive(Default)]
struct OwnerEnd {
    bottom: AtomicU64,
    /// Which of `rings` is in use.
    ring: AtomicUsize,
    /// There is room below this index, so most pushes need not read `top`.
    room_until: AtomicU64,
}

impl Deque {
    /// A hint: either end may move at once.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.owner.bottom.load(Relaxed).saturating_sub(self.top.load(Relaxed)) as usize
    }

    /// A hint: how many entries have ever left by the top.
    #[inline]
    pub(crate) fn taken(&self) -> u64 {
        self.top.load(Relaxed)
    }

    /// For the owner only.
    #[inline]
    pub(crate) fn mark(&self) -> Mark {
        Mark(self.owner.bottom.load(Relaxed))
    }

    /// For the owner only.
    #[inline]
    pub(crate) fn push(&self, entry: Entry) {
        let bottom = self.owner.bottom.load(Relaxed);
        if bottom >= self.owner.room_until.load(Relaxed) {
            self.make_room(bottom);
        }
        write(self.slot(self.owner.ring.load(Relaxed), bottom), entry);
        // Pairs with the load of `bottom` in `steal_if`.
        self.owner.bottom.store(bottom + 1, Release);
    }

    /// Takes the newest entry, if it is above `mark`. For the owner only.
    #[inline]
    pub(crate) fn pop_above(&self, mark: Mark) -> Option<Entry> {
        let bottom = self.owner.bottom.load(Relaxed);
        if bottom <= mark.0.max(self.top.load(Relaxed)) {
            return None;
        }
        let newest = bottom - 1;
        // Release: a thief that reads this `bottom`, and no push's, must see the entries under it.
        self.owner.bottom.store(newest, Release);
        // Pairs with the fence in `steal_if`.
        fence(SeqCst);
        let top = self.top.load(Relaxed);
        let entry = read(self.slot(self.owner.ring.load(Relaxed), newest));
        if top < newest {
            return Some(entry);
        }
        let won = top == newest && self.top.compare_exchange(top, bottom, SeqCst, Relaxed).is_ok();
        // Relaxed: the fence above has released every entry.
        self.owner.bottom.store(bottom, Relaxed);
        won.then_some(entry)
    }

    /// Takes the oldest entry if `wanted` accepts it.
    ///
    /// `wanted` may be shown an entry that is already taken, or the halves of two. Its answer
    /// counts only if the entry was whole and still there. Even so it may follow the second word:
    /// it sees all that was written before that word was pushed.
    #[inline]
    pub(crate) fn steal_if(&self, wanted: impl Fn(Entry) -> bool) -> Option<Entry> {
        while self.len() > 0 {
            let (top, entry) = self.oldest().filter(|&(_, entry)| wanted(entry))?;
            // Releases the read of the slot to `make_room`, before which it is not reused.
            if self.top.compare_exchange(top, top + 1, SeqCst, Relaxed).is_ok() {
                return Some(entry);
            }
        }
        None
    }

    /// Whether `steal_if` would find something now.
    pub(crate) fn offers(&self, wanted: impl Fn(Entry) -> bool) -> bool {
        self.len() > 0 && self.oldest().is_some_and(|(_, entry)| wanted(entry))
    }

    fn oldest(&self) -> Option<(u64, Entry)> {
        let top = self.top.load(Relaxed);
        // Pairs with the fence in `pop_above`.
        fence(SeqCst);
        // Pairs with the stores in `push` and `pop_above`.
        (top < self.owner.bottom.load(Acquire)).then(|| {
            // Pairs with the store in `make_room`.
            let [first, second] = self.slot(self.owner.ring.load(Acquire), top);
            // Pairs with `write`: if the ring has wrapped, the entry is newer than that `bottom`.
            (top, [first.load(Relaxed), second.load(Acquire)])
        })
    }

    #[cold]
    fn make_room(&self, bottom: u64) {
        // Pairs with the exchange in `steal_if`.
        let top = self.top.load(Acquire);
        let mut ring = self.owner.ring.load(Relaxed);
        if bottom - top >= self.ring(ring).len() as u64 * 7 / 8 {
            (top..bottom).for_each(|at| write(self.slot(ring + 1, at), read(self.slot(ring, at))));
            ring += 1;
            // Pairs with the load of `ring` in `oldest`.
            self.owner.ring.store(ring, Release);
        }
        self.owner.room_until.store(top + self.ring(ring).len() as u64, Relaxed);
    }

    #[inline]
    fn ring(&self, ring: usize) -> &Ring {
        self.rings[ring]
            .get_or_init(|| (0..FIRST_CAPACITY << ring).map(|_| Default::default()).collect())
    }

    #[inline]
    fn slot(&self, ring: usize, index: u64) -> &[AtomicUsize; 2] {
        let ring = self.ring(ring);
        &ring[index as usize & (ring.len() - 1)]
    }
}

/// For the owner only, who wrote the slot.
#[inline]
fn read(slot: &[AtomicUsize; 2]) -> Entry {
    [slot[0].load(Relaxed), slot[1].load(Relaxed)]
}

#[inline]
fn write(slot: &[AtomicUsize; 2], entry: Entry) {
    slot[0].store(entry[0], Relaxed);
    // Pairs with the last load in `oldest`. All else in a slot is ordered by `bottom` and `ring`.
    slot[1].store(entry[1], Release);
}
