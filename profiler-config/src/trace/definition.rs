//! The entries of a lane's table.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

// A definition's first word has one of these, and above it the number of words that follow.
/// Its line; the lengths of its name and file, 32 bits each; and their bytes.
const SITE: u64 = 1;
/// Its number of nodes, and a word for each edge.
const SHAPE: u64 = 2;

/// Something that many records share.
#[derive(Clone, Debug, PartialEq)]
pub enum Definition {
    /// A [`Label`](crate::Label).
    Site {
        /// The work's name.
        name: String,
        /// The source file that asked for it.
        file: String,
        /// The line there.
        line: u32,
    },
    /// The dependencies of a graph.
    Shape {
        /// How many nodes it has.
        nodes: u32,
        /// Each from a lower node to a higher one, which waits for it.
        edges: Vec<(u32, u32)>,
    },
}

/// Eight bytes to a word, padded with zeros.
pub(crate) fn pack(mut bytes: impl Iterator<Item = u8>) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let placed = (0..8).zip(&mut bytes).map(|(at, byte)| u64::from(byte) << (8 * at));
        placed.reduce(|word, byte| word | byte)
    })
}

/// The words of a [`Definition::Site`]. It allocates nothing, since the mixer has zones too.
pub(crate) fn site_words(name: &str, file: &str, line: u32) -> impl Iterator<Item = u64> {
    let length = 2 + (name.len() + file.len()).div_ceil(8) as u64;
    let lengths = name.len() as u64 | (file.len() as u64) << 32;
    [SITE | length << 8, line.into(), lengths]
        .into_iter()
        .chain(pack(name.bytes().chain(file.bytes())))
}

/// The words of a [`Definition::Shape`].
pub(crate) fn shape_words(
    nodes: u32,
    edges: impl Iterator<Item = (u32, u32)> + Clone,
) -> impl Iterator<Item = u64> {
    let length = 1 + edges.clone().count() as u64;
    let edges = edges.map(|(from, to)| u64::from(from) | u64::from(to) << 32);
    [SHAPE | length << 8, nodes.into()].into_iter().chain(edges)
}

pub(super) fn unpack(words: &[AtomicU64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.load(Relaxed).to_le_bytes()).collect()
}

impl Definition {
    pub(crate) fn to_words(&self) -> Vec<u64> {
        match self {
            Self::Site { name, file, line } => site_words(name, file, *line).collect(),
            Self::Shape { nodes, edges } => shape_words(*nodes, edges.iter().copied()).collect(),
        }
    }

    pub(super) fn from_words(tag: u64, body: &[AtomicU64]) -> Option<Self> {
        let halves =
            |word: &AtomicU64| (word.load(Relaxed) as u32, (word.load(Relaxed) >> 32) as u32);
        match (tag, body) {
            (SITE, [line, lengths, text @ ..]) => {
                let (text, (name, file)) = (unpack(text), halves(lengths));
                let (name, rest) = text.split_at_checked(name as usize)?;
                let string = |bytes| str::from_utf8(bytes).ok().map(String::from);
                let (name, file) = (string(name)?, string(rest.get(..file as usize)?)?);
                Some(Self::Site { name, file, line: halves(line).0 })
            }
            (SHAPE, [nodes, edges @ ..]) => {
                let (nodes, edges) = (halves(nodes).0, Vec::from_iter(edges.iter().map(halves)));
                let is_valid = edges.iter().all(|&(from, to)| from < to && to < nodes);
                is_valid.then_some(Self::Shape { nodes, edges })
            }
            _ => None,
        }
    }
}
