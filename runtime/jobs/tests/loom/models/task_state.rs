//! One thread at a time has a task's future, no wake or note is lost, and it finishes once.

use std::rc::Rc;

use crate::Tier;
use crate::explore::{Payload, Signal, explore, join, join_all, spawn};
use crate::task_state::{Note, Snapshot, TaskState};

/// A task that is driven as `task/life.rs` drives one, but run by whoever would have queued it.
struct Task {
    state: TaskState,
    /// The future is ready once it sees this many `events`.
    needs: usize,
    events: Signal,
    polls: Payload,
    result: Payload,
    /// What a note stands for.
    beside: Payload,
}

impl Task {
    fn new(queued: bool, needs: usize) -> Rc<Self> {
        let state = TaskState::new(Tier::Background, queued);
        let (events, polls, result, beside) = Default::default();
        Rc::new(Self { state, needs, events, polls, result, beside })
    }

    /// Returns the state before the task finished, if this call finished it.
    fn run(&self) -> Option<Snapshot> {
        loop {
            let claimed = self.state.claim(Tier::Background.into(), Snapshot::is_queued)?;
            self.polls.bump();
            if claimed.is_cancelled() || self.events.get() >= self.needs {
                return Some(self.finish());
            }
            if !self.state.suspend().must_run_again() {
                return None;
            }
        }
    }

    fn finish(&self) -> Snapshot {
        self.result.bump();
        self.state.finish()
    }

    fn wake(&self) {
        self.events.bump();
        if self.state.wake().is_waiting() {
            self.run();
        }
    }

    fn cancel(&self) {
        let before = self.state.cancel();
        if before.is_waiting() || before.is_queued() {
            // Drops the future.
            self.polls.bump();
            self.finish();
        }
    }

    fn assert_finished_once(&self) {
        assert!(self.state.get().is_done());
        assert_eq!(self.result.get(), 1);
    }
}

#[test]
fn a_wake_is_never_lost_whatever_state_it_finds() {
    explore(|| {
        let task = Task::new(true, 2);
        let wakers = [(); 2].map(|()| spawn(&task, Task::wake));
        task.run();
        join_all(wakers);
        task.assert_finished_once();
    });
}

#[test]
fn one_of_two_claims_wins_and_a_handle_that_polls_sees_the_result() {
    explore(|| {
        let task = Task::new(true, 0);
        let runners = [(); 2].map(|()| spawn(&task, Task::run));
        if task.state.get().is_done() {
            assert_eq!(task.result.get(), 1);
        }
        assert_eq!(runners.map(join).iter().flatten().count(), 1);
        assert_eq!(task.polls.get(), 1);
    });
}

#[test]
fn a_cancellation_ends_a_task_that_would_never_be_ready() {
    explore(|| {
        let task = Task::new(true, usize::MAX);
        let others = [spawn(&task, Task::cancel), spawn(&task, Task::wake)];
        task.run();
        join_all(others);
        task.assert_finished_once();
    });
}

#[test]
fn a_promise_is_fulfilled_or_cancelled_but_not_both() {
    explore(|| {
        let task = Task::new(false, 0);
        let canceller = spawn(&task, Task::cancel);
        if task.state.claim(Tier::Background.into(), Snapshot::is_waiting).is_some() {
            task.finish();
        }
        join(canceller);
        task.assert_finished_once();
    });
}

#[test]
fn a_note_is_seen_by_the_finisher_or_else_its_writer_sees_the_result() {
    explore(|| {
        let task = Task::new(true, 0);
        let runner = spawn(&task, |task| {
            let before = task.run().unwrap();
            assert!(!before.has(Note::Awaits) && !before.has(Note::Blocks));
            before.has(Note::Held).then(|| task.beside.get())
        });
        task.beside.bump();
        let result = task.state.note(Note::Held).is_done().then(|| task.result.get());
        assert_eq!(result.xor(join(runner)), Some(1));
    });
}

#[test]
fn a_watcher_is_told_once_of_the_next_suspension_or_wake() {
    explore(|| {
        let task = Task::new(true, 0);
        task.state.claim(Tier::Background.into(), Snapshot::is_queued).unwrap();
        let runner = spawn(&task, |task| {
            let steps = [TaskState::suspend, TaskState::wake];
            steps.map(|step| step(&task.state).has(Note::Watched).then(|| task.beside.get()))
        });
        task.beside.bump();
        let seen = task.state.note(Note::Watched);
        let expected = [seen.is_running(), seen.is_waiting()].map(|told| told.then_some(1));
        assert_eq!(join(runner), expected);
    });
}

#[test]
fn a_raise_is_seen_by_the_waker_or_finds_the_task_queued() {
    explore(|| {
        let task = Task::new(false, 0);
        let raiser = spawn(&task, |task| task.state.raise(Tier::Critical.into()).unwrap());
        let queued_in = task.state.wake().tier();
        task.state.claim(Tier::Normal.into(), Snapshot::is_queued).unwrap();
        assert_eq!(join(raiser).is_waiting(), queued_in == Tier::Critical);
        assert_eq!(task.state.get().tier(), Tier::Critical);
    });
}
