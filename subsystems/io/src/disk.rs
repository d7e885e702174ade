//! Decides which call the file thread serves next.
//!
//! A read waits in `queued` until there is room for its bytes, and then joins the other calls in
//! `running`. Each turn moves one piece of the most urgent of those, so new calls and changes of
//! tier are seen between pieces. The [`Writer`] takes the pieces of writes in the same way, while
//! reads go on.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use tactus_frame::{Backlog, Device, Doorbell, Waiting};
use tactus_jobs::Demand;
use tactus_platform::gate::Gate;

use crate::Flight;
use crate::order::{Admit, Number, Order, Ticket, Work};
use crate::read::Reading;
use crate::steps::Steps;
use crate::writer::Writer;

struct Write {
    ticket: Ticket,
    not_before: Instant,
}

pub(crate) struct Disk {
    order: Order,
    queued: Backlog<Ticket>,
    running: Backlog<Ticket>,
    /// Reads that follow an unfinished write, and whether each is from `queued`.
    behind_writes: Vec<(Waiting<Ticket>, bool)>,
    writes: Backlog<Write>,
    /// Writes whose time has not come.
    deferred: Vec<Waiting<Write>>,
    writer: Writer,
    /// The call whose piece the writer was given last.
    being_written: Number,
    flight: Flight,
    doorbell: Doorbell,
    /// Where pieces that nobody presses for give way to frames.
    pub(crate) gate: Option<Arc<Gate>>,
}

impl Disk {
    pub(crate) fn new(doorbell: Doorbell, flight: Flight, writer: Writer) -> Self {
        let ringer = || {
            let doorbell = doorbell.clone();
            move || doorbell.ring()
        };
        Self {
            order: Order::default(),
            queued: Backlog::new(ringer()),
            running: Backlog::new(ringer()),
            behind_writes: Vec::new(),
            writes: Backlog::new(ringer()),
            deferred: Vec::new(),
            writer,
            being_written: 0,
            flight,
            doorbell,
            gate: None,
        }
    }

    /// Adds a read that counts toward the bytes in flight.
    pub(crate) fn queue(&mut self, demand: Demand, reading: Reading, admit: Admit) {
        let paths = reading.paths().to_vec();
        let ticket = self.order.add(&paths, demand.clone(), Work::Queued(reading.into(), admit));
        self.queued.push(demand, ticket);
    }

    /// Adds a read that does not, or with no `paths` a call that follows no other.
    pub(crate) fn read(&mut self, demand: Demand, paths: &[PathBuf], steps: Steps) {
        self.running.push(demand.clone(), self.order.add(paths, demand, Work::Read(steps)));
    }

    pub(crate) fn write(
        &mut self,
        demand: Demand,
        path: PathBuf,
        not_before: Instant,
        steps: Steps,
    ) {
        let ticket = self.order.add(&[path], demand.clone(), Work::Write(steps));
        self.writes.push(demand, Write { ticket, not_before });
    }

    pub(crate) fn finish_writes(&mut self) {
        if let Some(rest) = self.writer.finish() {
            self.order.put_back(self.being_written, rest.map(Work::Write));
        }
        for number in self.order.writes() {
            if let (Work::Write(mut steps), _) = self.order.take(number) {
                while !steps() {}
            }
            self.order.put_back(number, None);
        }
    }

    /// Moves a piece of a call that follows no other. For a write, the writer must be idle.
    ///
    /// A read that is still queued comes here only for the sake of a later write. It gets its room
    /// even past the limit, since whoever holds that room may be waiting for the write.
    fn advance(&mut self, number: Number) {
        let rest = match self.order.take(number) {
            (Work::Queued(mut reading, admit), demand) => {
                let lease = |bytes| self.flight.force(bytes, &demand, &self.doorbell);
                let lease = reading.measure().map(lease);
                Some(Work::Read(admit(*reading, lease)))
            }
            (Work::Read(mut steps), demand) => {
                if let Some(gate) = &self.gate {
                    gate.give_way(|| demand.is_pressing() || self.doorbell.has_news());
                }
                (!steps()).then_some(Work::Read(steps))
            }
            (Work::Write(steps), demand) => {
                self.being_written = number;
                let gate = self.gate.clone();
                let give_way = move || {
                    if let Some(gate) = gate {
                        gate.give_way(|| demand.is_pressing());
                    }
                };
                return self.writer.move_piece(give_way, steps, self.doorbell.clone());
            }
        };
        self.order.put_back(number, rest);
    }

