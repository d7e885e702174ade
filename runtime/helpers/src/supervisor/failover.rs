//! Notices helpers that have failed, saves their jobs, and replaces them.

use std::io;
use std::time::{Duration, Instant};

use super::Supervisor;
use super::dispatch::RELIEF_SHIFT;
use super::helper::{Helper, Phase, Try};
use super::vigil::Pace;
use crate::{Cause, HelperReport, Outcome, os};

impl Supervisor {
    /// The watchdog.
    pub(super) fn look(&mut self, now: Instant) {
        let (relief, spare) = (self.relief(), self.spare.lap(&self.jobs));
        for seat in 0..=relief {
            let Some(helper) = self.seats[seat].helper.as_mut() else { continue };
            if !helper.is_busy() {
                continue;
            }
            let had_its_chance = helper.vigil.has_looked();
            let verdict = helper.look(&self.settings.limits, self.jobs.gate(), spare);
            let is_starved = helper.vigil.pace == Pace::Starved && seat != relief;
            let is_unwanted =
                matches!(helper.phase, Phase::Running(run) if self.ledger.wanted(run.id).is_none());
            if is_starved {
                self.relieved_until = Some(now + RELIEF_SHIFT);
            }
            match verdict {
                Err(cause) => self.dismiss(seat, Some(cause)),
                // A starved helper wastes nothing, and its replacement would only starve too.
                Ok(()) if is_unwanted && had_its_chance && !is_starved => self.dismiss(seat, None),
                Ok(()) => {}
            }
        }
    }

    /// For a link that fails. If the helper has only gone, its exit will say why.
    pub(super) fn lose_touch(&mut self, seat: usize, error: io::Error) {
        if os::is_hang_up(&error) {
            self.helper(seat).process.kill();
        } else {
            self.dismiss(seat, Some(Cause::transfer(error)));
        }
    }

    /// Kills a helper for `failure`, or else because its work is not wanted, and sees to its job.
    pub(super) fn dismiss(&mut self, seat: usize, failure: Option<Cause>) {
        let Some(helper) = &mut self.seats[seat].helper else { return };
        let phase = helper.phase;
        if matches!(phase, Phase::Dismissed) {
            return;
        }
        self.desk.hooks[seat].store(None);
        helper.process.kill();
        helper.enter(Phase::Dismissed);
        self.seats[seat].has_failed = failure.is_some();
        match (phase, failure) {
            (Phase::Running(run), Some(cause)) => self.retry(seat, run, cause),
            (Phase::Running(run), None) => {
                self.report(seat, run, None, Outcome::Unwanted);
                self.ledger.close(run.id);
            }
            (Phase::Starting, Some(cause)) => self.count_failed_start(seat, cause),
            _ => {}
        }
    }

    fn retry(&mut self, seat: usize, run: Try, cause: Cause) {
        self.report(seat, run, None, Outcome::Failed(&cause));
        let Some(job) = self.ledger.wanted(run.id) else { return drop(self.ledger.close(run.id)) };
        job.failures.count(&cause);
        let has_it = |phase| matches!(phase, Some(Phase::Running(other)) if other.id == run.id);
        if job.failures.reach(self.settings.limits.faults, self.settings.limits.kills) {
            if let Some(job) = self.ledger.close(run.id) {
                job.fail(cause);
            }
        } else if !self.seats.iter().any(|seat| has_it(seat.phase())) {
            self.ledger.put_back(run.id);
        }
    }

    /// Fails the queued jobs, once no seat has any prospect of a helper.
    fn count_failed_start(&mut self, seat: usize, cause: Cause) {
        self.seats[seat].failed_starts.count(&cause);
        while self.seats.iter().all(|seat| seat.is_broken())
            && let Some(id) = self.ledger.take_next()
        {
            if let Some(job) = self.ledger.close(id) {
                job.fail(Cause::Start(Box::new(cause.clone())));
            }
        }
    }

    /// For a helper that has ended.
    pub(super) fn bury(&mut self, seat: usize) {
        let limits = self.settings.limits;
        let pid = self.helper(seat).process.id();
        let cpu_time = os::cpu_time(pid).unwrap_or_default();
        self.desk.change_roster(|roster| {
            roster.helpers.retain(|listed| listed.pid != pid);
            roster.past_cpu_time += cpu_time;
        });
        if let Some(gate_seat) = self.helper(seat).gate_seat.take() {
            self.jobs.gate().free_seat(gate_seat);
        }
        let helper = self.helper(seat);
        let status = helper.process.reap();
        let cause = helper.cause_of_death(status, &limits);
        self.dismiss(seat, Some(cause));
        self.seats[seat].helper = None;
    }

    /// Starts a helper in one empty seat that may have one, and says when the next may.
    pub(super) fn refill_seats(&mut self, now: Instant) -> Option<Instant> {
        let jobs_wait = self.ledger.most_urgent().is_some();
        let seats = self.seats.iter().enumerate();
        let empty =
            seats.filter(|(_, seat)| seat.helper.is_none() && (jobs_wait || !seat.is_broken()));
        let (due, seat) = empty.map(|(number, seat)| (seat.starts.next, number)).min()?;
        if due <= now {
            self.start(seat, now);
        }
        Some(due)
    }

    fn start(&mut self, number: usize, now: Instant) {
        let _zone = tactus_profiler::zone("start a helper");
        let seat = &mut self.seats[number];
        seat.starts.count(now);
        let launch = os::Launch {
            program: &self.program,
            arguments: &self.settings.arguments,
            spec: &seat.spec,
            seat: number,
        };
        match os::Process::start(&launch, &self.desk.poller) {
            Ok(process) => {
                let (name, pid) = (seat.spec.name.clone(), process.id());
                let listed = HelperReport { name, pid, is_ready: false, cpu_time: Duration::ZERO };
                self.desk.change_roster(|roster| {
                    roster.restarts += u64::from(std::mem::take(&mut seat.has_failed));
                    roster.helpers.push(listed);
                });
                seat.helper = Some(Helper::new(process));
            }
            Err(error) => self.count_failed_start(number, Cause::Spawn(error.to_string())),
        }
    }
}
