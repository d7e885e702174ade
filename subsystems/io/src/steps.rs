//! A call as a series of short pieces.

use tactus_jobs::{Promise, TaskError};
use tactus_profiler::Label;

use crate::IoError;

/// Moves one piece, and tells whether the call has been answered.
pub(crate) type Steps = Box<dyn FnMut() -> bool + Send>;

/// Makes steps of `advance`, which returns `Some` when it has the answer for `promise`.
pub(crate) fn steps<T: Send + 'static>(
    label: Label,
    promise: Promise<T, IoError>,
    mut advance: impl FnMut() -> Result<Option<T>, IoError> + Send + 'static,
) -> Steps {
    let mut promise = Some(promise);
    Box::new(move || {
        let Some(pending) = promise.take().filter(|it| !it.is_cancelled()) else { return true };
        let _zone = label.zone();
        match TaskError::catch(&label, &mut advance).unwrap_or_else(|panic| Err(panic.into())) {
            Ok(None) => promise = Some(pending),
            Ok(Some(value)) => pending.fulfil(Ok(value)),
            Err(error) => pending.fulfil(Err(error)),
        }
        promise.is_none()
    })
}
