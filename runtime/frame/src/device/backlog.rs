//! The calls that a device has yet to serve, most urgent first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::task::{Wake, Waker};

use tactus_jobs::{Demand, Inbox, Tier};

/// Puts first the work that a frame is blocked on. It orders the rest by tier, then puts
/// [pressing](Demand::is_pressing) work first, and then goes by age. It follows handles that change,
/// and drops the work of cancelled ones.
///
/// Every call takes logarithmic time, and a handle that changes takes no lock.
pub struct Backlog<W> {
    waiting: BTreeMap<Ticket, Waiting<W>>,
    order: BTreeSet<(Reverse<Urgency>, Ticket)>,
    changes: Arc<Changes>,
    next_ticket: Ticket,
}

/// Work that was taken from a [`Backlog`], and can be put back in its place.
pub struct Waiting<W> {
    /// What was pushed.
    pub work: W,
    demand: Demand,
    /// That under which it is filed.
    urgency: Urgency,
    ticket: Ticket,
}

type Ticket = u64;
/// Whether a frame is blocked on the work, its tier, and whether it is pressing.
type Urgency = (bool, Tier, bool);

struct Changes {
    tickets: Inbox<Ticket>,
    notify: Box<dyn Fn() + Send + Sync>,
}

struct Watch(Ticket, Arc<Changes>);

impl Wake for Watch {
    fn wake(self: Arc<Self>) {
        self.1.tickets.push(self.0);
        (self.1.notify)();
    }
}

impl<W> Waiting<W> {
    /// How much its result is wanted now.
    pub fn demand(&self) -> &Demand {
        &self.demand
    }
}

impl<W> Backlog<W> {
    /// `notify` is called, on any thread, when a handle changes tier or is cancelled, even while
    /// its work is taken out. A device rings its [`Doorbell`](crate::Doorbell) there.
    pub fn new(notify: impl Fn() + Send + Sync + 'static) -> Self {
        let changes = Arc::new(Changes { tickets: Inbox::new(), notify: Box::new(notify) });
        Self { waiting: BTreeMap::new(), order: BTreeSet::new(), changes, next_ticket: 0 }
    }

    /// Adds `work`, whose promise has `demand`.
    pub fn push(&mut self, demand: Demand, work: W) {
        let ticket = self.next_ticket;
        self.next_ticket += 1;
        demand.watch(Waker::from(Arc::new(Watch(ticket, self.changes.clone()))));
        self.put_back(Waiting { work, demand, urgency: (false, Tier::Background, false), ticket });
    }

    /// Takes the oldest work of the highest tier.
    pub fn pop(&mut self) -> Option<Waiting<W>> {
        self.most_urgent()?;
        self.take(self.order.first()?.1)
    }

    /// Takes the oldest work of any tier. Serving this now and then bounds every wait.
    pub fn pop_oldest(&mut self) -> Option<Waiting<W>> {
        self.most_urgent()?;
        self.take(*self.waiting.first_key_value()?.0)
    }

    /// The tier of what [`pop`](Self::pop) would take. This also applies the changes so far.
    pub fn most_urgent(&mut self) -> Option<Tier> {
        let changes = self.changes.clone();
        for ticket in changes.tickets.take_all() {
            if let Some(waiting) = self.take(ticket) {
                self.put_back(waiting);
            }
        }
        self.order.first().map(|&(Reverse((_, tier, _)), _)| tier)
    }

    /// Returns unfinished work to the place that its age and present tier give it.
    pub fn put_back(&mut self, mut waiting: Waiting<W>) {
        if !waiting.demand.is_cancelled() {
            let demand = &waiting.demand;
            waiting.urgency = (demand.holds_up_frame(), demand.tier(), demand.is_pressing());
            self.order.insert((Reverse(waiting.urgency), waiting.ticket));
            self.waiting.insert(waiting.ticket, waiting);
        }
    }

    /// How much work waits.
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    /// Whether none does.
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    fn take(&mut self, ticket: Ticket) -> Option<Waiting<W>> {
        let waiting = self.waiting.remove(&ticket)?;
        self.order.remove(&(Reverse(waiting.urgency), ticket));
        Some(waiting)
    }
}
