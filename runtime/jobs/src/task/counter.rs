//! Counts unfinished jobs, and gives fences that open when none is left.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use arc_swap::ArcSwapOption;
use once_cell::race::OnceBox;
use tactus_profiler::Label;

use super::{Handle, Promise, Task, TaskError};
use crate::protocol::tally::Tally;
use crate::{Spawner, Tier};

/// A count of unfinished work: jobs launched on it, and units added by hand. Clones share it.
///
/// ```
/// use tactus_jobs::{Counter, Jobs, Tier};
///
/// let (jobs, baked) = (Jobs::new()?, Counter::new("baked"));
/// for tile in 0..10_000 {
///     baked.launch(&jobs, Tier::Normal, "bake", move || _ = std::hint::black_box(tile));
/// }
/// let saved = baked.fence().then(&jobs, Tier::Normal, "save", |()| "saved");
/// assert_eq!(saved.wait()?, "saved");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Counter(Arc<Shared>);

/// It has no lock, since frames and background jobs share counters.
struct Shared {
    label: Label,
    /// The latest round, which may have ended.
    round: ArcSwapOption<Round>,
    /// How many of the units were added by hand. It orders nothing.
    by_hand: AtomicUsize,
    /// The first failure since a fence last reported one.
    unreported: ArcSwapOption<TaskError>,
}

/// One stretch of time for which the count is above zero.
struct Round {
    tally: Tally<Fence>,
    /// Awaits the round's jobs, and is awaited by its fences, so that tiers and help pass through.
    hub: OnceBox<Promise<()>>,
    /// One of its jobs can run on one thread only, so no job may block on its fences. A hint.
    has_bound_job: AtomicBool,
    /// All of its fences report this, whichever thread opens them.
    failure: OnceBox<TaskError>,
}

type Fence = Arc<Promise<()>>;

impl Shared {
    /// The round that has not ended, with `units` more. With none, a new one has `first` units.
    fn enter(&self, units: usize, first: usize) -> Arc<Round> {
        loop {
            let latest = self.round.load();
            if let Some(round) = latest.as_ref().filter(|round| round.tally.try_raise(units)) {
                return round.clone();
            }
            let (hub, has_bound_job, failure) = Default::default();
            let new = Arc::new(Round { tally: Tally::new(first), hub, has_bound_job, failure });
            let before = self.round.compare_and_swap(&latest, Some(new.clone()));
            if before.as_ref().map(Arc::as_ptr) == latest.as_ref().map(Arc::as_ptr) {
                return new;
            }
        }
    }

    fn hub<'a>(&self, round: &'a Round) -> &'a Task {
        &round.hub.get_or_init(|| Promise::new(self.label, true).0.into()).task
    }

    fn lower(&self, round: &Round, units: usize) {
        if round.tally.lower(units) {
            self.end(round);
        }
    }

    fn end(&self, round: &Round) {
        if let Some(hub) = round.hub.get() {
            hub.settle(|| Ok(Ok(())));
        }
        let mut outcome = None;
        round.tally.waiters.clear(|fence| {
            if !fence.is_cancelled() {
                let outcome = outcome.get_or_insert_with(|| self.report(round.failure.get()));
                fence.settle(|| Ok(outcome.clone()));
            }
        });
    }

    fn report(&self, own: Option<&TaskError>) -> Result<(), TaskError> {
        let earlier =
            self.unreported.load().is_some().then(|| self.unreported.swap(None)).flatten();
        earlier.as_deref().or(own).cloned().map_or(Ok(()), Err)
    }
}

impl Counter {
    /// A counter at zero, called `name` in errors and in the watchdog's reports.
    #[track_caller]
    pub fn new(name: &'static str) -> Self {
        let (round, by_hand, unreported) = Default::default();
        Self(Arc::new(Shared { label: Label::new(name), round, by_hand, unreported }))
    }

