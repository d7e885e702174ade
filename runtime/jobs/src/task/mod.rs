//! Work that outlives its caller, and the handles that stand for its result.
//!
//! Jobs, async tasks, promises, fences and combinations share one record, [`Task`], so their
//! handles all combine.

mod checkpoint;
mod combine;
mod counter;
mod demand;
mod due;
mod error;
mod event;
mod handle;
mod inline;
mod life;
mod links;
mod promise;
mod queue;
mod record;
mod stage;
mod time_slice;
mod wait;
mod waker;
mod watchdog;

pub use checkpoint::{checkpoint, is_cancelled, pause, report_progress};
pub use combine::{all, any};
pub use counter::Counter;
pub use demand::Demand;
pub(crate) use due::DueTasks;
pub use error::TaskError;
use error::contain;
pub(crate) use error::discard;
pub use event::{Event, Member, WaitGroup};
pub use handle::Handle;
pub use promise::{Promise, outside_promise, promise};
pub(crate) use queue::{Haste, TaskInbox, any_queued, cancel_queued, run_bound, run_queued};
pub(crate) use record::{Runner, Task};
pub use wait::block_on;
pub(crate) use watchdog::watch_span;
pub use watchdog::{Hang, TaskStatus, Unfinished, Watchdog};
