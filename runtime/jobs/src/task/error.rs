//! Why work gave no result.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use tactus_profiler::Label;

/// Why a job, task or promise ended without a result.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TaskError {
    /// The work panicked.
    #[error("{label} panicked: {message}")]
    Panicked {
        /// The work.
        label: Label,
        /// The panic's message.
        message: String,
    },
    /// The work was cancelled, or its scheduler stopped first.
    #[error("{0} was cancelled")]
    Cancelled(Label),
    /// The promise was dropped unfulfilled.
    #[error("{0} was abandoned before it had a result")]
    Abandoned(Label),
    /// A job blocked on something that only other code can complete, which may need its thread;
    /// or on work that is bound to another thread, which may be waiting for this job.
    #[error("a job blocked on {0}, which has no known producer; await it, or chain it with `then`")]
    WouldHang(Label),
}

impl TaskError {
    /// Calls `work`, and turns its panic into an error that names `label`.
    #[inline]
    pub fn catch<R>(label: &Label, work: impl FnOnce() -> R) -> Result<R, Self> {
        panic::catch_unwind(AssertUnwindSafe(work))
            .map_err(|payload| Self::panicked(label, payload))
    }

    #[cold]
    pub(crate) fn panicked(label: &Label, payload: Box<dyn Any + Send>) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let message = text.or(payload.downcast_ref().copied()).unwrap_or("no message").to_owned();
        discard(payload);
        Self::Panicked { label: *label, message }
    }
}

/// Runs a user's destructor or waker where its panic must not unwind the scheduler.
#[inline]
pub(super) fn contain(body: impl FnOnce()) {
    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(body)) {
        // A payload's destructor may panic too, and so on for ever. The second one is leaked.
        std::mem::forget(panic::catch_unwind(AssertUnwindSafe(|| drop(payload))));
    }
}

/// Drops a user's value under [`contain`].
pub(crate) fn discard<T>(value: T) {
    contain(|| drop(value));
}
