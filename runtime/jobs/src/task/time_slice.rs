//! Keeps a long background task from holding its thread while others are queued.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::pool::Context;

/// A task runs on for this long for each that is queued. So a few short steps of a load get past a
/// long search at once, while hundreds of long tasks still finish in turn and not all at the end.
const PER_QUEUED_TASK: Duration = Duration::from_micros(500);

thread_local! {
    /// The task that this thread was running when it first saw others queued, and when that was.
    static CONTESTED: Cell<Option<(usize, Instant)>> = const { Cell::new(None) };
}

/// Whether the running task, which is at `address`, should go to the back of the queue.
pub(super) fn is_used_up(cx: &Context, address: usize) -> bool {
    let deques = cx.crew.seats.iter().flat_map(|seat| &seat.tasks);
    // An inbox has no count. It is emptied into a deque as soon as a task steps aside.
    let inboxes = cx.crew.inboxes.iter().filter(|inbox| !inbox.is_empty());
    let queued = deques.map(|deque| deque.len()).sum::<usize>() + inboxes.count();
    let contested = CONTESTED.take().filter(|&(task, _)| task == address);
    if queued == 0 {
        return false;
    }
    let since = contested.map_or_else(Instant::now, |(_, since)| since);
    let is_used_up = since.elapsed() > PER_QUEUED_TASK.saturating_mul(queued as u32);
    CONTESTED.set((!is_used_up).then_some((address, since)));
    is_used_up
}
