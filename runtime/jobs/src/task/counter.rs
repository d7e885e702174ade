//! Counts unfinished jobs, and gives fences that open when none is left.

use std::sync::Arc;

use tactus_profiler::Label;

use super::{Handle, Promise, Task, TaskError};
use crate::protocol::tally::Tally;
use crate::protocol::task_state::Note;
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

struct Shared {
    label: Label,
    tally: Tally<Round>,
}

/// What belongs to one stretch of time for which the count is above zero.
#[derive(Default)]
pub(super) struct Round {
    /// Awaits the round's jobs, and is awaited by its fences, so that tiers and help pass through.
    hub: Option<Promise<()>>,
    fences: Vec<Promise<()>>,
    by_hand: usize,
    /// One of its jobs can run on one thread only, so no job may block on its fences.
    has_bound_job: bool,
    /// The first failure, which stays until a fence has reported it.
    error: Option<TaskError>,
}

/// Fences that must be opened, once the lock is released.
struct Ended(Option<Promise<()>>, Vec<Promise<()>>, Option<TaskError>);

impl Round {
    fn hub(&mut self, label: Label) -> Task {
        self.hub.get_or_insert_with(|| Promise::new(label, true).0).task.clone()
    }

    fn end(&mut self) -> Ended {
        let error = self.error.take_if(|_| self.fences.iter().any(|fence| !fence.is_cancelled()));
        self.has_bound_job = false;
        Ended(self.hub.take(), std::mem::take(&mut self.fences), error)
    }
}

impl Ended {
    fn open(self) {
        let Self(hub, fences, error) = self;
        for fence in hub.into_iter().chain(fences) {
            fence.fulfil(error.clone().map_or(Ok(()), Err));
        }
    }
}

impl Counter {
    /// A counter at zero, called `name` in errors and in the watchdog's reports.
    #[track_caller]
    pub fn new(name: &'static str) -> Self {
        Self(Arc::new(Shared { label: Label::new(name), tally: Tally::new(Round::default()) }))
    }

    /// The count now.
    pub fn count(&self) -> usize {
        self.0.tally.count()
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
        let hub = self.0.tally.locked(|count, round| {
            count.raise(1);
            round.has_bound_job |= runner.is_bound();
            round.hub(self.0.label)
        });
        let unit = Unit { counter: self.clone(), outcome: Err(TaskError::Cancelled(label)) };
        let counted = async move { unit.spend(TaskError::catch(&label, job)) };
        let (handle, task) = Handle::new(tier, label, runner, true, counted);
        task.schedule(tier);
        hub.await_task(&handle.task);
        // A thread that is blocked on a fence may be able to run the new job.
        hub.tell_watchers(hub.state.note(Note::Awaits));
    }

    /// Adds `units` by hand.
    pub fn raise(&self, units: usize) {
        self.change_by_hand(|by_hand| {
            by_hand.checked_add(units).filter(|&sum| sum <= isize::MAX as usize)
        })
        .expect("a counter overflowed");
    }

    /// Takes away `units` that were added by hand.
    ///
    /// # Panics
    ///
    /// If fewer than that are left.
    #[track_caller]
    pub fn lower(&self, units: usize) {
        let lowered = self.change_by_hand(|by_hand| by_hand.checked_sub(units));
        assert!(lowered.is_some(), "{} was lowered by more than it was raised", self.0.label);
    }

    /// Sets the number of units that were added by hand, unless `change` gives `None`.
    pub(super) fn change_by_hand(&self, change: impl FnOnce(usize) -> Option<usize>) -> Option<()> {
        let ended = self.0.tally.locked(|count, round| {
            let after = change(round.by_hand)?;
            let before = std::mem::replace(&mut round.by_hand, after);
            count.raise(after.saturating_sub(before));
            Some((after < before && count.lower(before - after)).then(|| round.end()))
        });
        ended.map(|ended| ended.into_iter().for_each(Ended::open))
    }

    /// A handle that is done when the count next is zero, which may be now.
    ///
    /// It fails if a counted job has panicked or been cancelled since a fence last said so.
    pub fn fence(&self) -> Handle<()> {
        let (handle, ended) = self.0.tally.locked(|count, round| {
            let has_known_producer = round.by_hand == 0 && !round.has_bound_job;
            let (fence, handle) = Promise::new(self.0.label, has_known_producer);
            if !count.is_zero() {
                fence.task.await_task(&round.hub(self.0.label));
            }
            // Waits that were given up would otherwise pile up on a count that never falls.
            if round.fences.len() == round.fences.capacity() {
                round.fences.retain(|fence| !fence.is_cancelled());
                round.fences.reserve(round.fences.len());
            }
            round.fences.push(fence);
            (handle.cancel_on_drop(), count.is_zero().then(|| round.end()))
        });
        ended.into_iter().for_each(Ended::open);
        handle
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
        let tally = &self.counter.0.tally;
        if let Err(error) = &self.outcome {
            tally.locked(|_, round| _ = round.error.get_or_insert_with(|| error.clone()));
        }
        tally.lower(Round::end).into_iter().for_each(Ended::open);
    }
}
