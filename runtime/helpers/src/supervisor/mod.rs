//! The thread that starts helpers, hands them jobs, takes their replies and replaces them.
//!
//! It waits for a packet, a helper's end or a ring. It has a deadline only while a helper is busy
//! or a seat waits to be refilled. It starts every helper itself and outlives them all, because
//! Linux ties a child's death signal to the thread that started it.

mod chores;
mod desk;
mod dispatch;
mod failover;
mod helper;
mod ledger;
mod replies;
mod seat;
mod vigil;

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::time::{Duration, Instant};

use tactus_jobs::{SpareTime, Spawner, TaskError};

use crate::os::{self, Event, News};
use crate::wire::PACKET_BYTES;
use crate::{Outcome, Run, Settings};
use chores::Chores;
pub(crate) use desk::Desk;
use helper::{Helper, Try};
use ledger::Ledger;
use seat::Seat;
use vigil::LOOK_INTERVAL;

/// How long the game's exit waits for killed helpers, which may be too starved to end at once.
const EXIT_PATIENCE: Duration = Duration::from_millis(250);

pub(crate) struct Supervisor {
    desk: Arc<Desk>,
    program: os::Program,
    settings: Settings,
    jobs: Spawner,
    /// Since the last look.
    spare: SpareTime,
    /// The background helpers, then the relief.
    seats: Vec<Seat>,
    ledger: Ledger,
    chores: Chores,
    next_look: Option<Instant>,
    /// Until then the background helpers are taken to be starved.
    relieved_until: Option<Instant>,
}

impl Supervisor {
    pub fn new(desk: Arc<Desk>, program: os::Program, settings: Settings, jobs: Spawner) -> Self {
        let specs = settings.background.iter().chain([&settings.relief]);
        let poller = desk.poller.clone();
        let ring = move || poller.ring();
        Self {
            seats: specs.cloned().map(Seat::new).collect(),
            ledger: Ledger::new(ring.clone()),
            chores: Chores::new(jobs.clone(), ring),
            spare: SpareTime::start(&jobs),
            jobs,
            next_look: None,
            relieved_until: None,
            desk,
            program,
            settings,
        }
    }

    pub fn run(mut self) {
        let (mut events, mut mail) = (Vec::new(), Vec::new());
        let (desk, mut packet) = (self.desk.clone(), vec![0; PACKET_BYTES]);
        while !desk.stopping.load(Relaxed) {
            // Mail comes first: it tells of the jobs that these events are about.
            desk.mailbox.receive(&mut mail).for_each(|mail| self.read(mail));
            events.sort_unstable();
            for Event { seat, news } in events.drain(..) {
                match news {
                    News::Output => self.helper(seat).read_output(),
                    News::Packet => self.receive(seat, &mut packet),
                    News::Exit => self.bury(seat),
                }
            }
            let now = Instant::now();
            let has_looked = self.next_look.take_if(|due| *due <= now).is_some();
            if has_looked {
                self.look(now);
            }
            self.hand_out(now);
            self.chores.review();
            let next_start = self.refill_seats(now);
            let next_look = self.deadline(has_looked);
            desk.poller.wait(next_look.into_iter().chain(next_start).min(), &mut events);
        }
    }

    /// When the watchdog must look next. It stands down only at a look that finds nothing to do,
    /// so that a stream of short calls need not wake the supervisor to start it.
    fn deadline(&mut self, has_looked: bool) -> Option<Instant> {
        let mut helpers = self.seats.iter().filter_map(|seat| seat.helper.as_ref());
        let is_busy = helpers.any(Helper::is_busy) || !self.chores.is_empty();
        let is_watching = &self.desk.is_watching;
        if self.next_look.is_none() && (is_busy || (!has_looked && is_watching.load(Relaxed))) {
            is_watching.swap(true, AcqRel);
            self.next_look = Some(Instant::now() + LOOK_INTERVAL);
        } else if self.next_look.is_none() && is_watching.swap(false, AcqRel) {
            // That pairs with the swap in `Desk::submit`, whose mail one more round will find.
            return Some(Instant::now());
        }
        self.next_look
    }

    fn relief(&self) -> usize {
        self.seats.len() - 1
    }

    fn helper(&mut self, seat: usize) -> &mut Helper {
        self.seats[seat].helper.as_mut().expect("the seat is filled")
    }

    /// Tells the hook of a try that has ended, after `took` if the helper has said so.
    fn report(&self, seat: usize, run: Try, took: Option<Duration>, outcome: Outcome<'_>) {
        let (Some(hook), Some(helper)) = (&self.settings.on_run, &self.seats[seat].helper) else {
            return;
        };
        let end = Instant::now();
        let start = took.and_then(|took| end.checked_sub(took)).unwrap_or(run.handed_out);
        let (name, pid) = (&self.seats[seat].spec.name, helper.process.id());
        let start = start.max(run.handed_out);
        let run = Run { job: run.label, seat, helper: name, pid, start, end, outcome };
        // The panic hook has reported it, and the helpers must go on.
        let _ = TaskError::catch(&run.job, || hook(&run));
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.desk.mailbox.close();
        (0..self.seats.len()).for_each(|seat| self.dismiss(seat, None));
        let (deadline, mut events) = (Instant::now() + EXIT_PATIENCE, Vec::new());
        while self.seats.iter().any(|seat| seat.helper.is_some()) && Instant::now() < deadline {
            self.desk.poller.wait(Some(deadline), &mut events);
            let ended = events.drain(..).filter(|event| event.news == News::Exit);
            ended.for_each(|event| self.bury(event.seat));
        }
        let left = self.seats.iter().filter_map(|seat| seat.helper.as_ref()?.gate_seat);
        left.for_each(|gate_seat| self.jobs.gate().free_seat(gate_seat));
    }
}
