//! The primitives that the protocols use. The loom tests supply their own in place of this file.

pub(super) use std::sync::OnceLock;
pub(super) use std::sync::atomic::{
    AtomicPtr, AtomicU16, AtomicU32, AtomicU64, AtomicUsize, fence,
};

pub(super) use tactus_platform::Parker;

/// Entries in a new deque.
pub(super) const FIRST_CAPACITY: usize = 64;
