//! Tells the gate what a thread is doing: urgent work, other work, or waiting.

use std::sync::Arc;

use tactus_platform::gate::{self, Claimant, Gate};

use super::{Context, Duty, Lane, OnExit};

impl Context<'_> {
    /// The lanes whose work this thread takes while it is idle.
    #[inline]
    pub(crate) fn lanes(&self) -> &'static [Lane] {
        // More would only share cores. Each of those threads takes the next job when it is done.
        let is_full = |gate: &Arc<Gate>| gate.urgent_claims() >= self.crew.threads;
        let takes_urgent = !self.is_background_thread()
            || self.duty == Duty::Relief
            || !self.pool.gate.as_ref().is_some_and(is_full);
        let last = if self.duty == Duty::UrgentWork { 1 } else { 2 };
        &[Lane::Urgent, Lane::Other][usize::from(!takes_urgent)..last]
    }

    /// Runs `work` that was taken from `lane`.
    #[inline]
    pub(crate) fn in_lane<R>(&self, lane: Lane, work: impl FnOnce() -> R) -> R {
        if !self.is_background_thread() {
            return work();
        }
        let had_claim = self.claimant.as_ref().is_some_and(Claimant::has_claim);
        let _restore = OnExit(|had_claim| self.note_urgency(had_claim), had_claim);
        self.note_urgency(lane == Lane::Urgent);
        work()
    }

    /// On a background thread, has other background work give way to this thread's, or no longer.
    #[inline]
    pub(crate) fn note_urgency(&self, is_urgent: bool) {
        match &self.claimant {
            Some(claimant) if is_urgent && claimant.has_claim() => claimant.follow(),
            Some(claimant) if is_urgent => claimant.claim(),
            Some(claimant) => claimant.give_up(),
            None => {}
        }
    }

    /// Lets other threads have this core while `park` blocks.
    pub(super) fn while_parked(cx: Option<&Self>, park: impl FnOnce()) {
        gate::Seat::while_parked(|| match cx.and_then(|cx| cx.claimant.as_ref()) {
            Some(claimant) => claimant.while_parked(park),
            None => park(),
        });
    }

    /// Keeps this core for a lock's holder while `wait` blocks on that lock.
    pub(super) fn while_locked_out(cx: Option<&Self>, wait: impl FnOnce()) {
        gate::Seat::while_parked(|| match cx.and_then(|cx| cx.claimant.as_ref()) {
            Some(claimant) => claimant.while_locked_out(wait),
            None => wait(),
        });
    }
}
