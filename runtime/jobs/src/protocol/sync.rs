//! The primitives that the protocols use.

pub(super) use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU64, AtomicUsize, fence};

pub(super) use tactus_platform::Parker;
