//! A stable radix sort in which every step over the items is parallel.
//!
//! The items are cut into lanes. For each byte in which the keys differ, every lane counts its
//! values of that byte, the counts become places, and every lane moves its items to their places.
//! Each place is written by one lane and read only after that loop has returned, which orders
//! the accesses; the atomics are there to let the lanes share one list.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use tactus_jobs::{chunks, for_each};

/// Bounds the work that is done once per lane on a single thread.
pub(super) const MOST_LANES: usize = 64;
/// Enough items to outweigh handing a lane over, and its 256 counts.
pub(super) const SHORTEST_LANE: usize = 1024;

/// How many of `count` items go in each lane.
pub(super) fn lane_length(count: usize) -> usize {
    count.div_ceil(MOST_LANES).max(SHORTEST_LANE)
}

/// One piece of one instance that a view sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Sighting {
    pub(super) key: u32,
    /// Which of the scene's lists has the instance, and where.
    pub(super) list: u32,
    pub(super) index: u32,
    pub(super) piece: u32,
}

/// A place for a [`Sighting`].
#[derive(Default)]
pub(super) struct Slot([AtomicU32; 4]);

impl Slot {
    #[inline]
    pub(super) fn get(&self) -> Sighting {
        let word = |number: usize| self.0[number].load(Relaxed);
        Sighting { key: word(0), list: word(1), index: word(2), piece: word(3) }
    }

    #[inline]
    fn set(&self, sighting: Sighting) {
        self.0[0].store(sighting.key, Relaxed);
        self.0[1].store(sighting.list, Relaxed);
        self.0[2].store(sighting.index, Relaxed);
        self.0[3].store(sighting.piece, Relaxed);
    }
}

/// The memory of a sort. Its lists never shrink, so that no frame has to fill them again.
#[derive(Default)]
pub(super) struct Sorter {
    slots: Vec<Slot>,
    spare: Vec<Slot>,
    /// For each lane and value of a byte: a count, and then the next place.
    tallies: Vec<[u32; 256]>,
}

impl Sorter {
    /// Makes room to sort `count` items without allocating.
    pub(super) fn reserve(&mut self, count: usize) {
        for list in [&mut self.slots, &mut self.spare] {
            list.reserve(count.saturating_sub(list.len()));
        }
        self.tallies.resize(MOST_LANES, [0; 256]);
    }

    /// Sorts the items of at most [`MOST_LANES`] lists by key. Equal keys keep their order.
    pub(super) fn sort(&mut self, lists: &[&[Sighting]]) -> &[Slot] {
        let mut starts = [0; MOST_LANES + 1];
        for (number, list) in lists.iter().enumerate() {
            starts[number + 1] = starts[number] + list.len();
        }
        let count = starts[lists.len()];
        let Some(first) = lists.iter().find_map(|list| list.first()) else { return &[] };
        self.reserve(count);
        for list in [&mut self.slots, &mut self.spare] {
            list.resize_with(count.max(list.len()), Slot::default);
        }

        let differing_bits = AtomicU32::new(0);
        for_each((lists, &starts[..lists.len()]), |(list, &start)| {
            let mut differing = 0;
            for (slot, &sighting) in self.slots[start..].iter().zip(*list) {
                slot.set(sighting);
                differing |= sighting.key ^ first.key;
            }
            differing_bits.fetch_or(differing, Relaxed);
        });
        let differing_bits = differing_bits.into_inner();
        for shift in [0, 8, 16, 24] {
            if (differing_bits >> shift) as u8 != 0 {
                self.sort_by_byte(count, shift);
            }
        }
        &self.slots[..count]
    }

    fn sort_by_byte(&mut self, count: usize, shift: u32) {
        let Self { slots, spare, tallies } = self;
        let byte = |sighting: Sighting| usize::from((sighting.key >> shift) as u8);
        let lanes = || chunks(&slots[..count], lane_length(count));
        let tallies = &mut tallies[..count.div_ceil(lane_length(count))];
        for_each((lanes(), &mut *tallies), |(lane, tally)| {
            let mut counts = [0; 256];
            lane.iter().for_each(|slot| counts[byte(slot.get())] += 1);
            *tally = counts;
        });
        counts_to_places(tallies);
        for_each((lanes(), &*tallies), |(lane, tally)| {
            let mut places = *tally;
            for sighting in lane.iter().map(Slot::get) {
                let place = &mut places[byte(sighting)];
                spare[*place as usize].set(sighting);
                *place += 1;
            }
        });
        std::mem::swap(slots, spare);
    }
}

/// Replaces each count with the number of items that have a lower value, or the same value in an
/// earlier lane.
fn counts_to_places(tallies: &mut [[u32; 256]]) {
    let mut places = [0; 256];
    for tally in &*tallies {
        places.iter_mut().zip(tally).for_each(|(total, count)| *total += count);
    }
    let mut lower = 0;
    for place in &mut places {
        lower += std::mem::replace(place, lower);
    }
    for tally in tallies {
        for (place, count) in places.iter_mut().zip(tally) {
            *place += std::mem::replace(count, *place);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_stable_sort_at_any_size() {
        let (jobs, mut sorter) = (tactus_jobs::Jobs::with_workers(3).unwrap(), Sorter::default());
        for (count, mask) in [(100_000, !0), (0, !0), (1, !0), (5000, 0xff_0003), (3000, 0)] {
            let key = |index: u32| index.wrapping_mul(0x9e37_79b9) & mask;
            let sighting = |index| Sighting { key: key(index), list: 1, index, piece: 2 };
            let mut expected: Vec<_> = (0..count).map(sighting).collect();
            let lists: Vec<_> = expected.chunks(1777).collect();
            let sorted: Vec<_> = jobs.frame(|| sorter.sort(&lists).iter().map(Slot::get).collect());
            expected.sort_by_key(|sighting| sighting.key);
            assert!(sorted == expected, "{count}");
        }
    }
}
