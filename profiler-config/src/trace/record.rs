//! One entry of a ring.

/// What a [`Record`] is, and what its `detail` means.
///
/// Those up to `LockWait` are spans, which nest. A *fork* is a call that shares its work: the low
/// half of its detail tells it from the others that are running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A stretch of code that was given a name.
    Zone,
    /// A named job of a scope, a device's command or a helper's job.
    Job,
    /// One poll of a task. Detail: its id, which is odd if it was made for the Background tier.
    Task,
    /// A system or other graph node. Detail: its index.
    Node,
    /// A frame. Detail: its number.
    Frame,
    /// A step of the simulation. Detail: 1 if it is an extra one, to catch up after a stall.
    Step,
    /// The rendering of one frame.
    Render,
    /// A fork. High half: how many items it has.
    Loop,
    /// A fork of any number of jobs.
    Scope,
    /// A fork of its own work and one `Half`.
    Join,
    /// A fork of nodes. High half: the definition of its shape.
    Graph,
    /// Another thread's help with a fork. Detail: the low half of the fork's.
    Share,
    /// The second closure of a join.
    Half,
    /// Looking for work.
    Spin,
    /// Asleep for want of work, or held at a checkpoint.
    Park,
    /// Blocked on the handle that it is named after. Detail: the wait's id.
    Wait,
    /// Blocked on the lock that it is named after. Detail: the lock's id.
    LockWait,
    /// The thread had a lock to itself. Detail: the lock's id.
    Hold,
    /// The thread shared a lock with other readers. Detail: the lock's id.
    SharedHold,
    /// The thread queued a task or ended a wait. Detail: its id.
    Ready,
    /// The thread was off its core. Detail: for how many of these nanoseconds it wanted one.
    Stall,
    /// Detail: the nanoseconds of CPU time that the whole process used during this frame.
    /// Frames under 0.5 ms have none.
    Load,
    /// Detail: the bits of an `f64`.
    Plot,
    /// Detail: a message's first eight bytes, padded with zeros.
    Message,
    /// Detail: its next eight.
    MoreText,
    /// From when a frame was due until it began. Detail: the period in nanoseconds, or zero.
    /// Only a loop that states its period or its slots has these.
    Due,
    /// The process was stopped, and went on at `start`. Each thread notes that when it can.
    Continued,
    /// The thread was found on another core than at its last look. Detail: that core's number.
    Core,
}

impl Kind {
    #[rustfmt::skip]
    const ALL: [Self; 28] = {
        use Kind::*;
        [
            Zone, Job, Task, Node, Frame, Step, Render, Loop, Scope, Join, Graph, Share, Half, Spin,
            Park, Wait, LockWait, Hold, SharedHold, Ready, Stall, Load, Plot, Message, MoreText,
            Due, Continued, Core,
        ]
    };

    /// Whether it nests with the others for which this is true.
    pub fn is_span(self) -> bool {
        self as u8 <= Self::LockWait as u8
    }

    /// Whether it is a call that shares its work.
    pub fn is_fork(self) -> bool {
        matches!(self, Self::Loop | Self::Scope | Self::Join | Self::Graph)
    }

    /// Whether the thread does no work meanwhile.
    pub fn is_idle(self) -> bool {
        matches!(self, Self::Spin | Self::Park | Self::Wait | Self::LockWait)
    }

    /// What timelines put before its name.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Wait => "wait for ",
            Self::LockWait => "wait for lock ",
            Self::Share => "share of ",
            Self::Half => "second half of ",
            _ => "",
        }
    }

    /// Its colour on timelines, as `0xRRGGBB`.
    pub fn colour(self, urgency: Urgency) -> u32 {
        match (self, urgency) {
            (Self::Spin, _) => 0x8c8a5e,
            (Self::Park, _) => 0x5c6068,
            (Self::Wait | Self::LockWait, _) => 0xc0392b,
            (_, Urgency::Critical) => 0xb8691a,
            (_, Urgency::Normal) => 0x2f6fc0,
            (_, Urgency::Background) => 0x37875a,
            (_, Urgency::None) => 0x7a5cb8,
        }
    }
}

/// The tier of a piece of work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// It is outside the scheduler.
    #[default]
    None,
    /// It may take many frames.
    Background,
    /// It runs after all Critical work.
    Normal,
    /// The frame waits for it.
    Critical,
}

impl Urgency {
    const ALL: [Self; 4] = [Self::None, Self::Background, Self::Normal, Self::Critical];
}

/// A span of time on one lane, or an instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    /// What it is.
    pub kind: Kind,
    /// The tier in which it happened.
    pub urgency: Urgency,
    /// How many spans were open around it, up to 255.
    pub depth: u8,
    /// The lane's definition of its label, or zero.
    pub site: u32,
    /// In nanoseconds from a moment early in the process's life.
    pub start: u64,
    /// Likewise.
    pub end: u64,
    /// See [`Kind`].
    pub detail: u64,
}

/// Over two years. It keeps sums of times far from overflow.
const LATEST: u64 = 1 << 56;

impl Record {
    pub(crate) const WORDS: usize = 4;

    /// The last word has 8 bits each of kind, urgency and depth, 24 of site and 16 of checksum.
    #[inline]
    pub(crate) fn to_words(self) -> [u64; Self::WORDS] {
        let fields = self.kind as u64
            | (self.urgency as u64) << 8
            | u64::from(self.depth) << 16
            | u64::from(self.site) << 24;
        let mixed = self.start ^ self.end.rotate_left(21) ^ self.detail.rotate_left(42) ^ !fields;
        let check = mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48;
        [self.start, self.end, self.detail, fields | check << 48]
    }

    pub(crate) fn from_words(words @ [start, end, detail, fields]: [u64; 4]) -> Option<Self> {
        let [kind, urgency, depth, ..] = fields.to_le_bytes();
        let record = Self {
            kind: *Kind::ALL.get(usize::from(kind))?,
            urgency: *Urgency::ALL.get(usize::from(urgency))?,
            site: (fields >> 24) as u32 & 0xff_ffff,
            depth,
            start,
            end,
            detail,
        };
        (record.to_words() == words && start <= end && end < LATEST).then_some(record)
    }
}
