//! The calling thread's side of the profiler: the one place that feeds the recorder and Tracy.

use std::cell::RefCell;
use std::time::Instant;

use crate::recorder::{Begun, LaneWriter};
use crate::span::Span;
use crate::trace::{Kind, Role, Urgency};
use crate::{IS_COMPILED_IN, Label, Recorder, tracy};

thread_local! {
    static LOCAL: RefCell<Local> = RefCell::default();
}

#[derive(Default)]
struct Local {
    seat: Seat,
    /// That of the innermost zone.
    urgency: Urgency,
    spin: Option<Open>,
}

/// A thread's recorder, and its lane there once it needs one.
#[derive(Default)]
pub(crate) struct Seat {
    recorder: Option<Recorder>,
    lane: Option<LaneWriter>,
}

/// What is needed to end a zone.
pub(crate) struct Open {
    recorded: Option<Begun>,
    shown: Option<tracy::Shown>,
    outer_urgency: Urgency,
}

/// Gives `None` while the thread is ending, and if the profiler is compiled out.
#[inline]
fn with<R>(body: impl FnOnce(&mut Local) -> R) -> Option<R> {
    IS_COMPILED_IN.then_some(())?;
    LOCAL.try_with(|local| local.try_borrow_mut().ok().map(|mut local| body(&mut local))).ok()?
}

impl Local {
    #[inline]
    fn lane(&mut self) -> Option<&mut LaneWriter> {
        if self.seat.lane.is_none() && self.seat.recorder.is_some() {
            self.name(std::thread::current().name().unwrap_or("unnamed"), Role::Coordinator);
        }
        let lane = self.seat.lane.as_mut()?;
        lane.urgency = self.urgency;
        Some(lane)
    }

    #[cold]
    fn name(&mut self, name: &str, role: Role) {
        match &mut self.seat {
            Seat { lane: Some(lane), .. } => lane.rename(name, role),
            Seat { recorder, lane } => {
                *lane = recorder.as_ref().and_then(|recorder| recorder.add_lane(name, role));
                recorder.take_if(|_| lane.is_none());
            }
        }
    }

    fn open(&mut self, span: &Span) -> Open {
        self.stop_spinning(span.started);
        let outer_urgency = self.urgency;
        self.urgency = span.urgency.unwrap_or(outer_urgency);
        let shown = tracy::begin_zone(span, self.urgency);
        Open { recorded: self.lane().map(|lane| lane.begin(span)), shown, outer_urgency }
    }

    fn close(&mut self, open: &Open, now: Option<Instant>) {
        self.urgency = open.outer_urgency;
        if let Some((begun, lane)) = open.recorded.as_ref().zip(self.seat.lane.as_mut()) {
            lane.end(begun, now.unwrap_or_else(Instant::now));
        }
        open.shown.inspect(|&shown| tracy::end_zone(shown));
    }

    #[inline]
    fn stop_spinning(&mut self, now: Option<Instant>) {
        if let Some(spin) = self.spin.take() {
            self.close(&spin, now);
        }
    }
}

#[inline(never)]
pub(crate) fn open(span: &Span) -> Option<Open> {
    with(|local| local.open(span))
}

#[inline(never)]
pub(crate) fn close(open: &Open, now: Option<Instant>) {
    with(|local| {
        local.stop_spinning(now);
        local.close(open, now);
    });
}

#[inline(never)]
pub(crate) fn spin(label: Label) {
    with(|local| {
        if local.spin.is_none() {
            local.spin = Some(local.open(&label.span(Kind::Spin).fleeting(true)));
        }
    });
}

pub(crate) fn stop_spinning() {
    with(|local| local.stop_spinning(None));
}

/// Calls `body` with this thread's lane, if it is recorded.
#[inline(never)]
pub(crate) fn record<R>(body: impl FnOnce(&mut LaneWriter) -> R) -> Option<R> {
    with(|local| local.lane().map(body))?
}

pub(crate) fn has_recorder() -> bool {
    with(|local| local.seat.recorder.is_some()).unwrap_or(false)
}

pub(crate) fn recorder() -> Option<Recorder> {
    with(|local| local.seat.recorder.clone())?
}

impl Seat {
    pub(crate) fn of(recorder: Recorder) -> Self {
        Self { recorder: Some(recorder), lane: None }
    }

    /// Makes this the calling thread's seat, and returns the one that it had.
    pub(crate) fn take_up(self) -> Self {
        let swap = |local: &mut Local| {
            local.stop_spinning(None);
            std::mem::replace(&mut local.seat, self)
        };
        with(swap).unwrap_or_default()
    }
}

/// Gives the calling thread its name on the timeline.
pub fn name_thread(name: &str) {
    name_thread_as(name, "");
}

/// As [`name_thread`], with the role that places it: `coordinator`, `worker` or `background`. A
/// thread with any other role stands for a device.
///
/// This makes the thread's ring, so call it before lowering the thread's priority.
pub fn name_thread_as(name: &str, role: &str) {
    let role = Role::named(role);
    tracy::name_thread(name, role);
    with(|local| local.name(name, role));
}
