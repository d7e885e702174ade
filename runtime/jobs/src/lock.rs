//! Locks for short stretches of work: they spin with backoff, then park.
//!
//! Each contended wait is a profiler zone under the lock's name, and the flight recorder notes who
//! held it. A holder that panics releases the lock, and does not poison it. While a background
//! thread holds one, its checkpoints do not stop it, and a frame thread that waits for the lock keeps
//! its core for the holder.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{self, LockResult, PoisonError, TryLockError, TryLockResult};
use std::time::Instant;

use tactus_profiler::Label;
use tactus_profiler::span::{self, Kind};

use crate::pool::{Context, Patience, Spinner};

thread_local! {
    static HELD: Cell<usize> = const { Cell::new(0) };
}

pub(crate) fn any_held() -> bool {
    HELD.get() > 0
}

/// Gives access to a lock's value, and releases the lock when it is dropped.
#[must_use = "the lock is released when this is dropped"]
pub struct Guard<'a, G> {
    inner: G,
    _hold: Hold<'a>,
}

/// Access to a [`Mutex`]'s value.
pub type MutexGuard<'a, T> = Guard<'a, sync::MutexGuard<'a, T>>;
/// Shared access to a [`RwLock`]'s value.
pub type ReadGuard<'a, T> = Guard<'a, sync::RwLockReadGuard<'a, T>>;
/// Exclusive access to a [`RwLock`]'s value.
pub type WriteGuard<'a, T> = Guard<'a, sync::RwLockWriteGuard<'a, T>>;

/// Dropped after the lock is released, so that recording does not prolong the hold.
struct Hold<'a> {
    lock: &'a Contention,
    access: Access,
    /// `None` unless the thread is recorded.
    since: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Exclusive,
    Shared,
}

impl Drop for Hold<'_> {
    #[inline]
    fn drop(&mut self) {
        HELD.set(HELD.get() - 1);
        if let Some(since) = self.since {
            span::held(&self.lock.label, self.lock.id(), since, self.access == Access::Shared);
        }
    }
}

impl<G: Deref> Deref for Guard<'_, G> {
    type Target = G::Target;

    fn deref(&self) -> &G::Target {
        &self.inner
    }
}

impl<G: DerefMut> DerefMut for Guard<'_, G> {
    fn deref_mut(&mut self) -> &mut G::Target {
        &mut self.inner
    }
}

/// A lock's name, and how often it has made a thread wait.
#[derive(Debug)]
struct Contention {
    label: Label,
    /// A statistic that orders nothing.
    waits: AtomicU64,
}

impl Contention {
    #[track_caller]
    const fn new(name: &'static str) -> Self {
        Self { label: Label::new(name), waits: AtomicU64::new(0) }
    }

    /// Tells it from other live locks, in a trace.
    fn id(&self) -> u64 {
        std::ptr::from_ref(self).addr() as u64
    }

    #[inline]
    fn guard<G>(&self, access: Access, inner: G) -> Guard<'_, G> {
        HELD.set(HELD.get() + 1);
        Guard { inner, _hold: Hold { lock: self, access, since: span::recording_time() } }
    }

    #[inline]
    fn try_acquire<G>(&self, access: Access, attempt: TryLockResult<G>) -> Option<Guard<'_, G>> {
        taken(attempt).map(|inner| self.guard(access, inner))
    }

    #[inline]
    fn acquire<G>(
        &self,
        access: Access,
        attempt: impl Fn() -> TryLockResult<G>,
        block: impl Fn() -> LockResult<G>,
    ) -> Guard<'_, G> {
        self.guard(access, taken(attempt()).unwrap_or_else(|| self.wait(attempt, block)))
    }

    #[cold]
    fn wait<G>(
        &self,
        attempt: impl Fn() -> TryLockResult<G>,
        block: impl Fn() -> LockResult<G>,
    ) -> G {
        let _zone = span::open(|| self.label.span(Kind::LockWait).detail(self.id()).fleeting(true));
        self.waits.fetch_add(1, Relaxed);
        let (mut spinner, mut guard) = (Spinner::new(Patience::ForLock), None);
        // An attempt takes the lock's cache line from its holder, so they grow further apart.
        let mut gaps = (0..).map(|attempts: u32| 1 << attempts.min(5));
        Context::with(|cx| {
            loop {
                let park = |guard: &mut Option<_>| *guard = Some(unpoisoned(block()));
                for _ in 0..gaps.next().unwrap_or(1) {
                    if guard.is_none() {
                        spinner.spin_or(cx, || park(&mut guard));
                    }
                }
                if let Some(guard) = guard.take().or_else(|| taken(attempt())) {
                    return guard;
                }
            }
        })
    }
}

