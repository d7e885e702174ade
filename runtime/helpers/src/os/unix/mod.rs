//! What Linux and macOS do alike.

mod link;
mod process;
mod view;

pub(crate) use link::Link;
pub(super) use process::become_helper;
pub(crate) use process::{Process, was_killed};
pub(crate) use view::{File, View};

use super::{Event, News};

/// The kernel hands an event back as one number.
impl Event {
    /// For a ring, which is no event.
    pub(super) const RING: usize = usize::MAX;

    pub(super) fn token(self) -> usize {
        self.seat * 4 + self.news as usize
    }

    pub(super) fn from_token(token: usize) -> Option<Self> {
        let news = *[News::Output, News::Packet, News::Exit].get(token % 4)?;
        Some(Self { seat: token / 4, news })
    }
}
