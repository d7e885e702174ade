//! The gate's needs on systems that hold background threads at checkpoints only, in one process.
#![allow(unsafe_code)]

use std::convert::Infallible;
use std::io;
use std::ops::Deref;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

pub(crate) use super::wake_all;

pub(crate) const SEES_BLOCKED: bool = false;

/// # Safety
///
/// Zeros are a valid value of the type.
pub(crate) unsafe trait Zeroable: Sync {}

pub(crate) struct Memory<T>(Box<T>);

impl<T: Zeroable> Memory<T> {
    pub(crate) fn new() -> io::Result<Self> {
        // SAFETY: by `Zeroable`.
        Ok(Self(unsafe { Box::new_zeroed().assume_init() }))
    }
}

impl<T> Deref for Memory<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub(crate) fn wait(word: &AtomicU32, expected: u32, timeout: Duration) {
    super::wait(word, expected, Some(timeout));
}

#[derive(Clone, Copy, Debug)]
#[expect(dead_code, reason = "nothing can be asked about a peer here")]
pub(crate) struct Peer {
    pub(crate) process: u32,
    pub(crate) thread: u32,
}

pub(crate) fn own_thread() -> u32 {
    0
}

pub(crate) fn is_blocked(_: Peer) -> Option<bool> {
    None
}

pub(crate) fn may_interrupt(_: Peer) -> bool {
    false
}

pub(crate) fn interrupt(_: Peer) {}

pub(crate) fn on_interrupt(_: fn()) -> bool {
    false
}

pub(crate) struct Alarm(Infallible);

impl Alarm {
    pub(crate) fn new() -> Option<Self> {
        None
    }

    pub(crate) fn set(&self, _: Duration) {
        match self.0 {}
    }
}

pub(crate) fn bring_here(_: u32) {}

pub(crate) struct Confinement(Infallible);

impl Drop for Confinement {
    fn drop(&mut self) {
        match self.0 {}
    }
}

pub(crate) fn confine(_: &[usize]) -> Option<Confinement> {
    None
}
