//! Deals a loop's items to its participants, each item exactly once.
//!
//! Every participant has a home range in one word: it claims blocks from the front, and others
//! steal from the back. The word also holds the loop's generation, so a helper that is delayed
//! until the words are dealt again for another loop claims nothing.
//!
//! The words are relaxed. The owner releases the generation after [`Deal::start`], and a helper must
//! acquire it before it claims. That shows it the loop's description, and every home as dealt: one
//! that looked empty too early would be overwritten with stolen items.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use crossbeam_utils::CachePadded;

use super::sync::AtomicU64;

/// The most items that fit the word. A longer loop counts runs of items.
pub(crate) const MOST_ITEMS: usize = u16::MAX as usize;

pub(crate) struct Shares(Box<[CachePadded<AtomicU64>]>);

/// One loop's view of the [`Shares`].
#[derive(Clone, Copy)]
pub(crate) struct Deal<'a> {
    words: &'a [CachePadded<AtomicU64>],
    generation: u32,
}

impl Shares {
    pub(crate) fn new(most_participants: usize) -> Self {
        Self((0..most_participants).map(|_| Default::default()).collect())
    }

    #[inline]
    pub(crate) fn of(&self, generation: u32, homes: usize) -> Deal<'_> {
        Deal { words: &self.0[..homes], generation }
    }
}

impl Deal<'_> {
    /// Splits `0..items` evenly. Every item of the previous loop must have been claimed.
    #[inline]
    pub(crate) fn start(self, items: usize) {
        let (each, extra) = (items / self.words.len(), items % self.words.len());
        let edge = |home: usize| home * each + home.min(extra);
        for (home, word) in self.words.iter().enumerate() {
            word.store(self.pack(edge(home)..edge(home + 1)), Relaxed);
        }
    }

    /// A hint.
    pub(crate) fn has_items(self) -> bool {
        self.words.iter().any(|word| self.unpack(word.load(Relaxed)).is_some())
    }

    /// Claims the next block for the participant at `home`, which may be past the last home.
    ///
    /// `size` says how many items to take of those left in a range: at least one, at most all.
    #[inline]
    pub(crate) fn claim(self, home: usize, size: impl Fn(usize) -> usize) -> Option<Range<usize>> {
        let front = |left: Range<usize>| {
            let cut = left.start + size(left.len());
            (left.start..cut, cut..left.end)
        };
        let own = self.words.get(home);
        if let Some(block) = own.and_then(|word| self.cut(word, front)) {
            return Some(block);
        }
        let back = |left: Range<usize>| {
            let count = if own.is_some() { left.len().div_ceil(2) } else { size(left.len()) };
            (left.end - count..left.end, left.start..left.end - count)
        };
        let (before, after) = self.words.split_at(home.min(self.words.len()));
        let stolen = after.iter().chain(before).find_map(|word| self.cut(word, back))?;
        let Some(own) = own else { return Some(stolen) };
        let (block, rest) = front(stolen);
        if !rest.is_empty() {
            // Nobody else writes to an empty home, and `block` keeps this generation alive.
            own.store(self.pack(rest), Relaxed);
        }
        Some(block)
    }

    /// Splits a word's range into the part that is taken and the part that stays.
    #[inline]
    fn cut(
        self,
        word: &AtomicU64,
        split: impl Fn(Range<usize>) -> (Range<usize>, Range<usize>),
    ) -> Option<Range<usize>> {
        let mut seen = word.load(Relaxed);
        loop {
            let (taken, stays) = split(self.unpack(seen)?);
            match word.compare_exchange_weak(seen, self.pack(stays), Relaxed, Relaxed) {
                Ok(_) => return Some(taken),
                Err(now) => seen = now,
            }
        }
    }

    #[inline]
    fn pack(self, range: Range<usize>) -> u64 {
        u64::from(self.generation) << 32 | (range.start as u64) << 16 | range.end as u64
    }

    #[inline]
    fn unpack(self, word: u64) -> Option<Range<usize>> {
        let range = usize::from((word >> 16) as u16)..usize::from(word as u16);
        ((word >> 32) as u32 == self.generation && !range.is_empty()).then_some(range)
    }
}
