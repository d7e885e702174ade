//! The part of rayon's API that is about a pool of its own, when there is none.

use std::error::Error;
use std::fmt;

/// Runs `job` now. Its caller may go on to block on the result, and no helper is certain to come.
pub fn spawn(job: impl FnOnce() + Send + 'static) {
    job();
}

/// Always `None`: no thread belongs to a rayon pool.
#[inline]
pub fn current_thread_index() -> Option<usize> {
    None
}

/// The stand-in sets no limit.
pub fn max_num_threads() -> usize {
    usize::MAX
}

/// Always `None`, as on any thread outside a rayon pool.
pub fn yield_now() -> Option<Yield> {
    None
}

/// What a thread in a rayon pool would have done in [`yield_now`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yield {
    /// It ran a job.
    Executed,
    /// It found none.
    Idle,
}

/// A pool's thread. No value of this type exists.
#[derive(Debug)]
pub enum ThreadBuilder {}

/// A pool. No value of this type exists.
#[derive(Debug)]
pub enum ThreadPool {}

impl ThreadPool {
    /// Would run `job` in the pool.
    pub fn install<R: Send>(&self, _job: impl FnOnce() -> R + Send) -> R {
        match *self {}
    }

    /// Would count the pool's threads.
    pub fn current_num_threads(&self) -> usize {
        match *self {}
    }
}

/// Accepts the settings of a pool, and refuses to build it.
#[derive(Debug, Default)]
#[must_use]
pub struct ThreadPoolBuilder(());

impl ThreadPoolBuilder {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Has no effect.
    pub fn num_threads(self, _threads: usize) -> Self {
        self
    }

    /// Has no effect.
    pub fn thread_name(self, _name: impl FnMut(usize) -> String + 'static) -> Self {
        self
    }

    /// Always fails.
    pub fn build(self) -> Result<ThreadPool, ThreadPoolBuildError> {
        Err(ThreadPoolBuildError(()))
    }

    /// Always fails.
    pub fn build_global(self) -> Result<(), ThreadPoolBuildError> {
        self.build().map(drop)
    }
}

/// Why no pool was built.
#[derive(Debug)]
pub struct ThreadPoolBuildError(());

impl fmt::Display for ThreadPoolBuildError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("rayon-core is patched with the Tactus stand-in, which starts no pool")
    }
}

impl Error for ThreadPoolBuildError {}
