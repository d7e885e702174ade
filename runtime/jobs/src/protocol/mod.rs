//! The lock-free protocols that the scheduler is made of. Each stands alone, on plain integers
//! and the primitives in `sync`.

pub(crate) mod deque;
pub(crate) mod idle;
pub(crate) mod inbox;
pub(crate) mod latch;
pub(crate) mod list;
pub(crate) mod shares;
mod sync;
pub(crate) mod tally;
pub(crate) mod task_state;
