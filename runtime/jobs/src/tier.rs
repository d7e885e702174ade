//! How urgent work is.

/// A priority tier. More urgent tiers compare greater, and work inherits its parent's tier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tier {
    /// May take many frames. Runs only in time that the frame threads leave.
    Background,
    /// Runs on the frame threads, after all Critical work.
    Normal,
    /// The frame waits for it.
    Critical,
}

impl Tier {
    /// The inverse of `tier as u8`.
    pub(crate) const fn from_bits(bits: u8) -> Self {
        match bits {
            0 => Self::Background,
            1 => Self::Normal,
            _ => Self::Critical,
        }
    }
}
