//! What a scheduler reports, so that a trace shows who waited for whom. Games need only
//! [`zone`](crate::zone).

use std::ops::Range;
use std::time::Instant;

pub use crate::trace::{Kind, Urgency};
use crate::{Label, Zone, is_on, local};

/// Describes a zone that is about to be [opened](open).
#[derive(Clone, Copy)]
#[must_use]
pub struct Span {
    pub(crate) label: Label,
    pub(crate) kind: Kind,
    pub(crate) urgency: Option<Urgency>,
    pub(crate) detail: u64,
    pub(crate) started: Option<Instant>,
    pub(crate) is_fleeting: bool,
}

impl Label {
    /// Describes a zone of `kind`, as urgent as the one around it.
    #[inline]
    pub fn span(self, kind: Kind) -> Span {
        Span { label: self, kind, urgency: None, detail: 0, started: None, is_fleeting: false }
    }
}

impl Span {
    /// Sets its tier, and that of the zones inside it.
    #[inline]
    pub fn urgency(self, urgency: impl Into<Urgency>) -> Self {
        Self { urgency: Some(urgency.into()), ..self }
    }

    /// Sets the number whose meaning its [`Kind`] gives.
    #[inline]
    pub fn detail(self, detail: u64) -> Self {
        Self { detail, ..self }
    }

    /// Starts it at `now`, which the caller has just read from the clock.
    #[inline]
    pub fn started(self, now: Instant) -> Self {
        Self { started: Some(now), ..self }
    }

    /// Lets the recorder leave it out if it takes under 1.5 µs.
    #[inline]
    pub fn fleeting(self, is_fleeting: bool) -> Self {
        Self { is_fleeting, ..self }
    }
}

/// Opens the zone that `describe` gives, which is called only if the profiler is on.
#[inline]
pub fn open(describe: impl FnOnce() -> Span) -> Zone {
    Zone::new(if is_on() { local::open(&describe()) } else { None })
}

/// Shows this thread as spinning until it next opens or closes a zone.
#[track_caller]
#[inline]
pub fn spin() {
    if is_on() {
        local::spin(Label::new("spin"));
    }
}

/// Ends [`spin`] on a thread that will open no more zones.
pub fn stop_spinning() {
    if is_on() {
        local::stop_spinning();
    }
}

/// Shows this thread as parked, under `name`.
#[track_caller]
#[inline]
pub fn park(name: &'static str) -> Zone {
    let label = Label::new(name);
    open(|| label.span(Kind::Park).fleeting(true))
}

/// Notes that this thread has made the task, or ended the wait, whose detail is `id`.
#[inline]
pub fn ready(id: u64) {
    if is_on() {
        local::record(|lane| lane.instant(Kind::Ready, None, id));
    }
}

/// The time, if this thread is recorded. It is for [`held`].
#[inline]
pub fn recording_time() -> Option<Instant> {
    is_recorded().then(Instant::now)
}

/// Whether this thread is recorded.
#[inline]
pub fn is_recorded() -> bool {
    recording_number() > 0
}

/// Tells the recording that covers this thread from earlier ones, which have lower numbers. It is
/// zero if there is none.
#[inline]
pub fn recording_number() -> u64 {
    if is_on() { local::recording_number().unwrap_or(0) } else { 0 }
}

/// The time, read once this thread has its ring, so that no frame is charged for making that.
#[inline]
pub fn start_time() -> Instant {
    if is_on() {
        local::record(|_| ());
    }
    Instant::now()
}

/// Notes that the frame which this thread opens at `delay.end` was due at `delay.start`. `period`
/// is in nanoseconds, or zero.
#[inline]
pub fn due(delay: Range<Instant>, period: u64) {
    if is_on() {
        local::record(|lane| lane.due(delay, period));
    }
}

/// Notes that this thread has had the lock `id` from `since` until now.
#[inline]
pub fn held(lock: &Label, id: u64, since: Instant, is_shared: bool) {
    let kind = if is_shared { Kind::SharedHold } else { Kind::Hold };
    let span = lock.span(kind).detail(id).fleeting(true);
    local::record(|lane| lane.finished(&span, since..Instant::now()));
}

/// The number under which this thread's lane keeps a graph's edges, for [`Kind::Graph`].
///
/// Graphs with one `hash` have the same edges, each from a lower node to a higher one.
pub fn shape(hash: u64, nodes: u32, edges: impl Iterator<Item = (u32, u32)> + Clone) -> u32 {
    local::record(|lane| lane.shape(hash, nodes, edges)).unwrap_or(0)
}
