//! Does follow-up steps on the thread that caused them, in a loop, so that a chain of any length
//! uses no more stack than one link.

use std::cell::RefCell;
use std::collections::VecDeque;

use super::Task;
use crate::Tier;

pub(super) enum Step {
    Run(Task),
    Cancel(Task),
}

thread_local! {
    /// `Some` while a call further up this thread's stack is working through the steps.
    static STEPS: RefCell<Option<VecDeque<Step>>> = const { RefCell::new(None) };
}

impl Step {
    fn take(self) {
        match self {
            Self::Run(task) => _ = task.try_run(Tier::Background, |_| true),
            Self::Cancel(task) => task.cancel(),
        }
    }
}

pub(super) fn defer(step: Step) {
    let mut step = Some(step);
    let enqueue = |steps: &RefCell<Option<VecDeque<Step>>>| match &mut *steps.borrow_mut() {
        Some(steps) => steps.extend(step.take()),
        idle => *idle = Some(VecDeque::new()),
    };
    // A thread that is ending has no queue left, and takes the step directly.
    let has_queue = STEPS.try_with(enqueue).is_ok();
    let Some(first) = step else { return };
    if !has_queue {
        return first.take();
    }
    let _idle_again = crate::pool::OnExit(|()| drop(STEPS.take()), ());
    first.take();
    while let Some(next) = STEPS.with_borrow_mut(|steps| steps.as_mut()?.pop_front()) {
        next.take();
    }
}
