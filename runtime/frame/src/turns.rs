//! Lets a few of many tasks run at a time, in the order asked.
//!
//! The line is an [`Rcu`] value, so any thread can grant a turn, whatever the others are doing. A
//! thread that grants one first counts it, and then takes the request's promise. If that is gone,
//! the turn is dropped and so passes on.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::task::{Wake, Waker};

use crossbeam_utils::atomic::AtomicCell;
use rpds::RedBlackTreeMapSync;
use tactus_jobs::{Demand, Handle, Promise, outside_promise};

use crate::Rcu;

/// Hands out a limited number of turns. Clones share them.
///
/// With hundreds of long tasks in the scheduler's queue, each stage of one would wait behind a
/// stage of all the others. Tasks that first await a turn keep that queue short, and finish in
/// order. One that is raised above Background, or that a thread waits for, gets its turn at once.
/// No call takes a lock.
///
/// ```
/// let turns = tactus_frame::Turns::new(1);
/// let (first, second) = (turns.take(), turns.take());
/// assert!(first.is_done() && !second.is_done());
/// drop(first);
/// assert!(second.is_done());
/// ```
#[derive(Clone)]
pub struct Turns(Arc<Shared>);

struct Shared {
    line: Rcu<Line>,
    most: usize,
    /// Only the order of the additions matters, so it is relaxed.
    next_ticket: AtomicU64,
}

#[derive(Clone, Default)]
struct Line {
    /// By their tickets.
    waiting: RedBlackTreeMapSync<u64, Arc<Request>>,
    taken: usize,
}

struct Request {
    ticket: u64,
    demand: Demand,
    /// Boxed, so that the cell is one atomic word.
    promise: AtomicCell<Option<Box<Promise<Turn>>>>,
}

/// Follows a request's handle. The handle's task owns it, so its references are weak.
struct Watch(Weak<Shared>, Weak<Request>);

/// Passes on when it is dropped.
pub struct Turn(Turns);

impl Turns {
    /// At most `most` turns will be out at once, apart from pressing ones.
    pub fn new(most: usize) -> Self {
        Self(Arc::new(Shared { line: Rcu::default(), most, next_ticket: AtomicU64::new(0) }))
    }

    /// Joins the line. Dropping the handle leaves it.
    #[track_caller]
    pub fn take(&self) -> Handle<Turn> {
        // A job may block on it, since that makes it pressing, and so has it granted.
        let (promise, handle) = outside_promise("wait for a turn");
        let request = Arc::new(Request {
            ticket: self.0.next_ticket.fetch_add(1, Relaxed),
            demand: promise.demand(),
            promise: AtomicCell::new(Some(Box::new(promise))),
        });
        // The handle cannot change before it is returned, so no change is missed.
        let watch = Watch(Arc::downgrade(&self.0), Arc::downgrade(&request));
        request.demand.watch(Waker::from(Arc::new(watch)));
        self.advance(|line| line.waiting.insert_mut(request.ticket, request.clone()));
        handle.cancel_on_drop()
    }

    /// Makes `change`, which adds one request or frees one turn, and grants what that allows.
    fn advance(&self, change: impl Fn(&mut Line)) {
        let next = self.0.line.update(|line| {
            change(line);
            let (_, first) = line.waiting.first().filter(|_| line.taken < self.0.most)?;
            let first = first.clone();
            line.admit(&first);
            Some(first)
        });
        if let Some(next) = next {
            self.grant(&next);
        }
    }

    /// Hands over a turn that has been counted.
    fn grant(&self, request: &Request) {
        let turn = Turn(self.clone());
        if let Some(promise) = request.promise.take() {
            promise.fulfil(Ok(turn));
        }
    }
}

impl Line {
    fn admit(&mut self, request: &Request) {
        self.waiting.remove_mut(&request.ticket);
        self.taken += 1;
    }
}

impl Wake for Watch {
    fn wake(self: Arc<Self>) {
        let Some((shared, request)) = self.0.upgrade().zip(self.1.upgrade()) else { return };
        if request.demand.is_cancelled() {
            shared.line.update(|line| line.waiting.remove_mut(&request.ticket));
        } else if request.demand.is_pressing() {
            // Even if it has left the line: the thread that admitted it may have lost its core.
            shared.line.update(|line| line.admit(&request));
            Turns(shared).grant(&request);
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.advance(|line| line.taken -= 1);
    }
}
