//! A trace file: little-endian 64-bit words, of a header and then a section for each lane.
//!
//! | word | holds |
//! |---|---|
//! | 0 | `TACTRACE` |
//! | 1 | the format's version |
//! | 2 | the XXH3 of all later words, unless the rings are as they were mapped |
//! | 3 | the file's length in words |
//! | 4 | its [`State`] |
//! | 5, 6, 7 | cores; a frame's budget in nanoseconds, or 0; lanes that are missing |
//!
//! `section.rs`, `definition.rs` and `record.rs` give the rest. Each record has a checksum too.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use super::section::{Head, Layout, Section};
use super::{Definition, Ended, Lane, Trace};

/// The version of the files that this writes. Version 1 lacks the kinds of record from `Due` on.
pub const FORMAT_VERSION: u64 = 2;
const MAGIC: [u8; 8] = *b"TACTRACE";
/// In bytes.
const CHECKED_FROM: usize = 24;

/// Why a trace could not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TraceError {
    /// The OS refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is another kind of file.
    #[error("this is not a Tactus trace; `--trace FILE` makes one")]
    Foreign,
    /// It is from another version of the engine.
    #[error("the trace has format version {0}, and this program reads 1 to {FORMAT_VERSION}")]
    Version(u64),
    /// Its end is missing.
    #[error("the trace is cut short: it has {found} of its {expected} bytes")]
    Truncated {
        /// Its length.
        found: u64,
        /// The length that it should have, at the least.
        expected: u64,
    },
    /// Its contents were changed.
    #[error("the trace is damaged: {0}")]
    Damaged(&'static str),
}

/// The values differ in many bits, so that damage cannot turn one into another.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum State {
    Mapped = 0x0f0f_0f0f,
    MappedAndFinished = 0x3333_3333,
    Finished = 0x5555_5555,
    Snapshot = 0x6666_6666,
    Recovered = 0x3c3c_3c3c,
}

#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub(crate) words: u64,
    pub(crate) state: State,
    pub(crate) cores: u32,
    pub(crate) budget: Option<Duration>,
    pub(crate) missing_lanes: u32,
}

impl Header {
    pub(crate) const WORDS: usize = 8;
    // The places of the words that change while a file is mapped.
    pub(crate) const LENGTH: usize = 3;
    pub(crate) const STATE: usize = 4;
    pub(crate) const BUDGET: usize = 6;
    pub(crate) const MISSING_LANES: usize = 7;

    pub(crate) fn to_words(self) -> [u64; Self::WORDS] {
        let budget = self.budget.map_or(0, |budget| budget.as_nanos() as u64);
        let (magic, state) = (u64::from_le_bytes(MAGIC), self.state as u64);
        let [cores, missing] = [self.cores, self.missing_lanes].map(u64::from);
        [magic, FORMAT_VERSION, 0, self.words, state, cores, budget, missing]
    }

    /// With the checksum.
    fn read(bytes: &[u8]) -> Result<(Self, u64), TraceError> {
        use State::*;
        if !bytes.starts_with(&MAGIC) {
            return Err(TraceError::Foreign);
        }
        let short = TraceError::Truncated { found: bytes.len() as u64, expected: 64 };
        let words = bytes.as_chunks().0.first_chunk().ok_or(short)?.map(u64::from_le_bytes);
        let [_, version, checksum, words, state, cores, budget, missing] = words;
        if !(1..=FORMAT_VERSION).contains(&version) {
            return Err(TraceError::Version(version));
        }
        let states = [Mapped, MappedAndFinished, Finished, Snapshot, Recovered];
        let header = || {
            Some(Self {
                words: Some(words).filter(|&words| (8..1 << 56).contains(&words))?,
                state: states.into_iter().find(|&known| known as u64 == state)?,
                cores: cores.try_into().ok()?,
                budget: (budget > 0).then(|| Duration::from_nanos(budget)),
                missing_lanes: missing.try_into().ok()?,
            })
        };
        Ok((header().ok_or(TraceError::Damaged("its header makes no sense"))?, checksum))
    }

    fn trace(self, lanes: Vec<Lane>) -> Trace {
        let ended = match self.state {
            State::Mapped | State::Recovered => Ended::Abruptly,
            State::MappedAndFinished | State::Finished => Ended::Normally,
            State::Snapshot => Ended::NotYet,
        };
        let Self { cores, budget, missing_lanes, .. } = self;
        Trace { ended, cores, budget, missing_lanes, lanes }
    }
}

impl Trace {
    /// Reads a file. One of another kind is refused after its first bytes.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, TraceError> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        (&mut file).take(Header::WORDS as u64 * 8).read_to_end(&mut bytes)?;
        let rest = Header::read(&bytes)?.0.words * 8 - bytes.len() as u64;
        file.take(rest).read_to_end(&mut bytes)?;
        Self::from_bytes(&bytes)
    }

    /// Reads a file's contents.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, TraceError> {
        let (header, checksum) = Header::read(bytes)?;
        let (found, expected) = (bytes.len() as u64, header.words * 8);
        if found < expected {
            return Err(TraceError::Truncated { found, expected });
        }
        let bytes = &bytes[..expected as usize];
        let is_mapped = matches!(header.state, State::Mapped | State::MappedAndFinished);
        if checksum != if is_mapped { 0 } else { xxh3_64(&bytes[CHECKED_FROM..]) } {
            return Err(TraceError::Damaged("its checksum does not match"));
        }
        let words = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word).into());
        let words: Vec<AtomicU64> = words.skip(Header::WORDS).collect();
        let (mut rest, mut lanes) = (&words[..], Vec::new());
        while !rest.is_empty() {
            let layout = Layout::of(rest).ok_or(TraceError::Damaged("a ring's size is wrong"))?;
            let (words, later) = rest.split_at(layout.words());
            let lane = Section { words, layout }.read(0);
            lanes.push(lane.ok_or(TraceError::Damaged("a thread's records make no sense"))?);
            rest = later;
        }
        Ok(header.trace(lanes))
    }

    /// The contents of a file, with no room to spare.
    pub fn to_bytes(&self) -> Vec<u8> {
        let sections: Vec<_> = self.lanes.iter().flat_map(Lane::to_words).collect();
        let state = match self.ended {
            Ended::Normally => State::Finished,
            Ended::Abruptly => State::Recovered,
            Ended::NotYet => State::Snapshot,
        };
        let Self { cores, budget, missing_lanes, .. } = *self;
        let words = (Header::WORDS + sections.len()) as u64;
        let header = Header { words, state, cores, budget, missing_lanes }.to_words();
        let words = header.into_iter().chain(sections.iter().map(|word| word.load(Relaxed)));
        let mut bytes: Vec<u8> = words.flat_map(u64::to_le_bytes).collect();
        let checksum = xxh3_64(&bytes[CHECKED_FROM..]);
        bytes[CHECKED_FROM - 8..CHECKED_FROM].copy_from_slice(&checksum.to_le_bytes());
        bytes
    }
}

impl Lane {
    fn to_words(&self) -> Vec<AtomicU64> {
        let table: Vec<_> = self.definitions.iter().flat_map(Definition::to_words).collect();
        let layout = Layout { table_words: table.len(), ring_records: self.records.len() + 1 };
        let words: Vec<_> = (0..layout.words()).map(|_| AtomicU64::new(0)).collect();
        let section = Section { words: &words, layout };
        section.format(self.dropped);
        section.name(&self.name, self.role);
        section.define(table.into_iter(), 0);
        self.open.iter().for_each(|&record| section.open(record));
        let mut head = Head::default();
        self.records.iter().for_each(|&record| section.push(&mut head, record));
        words
    }
}
