//! Reads what helpers send, and believes none of it unchecked.

use std::io;
use std::time::{Duration, Instant};

use super::Supervisor;
use super::helper::{Phase, Try};
use crate::error::{Failures, quote};
use crate::payload::{Arrival, Sender};
use crate::wire::{Contents, Order, Packet, Refusal, Reply, Terms, VERSION};
use crate::{Cause, Outcome, os};

impl Supervisor {
    pub(super) fn receive(&mut self, seat: usize, packet: &mut [u8]) {
        let helper = self.helper(seat);
        let (len, files) = match helper.process.receive(packet) {
            Ok(received) => received,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return,
            Err(error) => return self.lose_touch(seat, error),
        };
        let handled = match (helper.phase, postcard::from_bytes(&packet[..len])) {
            (Phase::Dismissed, _) => Ok(()),
            (Phase::Starting, Ok(Reply::Ready { version: VERSION })) => return self.welcome(seat),
            (Phase::Running(run), Ok(Reply::Done { took, output })) => {
                self.check(output, files).map(|result| self.finish(seat, run, took, result))
            }
            (_, Ok(_)) => Err(io::Error::other("it was not expected")),
            (_, Err(error)) => Err(io::Error::other(error)),
        };
        if let Err(error) = handled {
            self.dismiss(seat, Some(Cause::BadReply(error.to_string())));
        }
    }

    fn welcome(&mut self, seat: usize) {
        let (pid, gate) = (self.helper(seat).process.id(), self.jobs.gate().clone());
        let gate_seat = gate.reserve_seat(pid);
        let terms = Terms::new(&self.seats[seat].spec, self.settings.limits.memory, gate_seat);
        let helper = self.helper(seat);
        helper.gate_seat = gate_seat;
        let settle = |file: Option<_>| {
            Packet::encode(&Order::Settle(terms)).send_with(helper.process.link(), file.as_ref())
        };
        if let Err(error) = os::gate_file(&gate).and_then(settle) {
            return self.lose_touch(seat, error);
        }
        helper.discard_output();
        helper.enter(Phase::Free);
        self.seats[seat].failed_starts = Failures::default();
        self.desk.change_roster(|roster| {
            roster.helpers.iter_mut().for_each(|listed| listed.is_ready |= listed.pid == pid);
        });
    }

    /// The job's result or why it has none; or an error, if the helper itself is at fault.
    fn check(
        &self,
        output: Result<Contents<'_>, Refusal>,
        files: Vec<os::File>,
    ) -> io::Result<Result<Arrival, Cause>> {
        let limits = &self.settings.limits;
        Ok(Err(match output {
            Ok(contents) if contents.shared_bytes() > limits.result => {
                Cause::TooLarge(limits.result)
            }
            Ok(contents) => return Arrival::accept(&contents, files, Sender::Helper).map(Ok),
            Err(Refusal::Unregistered) => Cause::Unregistered,
            Err(Refusal::OutOfMemory) => Cause::Memory(limits.memory),
            Err(Refusal::Panicked(message)) => Cause::Panicked(quote(&message)),
            Err(Refusal::Transfer(message)) => Cause::Transfer(quote(&message)),
        }))
    }

    fn finish(&mut self, seat: usize, run: Try, took: Duration, result: Result<Arrival, Cause>) {
        let job = self.ledger.close(run.id);
        let outcome = match (&job, &result) {
            (None, _) => Outcome::Unwanted,
            (_, Ok(_)) => Outcome::Delivered,
            (_, Err(cause)) => Outcome::Failed(cause),
        };
        self.report(seat, run, Some(took), outcome);
        self.helper(seat).pass_on_output();
        self.helper(seat).enter(Phase::Free);
        // Before the answer, so that the next call that it prompts finds the helper free.
        self.hand_out(Instant::now());
        let Some(mut job) = job else { return };
        let is_pressing = seat == self.relief() || job.is_frame_work();
        match result {
            Ok(arrival) if arrival.is_small() || is_pressing => (job.answer)(Ok(arrival)),
            Ok(arrival) => self.chores.unpack(job.demand, move || (job.answer)(Ok(arrival))),
            Err(cause) => {
                job.failures.count(&cause);
                job.fail(cause);
            }
        }
    }
}
