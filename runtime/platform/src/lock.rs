//! The engine's own lock, which background threads never share with others.

#[cfg(debug_assertions)]
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{self, MutexGuard, PoisonError, TryLockError};

/// A lock inside the engine. A holder that panics does not poison it.
///
/// Other programs can keep a background thread off its core for most of a second, with whatever it
/// holds. So only background threads take a given lock, or only other threads do. Debug builds
/// check that. State that both sides need has one owner that takes messages, or needs no lock.
#[derive(Debug, Default)]
pub struct Mutex<T: ?Sized> {
    /// A bit for each side that has taken it. It orders nothing.
    #[cfg(debug_assertions)]
    sides: AtomicU8,
    value: sync::Mutex<T>,
}

impl<T> Mutex<T> {
    /// Guards `value`.
    pub const fn new(value: T) -> Self {
        Self {
            #[cfg(debug_assertions)]
            sides: AtomicU8::new(0),
            value: sync::Mutex::new(value),
        }
    }

    /// Gives the value back.
    pub fn into_inner(self) -> T {
        self.value.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: ?Sized> Mutex<T> {
    /// Waits until no other thread holds the lock, and takes it.
    ///
    /// # Panics
    ///
    /// In a debug build, once both a background thread and another kind have taken it.
    #[track_caller]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        #[cfg(debug_assertions)]
        assert!(
            self.note_side(),
            "an engine lock is shared between a background thread and another, so a frame could \
             wait for background work"
        );
        self.value.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the lock if it is free. Both sides may share a lock that nobody ever waits for.
    #[inline]
    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        #[cfg(debug_assertions)]
        self.note_side();
        match self.value.try_lock() {
            Ok(guard) => Some(guard),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }

    /// Tells whether only the caller's side has taken it.
    #[cfg(debug_assertions)]
    fn note_side(&self) -> bool {
        let side = 1 << u8::from(crate::is_background_thread());
        self.sides.fetch_or(side, Relaxed) | side == side
    }

    /// The value, which nobody else can be using.
    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{Role, ThreadSpec, spawn};

    fn is_allowed(roles: &[Role]) -> bool {
        let mutex = Arc::new(Mutex::new(()));
        roles.iter().all(|&role| {
            let mutex = mutex.clone();
            spawn(ThreadSpec::new("taker", role), move |_| drop(mutex.lock()))
                .unwrap()
                .join()
                .is_ok()
        })
    }

    #[test]
    fn a_lock_that_both_sides_take_is_an_error_in_either_order() {
        assert!(is_allowed(&[Role::Worker, Role::Io, Role::Coordinator]));
        assert!(is_allowed(&[Role::Background, Role::Background]));
        assert!(!is_allowed(&[Role::Worker, Role::Background]));
        assert!(!is_allowed(&[Role::Background, Role::Io]));
    }
}
