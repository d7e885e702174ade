//! Does follow-up steps on the thread that caused them, in a loop, so that a chain of any length
//! uses no more stack than one link.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ptr;

use super::Task;
use crate::Tier;
use crate::pool::OnExit;

pub(super) enum Step {
    Run(Task),
    Cancel(Task),
}

type Steps = RefCell<VecDeque<Step>>;

thread_local! {
    /// Null, or the queue of a call further up this thread's stack that is working through it.
    /// It has no destructor, so it still works while the thread ends.
    static STEPS: Cell<*const Steps> = const { Cell::new(ptr::null()) };
}

fn with_steps<R>(body: impl FnOnce(Option<&Steps>) -> R) -> R {
    // SAFETY: see `STEPS`.
    body(unsafe { STEPS.get().as_ref() })
}

impl Step {
    fn take(self) {
        match self {
            Self::Run(task) => _ = task.try_run(Tier::Background.into(), |_| true),
            Self::Cancel(task) => task.cancel(),
        }
    }
}

pub(super) fn defer(step: Step) {
    with_steps(|steps| match steps {
        Some(steps) => steps.borrow_mut().push_back(step),
        None => {
            let steps = Steps::default();
            let _restore = OnExit(|outer| STEPS.set(outer), STEPS.replace(&steps));
            step.take();
            catch_up();
        }
    });
}

/// Takes the steps that this thread has put off. It must, before it blocks inside one of them.
pub(super) fn catch_up() {
    while let Some(step) = with_steps(|steps| steps?.borrow_mut().pop_front()) {
        step.take();
    }
}