fn taken<G>(attempt: TryLockResult<G>) -> Option<G> {
    match attempt {
        Ok(inner) => Some(inner),
        Err(TryLockError::Poisoned(inner)) => Some(inner.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

fn unpoisoned<T>(result: LockResult<T>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}

/// A value that one thread at a time may use. See the [module](self) for how it waits.
#[derive(Debug)]
pub struct Mutex<T>(sync::Mutex<T>, Contention);

impl<T> Mutex<T> {
    /// Guards `value`, under `name` in the profiler.
    #[track_caller]
    pub const fn new(name: &'static str, value: T) -> Self {
        Self(sync::Mutex::new(value), Contention::new(name))
    }

    /// Waits until no other thread holds the lock, and takes it.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.1.acquire(Access::Exclusive, || self.0.try_lock(), || self.0.lock())
    }

    /// Takes the lock if it is free.
    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        self.1.try_acquire(Access::Exclusive, self.0.try_lock())
    }

    /// How many times a thread has had to wait for it.
    pub fn contended(&self) -> u64 {
        self.1.waits.load(Relaxed)
    }

    /// The value, which nobody else can be using.
    pub fn get_mut(&mut self) -> &mut T {
        unpoisoned(self.0.get_mut())
    }

    /// Gives the value back.
    pub fn into_inner(self) -> T {
        unpoisoned(self.0.into_inner())
    }
}

/// A value that many threads may read, or one may write. See the [module](self) for how it waits.
#[derive(Debug)]
pub struct RwLock<T>(sync::RwLock<T>, Contention);

impl<T> RwLock<T> {
    /// Guards `value`, under `name` in the profiler.
    #[track_caller]
    pub const fn new(name: &'static str, value: T) -> Self {
        Self(sync::RwLock::new(value), Contention::new(name))
    }

    /// Waits until no thread is writing, and shares the lock.
    pub fn read(&self) -> ReadGuard<'_, T> {
        self.1.acquire(Access::Shared, || self.0.try_read(), || self.0.read())
    }

    /// Waits until no other thread holds the lock, and takes it.
    pub fn write(&self) -> WriteGuard<'_, T> {
        self.1.acquire(Access::Exclusive, || self.0.try_write(), || self.0.write())
    }

    /// Shares the lock if no thread is writing.
    pub fn try_read(&self) -> Option<ReadGuard<'_, T>> {
        self.1.try_acquire(Access::Shared, self.0.try_read())
    }

    /// Takes the lock if it is free.
    pub fn try_write(&self) -> Option<WriteGuard<'_, T>> {
        self.1.try_acquire(Access::Exclusive, self.0.try_write())
    }

    /// How many times a thread has had to wait for it.
    pub fn contended(&self) -> u64 {
        self.1.waits.load(Relaxed)
    }

    /// The value, which nobody else can be using.
    pub fn get_mut(&mut self) -> &mut T {
        unpoisoned(self.0.get_mut())
    }

    /// Gives the value back.
    pub fn into_inner(self) -> T {
        unpoisoned(self.0.into_inner())
    }
}
