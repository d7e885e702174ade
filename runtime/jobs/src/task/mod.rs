//! Work that outlives its caller, and the handles that stand for its result.
//!
//! Jobs, async tasks and promises share one record, [`Task`], so their handles all combine.

mod checkpoint;
mod error;
mod handle;
mod promise;
mod queue;
mod record;
mod wait;

pub use checkpoint::{checkpoint, is_cancelled, pause};
pub use error::TaskError;
pub(crate) use error::discard;
pub use handle::Handle;
pub use promise::{Promise, promise};
pub(crate) use queue::{TaskInbox, any_queued, cancel_queued, run_queued};
pub(crate) use record::Task;
pub use wait::block_on;
