//! Mapped memory as atomic words.
#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use memmap2::{MmapOptions, MmapRaw};

use crate::trace::section::{Layout, Section};

const _: () = assert!(cfg!(target_endian = "little"), "words are mapped as a file has them");

/// No page is smaller.
const PAGE_WORDS: usize = 512;

pub(super) struct Words(MmapRaw);

impl Words {
    pub(super) fn of_file(file: &File, first: u64, count: usize) -> io::Result<Self> {
        MmapOptions::new().offset(first * 8).len(count * 8).map_raw(file).map(Self)
    }

    #[inline]
    pub(super) fn get(&self) -> &[AtomicU64] {
        // SAFETY: the mapping is writable, starts a whole number of words into a page, and lives as
        // long as `self`. All access is atomic, and no value is invalid, whoever else writes it.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), self.0.len() / 8) }
    }
}

/// The memory of one lane.
pub(crate) struct Block {
    words: Words,
    layout: Layout,
}

impl Block {
    /// Touches the ring's pages, so that no frame pays for that and memory stays flat.
    pub(super) fn new(words: Words, layout: Layout) -> Self {
        words.get()[layout.ring()..].iter().step_by(PAGE_WORDS).for_each(|it| it.store(0, Relaxed));
        Self { words, layout }
    }

    pub(super) fn in_memory(layout: Layout) -> io::Result<Self> {
        let map = MmapOptions::new().len(layout.words() * 8).map_anon()?;
        Ok(Self::new(Words(map.into()), layout))
    }

    #[inline]
    pub(super) fn section(&self) -> Section<'_> {
        Section { words: self.words.get(), layout: self.layout }
    }
}