    /// Starts the most urgent queued read, unless more urgent calls are running or there is no
    /// room. Tells whether it did any work.
    fn admit(&mut self) -> bool {
        if self.queued.most_urgent() < self.running.most_urgent() {
            return false;
        }
        let Some(read) = self.queued.pop() else { return false };
        let Some(number) = self.order.next_for(&read.work) else { return true };
        if number != read.work.number {
            self.behind_writes.push((read, true));
            return true;
        }
        let (mut work, demand) = self.order.take(number);
        if let Work::Queued(mut reading, admit) = work {
            let lease = |bytes| self.flight.lease(bytes, &demand, &self.doorbell);
            let Some(lease) = reading.measure().map(lease).transpose() else {
                self.order.put_back(number, Some(Work::Queued(reading, admit)));
                self.queued.put_back(read);
                return false;
            };
            work = Work::Read(admit(*reading, lease));
        }
        self.order.put_back(number, Some(work));
        self.running.push(demand, read.work);
        true
    }

    fn read_a_piece(&mut self) -> bool {
        let Some(read) = self.running.pop() else { return false };
        let Some(number) = self.order.next_for(&read.work) else { return true };
        if number == read.work.number {
            self.advance(number);
            if self.order.next_for(&read.work).is_some() {
                self.running.put_back(read);
            }
        } else {
            self.behind_writes.push((read, false));
        }
        true
    }

    /// Returns the calls that need wait no longer to their queues.
    fn resume(&mut self, now: Instant) {
        if let Some(rest) = self.writer.try_finish() {
            self.order.put_back(self.being_written, rest.map(Work::Write));
        }
        for write in self.deferred.extract_if(.., |write| is_due(write, now)) {
            self.writes.put_back(write);
        }
        // This ends the writes that were cancelled, which frees the reads behind them.
        self.writes.most_urgent();
        let is_free = |(read, _): &mut (Waiting<Ticket>, bool)| {
            read.demand().is_cancelled()
                || self.order.next_for(&read.work).is_none_or(|next| next == read.work.number)
        };
        for (read, was_queued) in self.behind_writes.extract_if(.., is_free) {
            if was_queued { &mut self.queued } else { &mut self.running }.put_back(read);
        }
    }

    /// Advances the most urgent write, or one that a read as urgent follows, if the writer is idle.
    fn write_a_piece(&mut self, now: Instant) -> bool {
        if !self.writer.is_idle() {
            return false;
        }
        let most_urgent = self.writes.most_urgent();
        let reads = self.behind_writes.iter().map(|(read, _)| read).rev();
        let read = reads.max_by_key(|read| (read.demand().tier(), read.demand().is_pressing()));
        if let Some(read) = read.filter(|read| Some(read.demand().tier()) >= most_urgent) {
            // It may have become free in this very turn.
            if let Some(next) = self.order.next_for(&read.work).filter(|&it| it != read.work.number)
            {
                self.advance(next);
            }
            return true;
        }
        let Some(write) = self.writes.pop() else { return false };
        let Some(next) = self.order.next_for(&write.work.ticket) else { return true };
        if is_due(&write, now) {
            self.advance(next);
            self.writes.put_back(write);
        } else {
            self.deferred.push(write);
        }
        true
    }
}

fn is_due(write: &Waiting<Write>, now: Instant) -> bool {
    write.work.not_before <= now || write.demand().is_pressing() || write.demand().is_cancelled()
}

impl Device for Disk {
    type Message = std::convert::Infallible;

    fn service(&mut self) -> Option<Instant> {
        let now = Instant::now();
        self.resume(now);
        if self.admit() | self.read_a_piece() | self.write_a_piece(now) {
            self.doorbell.ring();
        }
        let reads = self.queued.len() + self.running.len() + self.behind_writes.len();
        tactus_profiler::plot("io queue", (reads + self.writes.len()) as f64);
        self.deferred.iter().map(|write| write.work.not_before).min()
    }

    fn stop(&mut self) {
        self.finish_writes();
    }
}
