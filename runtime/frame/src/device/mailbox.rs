//! Carries commands from any thread to one device thread, in order, without ever blocking.
//!
//! Each producing thread has a bounded channel of its own, so one that is preempted in mid-send
//! holds up nobody else. When its channel is full, commands wait in a lock-free list.
//!
//! Background threads use only that list. A thread's first use of `thread_local` takes a lock that
//! the whole process shares, and they could keep it from a frame.
//!
//! Every command takes a number first. The device thread reads the next number, then empties the
//! channels, and runs only the commands below that number. Whatever was sent before one of those
//! took its number has arrived too, so commands that follow one another never swap places.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, fence};

use crossbeam_channel::{Receiver, Sender, TrySendError};
use tactus_jobs::Inbox;
use tactus_platform::is_background_thread;
use thread_local::ThreadLocal;

pub(super) const CHANNEL_CAPACITY: usize = 1024;

/// A queue from any thread to one, in order. A sender never blocks, and wakes nobody.
pub struct Mailbox<T: Send> {
    lanes: ThreadLocal<Lane<T>>,
    overflow: Inbox<(u64, T)>,
    next_number: AtomicU64,
    closed: AtomicBool,
}

struct Lane<T> {
    sender: Sender<(u64, T)>,
    receiver: Receiver<(u64, T)>,
    /// Completed sends not yet received. Receiving only these never spins on one in progress.
    sent: AtomicUsize,
}

impl<T> Lane<T> {
    fn new() -> Self {
        let (sender, receiver) = crossbeam_channel::bounded(CHANNEL_CAPACITY);
        Self { sender, receiver, sent: AtomicUsize::new(0) }
    }

    /// Gives `numbered` back if the channel is full.
    fn try_send(&self, numbered: (u64, T)) -> Result<(), (u64, T)> {
        self.sender.try_send(numbered).map_err(TrySendError::into_inner)?;
        // Pairs with the swap in `take_all`.
        self.sent.fetch_add(1, Release);
        Ok(())
    }

    fn take_all(&self) -> impl Iterator<Item = (u64, T)> {
        self.receiver.try_iter().take(self.sent.swap(0, Acquire))
    }
}

impl<T: Send> Mailbox<T> {
    /// An open mailbox with nothing in it.
    #[expect(clippy::new_without_default)]
    pub fn new() -> Self {
        let (lanes, overflow, next_number, closed) = Default::default();
        Self { lanes, overflow, next_number, closed }
    }

    /// Delivers `command`, or drops it if the mailbox is closed.
    pub fn send(&self, command: T) {
        let lane = (!is_background_thread()).then(|| self.lanes.get_or(Lane::new));
        // Pairs with the load in `receive`.
        let number = self.next_number.fetch_add(1, AcqRel);
        let sent = match lane {
            Some(lane) => lane.try_send((number, command)),
            None => Err((number, command)),
        };
        if let Err(numbered) = sent {
            self.overflow.push(numbered);
        }
        // Pairs with the fence in `close`: one of the two drops the command.
        fence(SeqCst);
        if self.closed.load(Relaxed) {
            lane.into_iter()
                .flat_map(Lane::take_all)
                .chain(self.overflow.take_all())
                .for_each(drop);
        }
    }

    /// Yields the commands that are ready, in order. Later ones stay in `arrived` for next time.
    pub fn receive<'a>(&self, arrived: &'a mut Vec<(u64, T)>) -> impl Iterator<Item = T> + 'a {
        // Pairs with the increment in `send`.
        let limit = self.next_number.load(Acquire);
        self.collect(arrived);
        arrived.sort_unstable_by_key(|&(number, _)| number);
        let ready = arrived.partition_point(|&(number, _)| number < limit);
        arrived.drain(..ready).map(|(_, command)| command)
    }

    /// Drops all commands, now and from now on.
    pub fn close(&self) {
        self.closed.store(true, Relaxed);
        // Pairs with the fence in `send`.
        fence(SeqCst);
        self.collect(&mut Vec::new());
    }

    fn collect(&self, into: &mut Vec<(u64, T)>) {
        into.extend(self.lanes.iter().flat_map(Lane::take_all).chain(self.overflow.take_all()));
    }
}
