//! The calling thread's side of the profiler: the one place that feeds the recorder and Tracy.

use std::cell::RefCell;
use std::num::NonZero;
use std::time::Instant;

use crate::recorder::{Begun, LaneWriter, nanos};
use crate::span::Span;
use crate::switch::IS_COMPILED_IN;
use crate::trace::{Kind, Role, Urgency};
use crate::{Label, Recorder, tracy};

/// A named thread allocates nothing for zones that nest no deeper.
const USUAL_DEPTH: usize = 64;

thread_local! {
    static LOCAL: RefCell<Local> = const {
        let seat = Seat { recorder: None, lane: None };
        RefCell::new(Local { seat, open: Vec::new(), next: ZoneId::MIN })
    };
}

/// Counts a thread's zones. A [`Zone`](crate::Zone) holds only this, and so fits in a register.
pub(crate) type ZoneId = NonZero<u64>;

struct Local {
    seat: Seat,
    /// Outermost first. Only the last can be a spin.
    open: Vec<Open>,
    next: ZoneId,
}

/// A thread's recorder, and its lane there once it needs one.
#[derive(Default)]
pub(crate) struct Seat {
    recorder: Option<Recorder>,
    lane: Option<LaneWriter>,
}

/// What is needed to end a zone.
struct Open {
    id: ZoneId,
    urgency: Urgency,
    is_spin: bool,
    recorded: Option<Begun>,
    shown: Option<tracy::Shown>,
}

/// Gives `None` while the thread is ending, and if the profiler is compiled out.
#[inline(always)]
fn with<R>(body: impl FnOnce(&mut Local) -> R) -> Option<R> {
    IS_COMPILED_IN.then_some(())?;
    LOCAL.try_with(|local| local.try_borrow_mut().ok().map(|mut local| body(&mut local))).ok()?
}

impl Local {
    #[inline(always)]
    fn urgency(&self) -> Urgency {
        self.open.last().map_or(Urgency::None, |open| open.urgency)
    }

    #[inline(always)]
    fn is_spinning(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_spin)
    }

    #[inline(always)]
    fn lane(&mut self, urgency: Urgency) -> Option<&mut LaneWriter> {
        if self.seat.lane.is_none() && self.seat.recorder.is_some() {
            self.add_default_lane();
        }
        let lane = self.seat.lane.as_mut()?;
        lane.urgency = urgency;
        Some(lane)
    }

    #[cold]
    fn add_default_lane(&mut self) {
        self.name(std::thread::current().name().unwrap_or("unnamed"), Role::Coordinator);
    }

    fn name(&mut self, name: &str, role: Role) {
        self.open.reserve(USUAL_DEPTH);
        match &mut self.seat {
            Seat { lane: Some(lane), .. } => lane.rename(name, role),
            Seat { recorder, lane } => {
                *lane = recorder.as_ref().and_then(|recorder| recorder.add_lane(name, role));
                recorder.take_if(|_| lane.is_none());
            }
        }
    }

    /// The clock is most of what a zone costs, so each call of the profiler reads it once at most.
    #[inline(always)]
    fn time(&self, known: Option<Instant>) -> u64 {
        self.seat.lane.as_ref().map_or(0, |_| nanos(known.unwrap_or_else(Instant::now)))
    }

    #[inline(always)]
    fn open(&mut self, span: &Span) -> ZoneId {
        let (id, urgency) = (self.next, span.urgency.unwrap_or(self.urgency()));
        self.next = id.saturating_add(1);
        self.lane(urgency);
        let now = self.time(span.started);
        if self.is_spinning() {
            self.close_from(self.open.len() - 1, now);
        }
        let shown = tracy::begin_zone(span, urgency);
        let recorded = self.seat.lane.as_mut().map(|lane| lane.begin(span, now));
        self.open.push(Open { id, urgency, is_spin: span.kind == Kind::Spin, recorded, shown });
        id
    }

    /// Ends the zones at `depth` and deeper, innermost first, as Tracy demands.
    #[inline(always)]
    fn close_from(&mut self, depth: usize, now: u64) {
        for open in self.open[depth..].iter().rev() {
            if let Some((begun, lane)) = open.recorded.as_ref().zip(self.seat.lane.as_mut()) {
                lane.end(begun, now);
            }
            open.shown.as_ref().inspect(|shown| tracy::end_zone(shown));
        }
        self.open.truncate(depth);
    }

    fn stop_spinning(&mut self) {
        if self.is_spinning() {
            self.close_from(self.open.len() - 1, self.time(None));
        }
    }
}

#[inline(never)]
pub(crate) fn open(span: &Span) -> Option<ZoneId> {
    with(|local| local.open(span))
}

/// A zone that outlives the one around it has ended with that, and is not found.
#[inline(never)]
pub(crate) fn close(id: ZoneId, now: Option<Instant>) {
    with(|local| {
        if let Some(depth) = local.open.iter().rposition(|open| open.id == id) {
            local.close_from(depth, local.time(now));
        }
    });
}

#[inline(never)]
pub(crate) fn spin(label: Label) {
    if with(|local| local.is_spinning()) == Some(false) {
        open(&label.span(Kind::Spin).fleeting(true));
    }
}

pub(crate) fn stop_spinning() {
    with(Local::stop_spinning);
}

/// Calls `body` with this thread's lane, if it is recorded.
#[inline(never)]
pub(crate) fn record<R>(body: impl FnOnce(&mut LaneWriter) -> R) -> Option<R> {
    with(|local| local.lane(local.urgency()).map(body))?
}

pub(crate) fn recording_number() -> Option<u64> {
    with(|local| local.seat.recorder.as_ref().map(Recorder::number))?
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
            local.stop_spinning();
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