    /// The count now.
    pub fn count(&self) -> usize {
        self.0.round.load().as_ref().map_or(0, |round| round.tally.count())
    }

    /// Runs `job` on `jobs`, and counts it until it ends.
    #[track_caller]
    pub fn launch(
        &self,
        jobs: &Spawner,
        tier: Tier,
        name: &'static str,
        job: impl FnOnce() + Send + 'static,
    ) {
        let (label, runner) = (Label::new(name), jobs.runner());
        let round = self.0.enter(1, 1);
        if runner.is_bound() {
            round.has_bound_job.store(true, Relaxed);
        }
        let hub = self.0.hub(&round).clone();
        let unit = Unit { counter: self.clone(), round, outcome: Err(TaskError::Cancelled(label)) };
        let counted = async move { unit.spend(TaskError::catch(&label, job)) };
        let (handle, task) = Handle::new(tier, label, runner, true, counted);
        task.schedule();
        // A thread that is blocked on a fence may be able to run the new job.
        hub.tell_watchers(hub.await_task(&handle.task));
    }

    /// Adds `units` by hand.
    pub fn raise(&self, units: usize) {
        if units > 0 {
            self.0.enter(units, units);
            self.0.by_hand.fetch_add(units, Relaxed);
        }
    }

    /// Takes away `units` that were added by hand.
    ///
    /// # Panics
    ///
    /// If fewer than that are left.
    #[track_caller]
    pub fn lower(&self, units: usize) {
        let lowered = self.0.by_hand.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(units));
        assert!(lowered.is_ok(), "{} was lowered by more than it was raised", self.0.label);
        self.take_away(units);
    }

    /// Takes away up to `units`, whatever added them.
    pub(super) fn take_away(&self, units: usize) {
        if let Some(round) = self.0.round.load_full() {
            self.0.lower(&round, units);
        }
    }

    /// Makes a count of zero one, which only [`take_away`](Self::take_away) lowers.
    pub(super) fn hold_open(&self) {
        self.0.by_hand.store(1, Relaxed);
        self.0.enter(0, 1);
    }

    /// A handle that is done when the count next is zero, which may be now.
    ///
    /// It fails if a counted job has panicked or been cancelled since a fence last said so.
    pub fn fence(&self) -> Handle<()> {
        let round = self.0.round.load_full().filter(|round| round.tally.count() > 0);
        let has_known_producer = self.0.by_hand.load(Relaxed) == 0
            && !round.as_ref().is_some_and(|round| round.has_bound_job.load(Relaxed));
        let (fence, handle) = Promise::new(self.0.label, has_known_producer);
        match round {
            None => fence.fulfil(self.0.report(None)),
            Some(round) => {
                fence.task.await_task(self.0.hub(&round));
                // Waits that were given up would otherwise pile up on a count that never falls.
                let fence = Arc::new(fence);
                if round.tally.enlist(fence.clone(), |fence| !fence.is_cancelled()) {
                    // Only its own, so that the others never wait for this thread.
                    fence.settle(|| Ok(self.0.report(round.failure.get())));
                }
            }
        }
        handle.cancel_on_drop()
    }

    /// Blocks on a [`fence`](Self::fence), and so runs the counted jobs that have not started.
    #[track_caller]
    pub fn wait(&self) -> Result<(), TaskError> {
        self.fence().wait()
    }
}

/// One launched job's place in the count, given up however the job ends.
struct Unit {
    counter: Counter,
    round: Arc<Round>,
    outcome: Result<(), TaskError>,
}

impl Unit {
    fn spend(mut self, outcome: Result<(), TaskError>) -> Result<(), TaskError> {
        self.outcome = outcome;
        Ok(())
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        let shared = &self.counter.0;
        if let Err(error) = &self.outcome {
            self.round.failure.get_or_init(|| error.clone().into());
            shared.unreported.compare_and_swap(&None::<Arc<_>>, Some(Arc::new(error.clone())));
        }
        shared.lower(&self.round, 1);
    }
}
