//! Decides which helper gets which job.

use std::mem;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tactus_jobs::Tier;

use super::Supervisor;
use super::desk::Mail;
use super::helper::{Phase, Try};
use super::ledger::JobId;
use super::vigil::Pace;
use crate::Cause;
use crate::job::Input;
use crate::wire::Packet;

/// How long the relief takes all new jobs before starved helpers get another chance.
pub(super) const RELIEF_SHIFT: Duration = Duration::from_secs(2);

impl Supervisor {
    pub(super) fn read(&mut self, mail: Mail) {
        match mail {
            Mail::Queue(job) => self.ledger.queue(job),
            Mail::Sent(job, link, handed_out) => {
                let mut helpers = self.seats.iter_mut().filter_map(|seat| seat.helper.as_mut());
                match helpers.find(|helper| Arc::ptr_eq(helper.process.link(), &link)) {
                    Some(helper) if matches!(helper.phase, Phase::Offered) => {
                        let (label, id) = (job.label, self.ledger.note_sent(job));
                        helper.enter(Phase::Running(Try { id, label, handed_out }));
                    }
                    _ => self.ledger.queue(job),
                }
            }
            Mail::Packed(id, packet) => {
                let is_kept = |phase| matches!(phase, Some(Phase::Reserved(kept)) if kept == id);
                self.store_input(id, packet);
                match self.seats.iter().position(|seat| is_kept(seat.phase())) {
                    Some(seat) => self.give(seat, id),
                    None => self.ledger.put_back(id),
                }
            }
        }
    }

    /// Gives jobs to the free helpers, and offers those that are left to callers.
    pub(super) fn hand_out(&mut self, now: Instant) {
        let relief = self.relief();
        self.relieved_until.take_if(|until| *until <= now);
        let is_relieving = self.relieved_until.is_some()
            || self.seats[..relief].iter().all(|seat| seat.is_broken());
        if let Some((urgency, id)) = self.most_urgent_laggard()
            && self.ledger.most_urgent() <= Some(urgency)
            && self.claim(relief)
        {
            self.give(relief, id);
        }
        while let Some((is_urgent, _)) = self.ledger.most_urgent() {
            let first = (is_urgent || is_relieving).then_some(relief);
            let others = (0..relief).filter(|_| is_urgent || !is_relieving);
            let Some(seat) = first.into_iter().chain(others).find(|&seat| self.claim(seat)) else {
                break;
            };
            self.ledger.take_next().into_iter().for_each(|id| self.give(seat, id));
        }
        for seat in 0..=relief {
            if is_relieving && seat != relief {
                self.claim(seat);
            } else if let Some(Phase::Free) = self.seats[seat].phase() {
                self.helper(seat).enter(Phase::Offered);
                let link = self.helper(seat).process.link().clone();
                self.desk.hooks[seat].store(Some(link));
            }
        }
    }

    /// A job that a background helper is too short of CPU time for. That helper carries on while
    /// the relief starts afresh, and the first to finish delivers.
    fn most_urgent_laggard(&mut self) -> Option<((bool, Tier), JobId)> {
        let background = &self.seats[..self.seats.len() - 1];
        let laggards = background.iter().filter_map(|seat| {
            let helper = seat.helper.as_ref().filter(|helper| helper.vigil.pace > Pace::Good)?;
            let Phase::Running(run) = helper.phase else { return None };
            let job = self.ledger.wanted(run.id)?;
            (job.is_frame_work() || helper.vigil.pace == Pace::Starved)
                .then_some((job.urgency(), run.id))
        });
        laggards.max_by_key(|&(urgency, id)| (urgency, std::cmp::Reverse(id)))
    }

    /// Whether the helper is free, having taken its link off the hook.
    fn claim(&mut self, seat: usize) -> bool {
        if self.desk.hooks[seat].take().is_some() {
            self.helper(seat).enter(Phase::Free);
        }
        matches!(self.seats[seat].phase(), Some(Phase::Free))
    }

    /// Sends a job that is out to a helper that is free or kept for it, packing its input first.
    fn give(&mut self, seat: usize, id: JobId) {
        let is_relief = seat == self.relief();
        self.helper(seat).enter(Phase::Free);
        let Some(job) = self.ledger.wanted(id) else { return drop(self.ledger.close(id)) };
        if let Input::Packed(packet) = &job.input {
            let run = Try { id, label: job.label, handed_out: Instant::now() };
            let packet = packet.clone();
            let helper = self.helper(seat);
            helper.enter(Phase::Running(run));
            if let Err(error) = packet.send(helper.process.link()) {
                self.lose_touch(seat, error);
            }
        } else if let Input::Loose(pack) = mem::replace(&mut job.input, Input::Packing) {
            // What goes to the relief is frame work, or would starve on a background thread too.
            if is_relief || job.is_frame_work() {
                self.store_input(id, pack());
                return self.give(seat, id);
            }
            let desk = self.desk.clone();
            let chore = move || desk.post(Mail::Packed(id, pack()));
            self.chores.pack(job.demand.clone(), chore);
            self.helper(seat).enter(Phase::Reserved(id));
        }
    }

    fn store_input(&mut self, id: JobId, packet: Result<Arc<Packet>, Cause>) {
        match (packet, self.ledger.wanted(id)) {
            (Ok(packet), Some(job)) => job.input = Input::Packed(packet),
            (Ok(_), None) => {}
            (Err(cause), _) => {
                self.ledger.close(id).into_iter().for_each(|job| job.fail(cause.clone()))
            }
        }
    }
}
