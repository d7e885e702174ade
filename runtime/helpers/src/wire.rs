//! The messages between the game and a helper. Each is one packet, encoded with postcard.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tactus_platform::{Priority, Role, ThreadSpec};

use crate::os;
use crate::payload::Sealed;

/// Of this format. A helper states it first.
pub(crate) const VERSION: u32 = 2;

/// A serialised value of up to this size travels in the packet.
pub(crate) const INLINE_BYTES: usize = 4 << 10;

/// Blocks of shared memory in one packet. Each takes a file descriptor while it travels.
pub(crate) const MOST_BLOCKS: usize = 32;

/// Holds the longest message.
pub(crate) const PACKET_BYTES: usize = 2 * INLINE_BYTES;

/// From the game.
#[derive(Serialize, Deserialize)]
pub(crate) enum Order<'a> {
    /// The answer to [`Reply::Ready`].
    Settle(Terms),
    Call {
        function: u64,
        #[serde(borrow)]
        input: Contents<'a>,
    },
}

/// Where a helper runs, and what it may take.
#[derive(Serialize, Deserialize)]
pub(crate) struct Terms {
    name: String,
    cpus: Option<Vec<usize>>,
    /// An index into [`Priority::ALL`].
    priority: usize,
    stack_size: usize,
    pub memory: u64,
    /// Its seat at the game's gate, whose memory comes with the packet.
    pub seat: Option<usize>,
}

impl Terms {
    pub fn new(spec: &ThreadSpec, memory: u64, seat: Option<usize>) -> Self {
        let priority = Priority::ALL.partition_point(|&lower| lower < spec.priority);
        let ThreadSpec { name, cpus, stack_size, .. } = spec.clone();
        Self { name, cpus, priority, stack_size, memory, seat }
    }

    pub fn into_spec(self) -> ThreadSpec {
        let Self { name, cpus, priority, stack_size, .. } = self;
        let usual = ThreadSpec::new(name, Role::Background);
        ThreadSpec { cpus, priority: Priority::ALL[priority], stack_size, ..usual }
    }
}

/// From a helper.
#[derive(Serialize, Deserialize)]
pub(crate) enum Reply<'a> {
    Ready {
        version: u32,
    },
    Done {
        took: Duration,
        #[serde(borrow)]
        output: Result<Contents<'a>, Refusal>,
    },
}

/// Why a helper that is still well has no result.
#[derive(Serialize, Deserialize)]
pub(crate) enum Refusal {
    Unregistered,
    Panicked(String),
    OutOfMemory,
    Transfer(String),
}

/// Says where a serialised value is.
#[derive(Serialize, Deserialize)]
pub(crate) struct Contents<'a> {
    /// The value, unless it is in the last block.
    #[serde(borrow)]
    pub inline: Option<Raw<'a>>,
    /// The size of each block of shared memory that comes with the packet.
    pub blocks: Vec<u64>,
}

impl Contents<'_> {
    pub fn shared_bytes(&self) -> u64 {
        self.blocks.iter().fold(0, |sum, &len| sum.saturating_add(len))
    }
}

/// Bytes that are serialised in one copy.
#[derive(Deserialize)]
pub(crate) struct Raw<'a>(pub &'a [u8]);

impl Serialize for Raw<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

/// A message that is ready to send, as often as need be.
pub(crate) struct Packet {
    bytes: Vec<u8>,
    pub blocks: Vec<Arc<Sealed>>,
}

impl Packet {
    pub fn encode(message: &impl Serialize) -> Self {
        let bytes = postcard::to_extend(message, Vec::with_capacity(64));
        Self { bytes: bytes.expect("postcard can encode every message"), blocks: Vec::new() }
    }

    /// Never blocks: each side has at most two packets unread.
    pub fn send(&self, link: &os::Link) -> io::Result<()> {
        self.send_with(link, None)
    }

    /// As [`send`](Self::send), with one more file.
    pub fn send_with(&self, link: &os::Link, file: Option<&os::File>) -> io::Result<()> {
        let files: Vec<_> = self.blocks.iter().map(|block| block.file()).chain(file).collect();
        link.send(&self.bytes, &files)
    }
}
