//! Work that borrows from a caller, who waits for it.
//!
//! Joins, scopes, loops and graphs all open a [`Group`], offer its items to other threads, and
//! wait until its latch is down.

mod group;
mod help;
mod join;
mod scope;
mod slot;
mod wait;

pub(crate) use group::{Fork, Group, Work};
pub(crate) use help::{Reach, any_offered, help};
pub use join::join;
pub use scope::{Scope, scope};
pub(crate) use slot::{ReturnedSlots, SlotCache, SlotInbox};
