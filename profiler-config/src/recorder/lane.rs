//! Writes one lane. It takes no lock.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::block::Block;
use super::load::Load;
use super::names::Names;
use super::stalls::{Stall, Stalls};
use super::{Recorder, nanos, os};
use crate::Label;
use crate::lateness::{Cadence, is_late};
use crate::span::Span;
use crate::trace::definition::pack;
use crate::trace::section::Head;
use crate::trace::{Kind, Record, Role, Urgency};

/// In nanoseconds. A fleeting span that is shorter is left out.
const FLEETING: u64 = 1500;

pub(crate) struct LaneWriter {
    /// Tells it from the process's other lanes.
    id: u32,
    recorder: Recorder,
    block: Arc<Block>,
    head: Head,
    /// That of the records that follow.
    pub(crate) urgency: Urgency,
    depth: u32,
    names: Names,
    stalls: Option<Stalls>,
    load: Load,
    /// When the process last went on after a stop, as far as this lane has noted.
    continued: u64,
    /// When the open frame was due, if its loop has said.
    due: Option<u64>,
    cadence: Cadence,
}

/// A span that has yet to end.
pub(crate) struct Begun {
    lane: u32,
    record: Record,
    outer_depth: u32,
    is_fleeting: bool,
}

impl LaneWriter {
    pub(super) fn new(recorder: Recorder, block: Arc<Block>, role: Role) -> Self {
        static LANES: AtomicU32 = AtomicU32::new(0);
        Self {
            // Relaxed: the numbers need only differ.
            id: LANES.fetch_add(1, Relaxed),
            recorder,
            block,
            head: Head::default(),
            urgency: Urgency::None,
            depth: 0,
            names: Names::new(),
            stalls: (role != Role::Helper).then(|| Stalls::new(nanos(Instant::now()))).flatten(),
            load: Load::default(),
            continued: os::last_continued(),
            due: None,
            cadence: Cadence::default(),
        }
    }

    pub(crate) fn rename(&self, name: &str, role: Role) {
        self.block.section().name(name, role);
    }

    #[inline(always)]
    pub(crate) fn begin(&mut self, span: &Span, now: u64) -> Begun {
        self.note_stall(now);
        if span.kind == Kind::Frame {
            self.load.open_frame(now);
        }
        let site = self.site(&span.label);
        let record = self.record(span.kind, site, now..now, span.detail);
        self.block.section().open(record);
        let outer_depth = self.depth;
        self.depth += 1;
        Begun { lane: self.id, record, outer_depth, is_fleeting: span.is_fleeting }
    }

    #[inline(always)]
    pub(crate) fn end(&mut self, begun: &Begun, now: u64) {
        let &Begun { lane, record, outer_depth, is_fleeting } = begun;
        // It began under another recording, whose names this lane lacks.
        if lane != self.id {
            return;
        }
        let record = Record { end: now.max(record.start), ..record };
        self.depth = outer_depth;
        self.block.section().set_depth(self.depth as usize);
        self.note_stall(record.end);
        self.keep(record, is_fleeting);
        if record.kind == Kind::Frame {
            self.end_frame(record.detail, record.start..record.end);
        }
    }

    #[inline(never)]
    fn end_frame(&mut self, number: u64, time: Range<u64>) {
        if let Some(used) = self.load.close_frame(time.clone()) {
            self.keep(self.record(Kind::Load, 0, time.clone(), used), false);
        }
        self.note_continued(time.end);
        let (shared, budget) = (&self.recorder.0, self.recorder.0.rings.budget());
        let usual = self.cadence.add(time.clone(), budget);
        if budget > 0 && is_late(self.due.unwrap_or(usual)..time.end, budget) {
            shared.last_late_frame.store(number, Relaxed);
        }
        self.due = None;
    }

    /// Notes that the frame which begins at `delay.end` was due at `delay.start`.
    pub(crate) fn due(&mut self, delay: Range<Instant>, period: u64) {
        let (delay, rings) = (nanos(delay.start)..nanos(delay.end), &self.recorder.0.rings);
        // The period may have been stated before the recording began.
        if period > 0 && rings.budget() == 0 {
            rings.set_budget(period);
        }
        self.due = Some(delay.start);
        self.note_stall(delay.end);
        self.keep(self.record(Kind::Due, 0, delay, period), false);
    }

    /// Notes that another process had no core for the last `lost` nanoseconds before `end`.
    pub(crate) fn stalled(&mut self, end: Instant, lost: u64) {
        let end = nanos(end);
        self.keep(self.record(Kind::Stall, 0, end.saturating_sub(lost)..end, lost), false);
    }

    /// Adds something that does not nest.
    pub(crate) fn finished(&mut self, span: &Span, time: Range<Instant>) {
        let (site, time) = (self.site(&span.label), nanos(time.start)..nanos(time.end));
        self.note_stall(time.end);
        self.keep(self.record(span.kind, site, time, span.detail), span.is_fleeting);
    }

    pub(crate) fn instant(&mut self, kind: Kind, label: Option<&Label>, detail: u64) {
        let (site, now) = (label.map_or(0, |label| self.site(label)), nanos(Instant::now()));
        self.note_stall(now);
        self.keep(self.record(kind, site, now..now, detail), false);
    }

    pub(crate) fn message(&mut self, text: &str) {
        let now = nanos(Instant::now());
        self.note_stall(now);
        for (at, word) in pack(text.bytes()).enumerate() {
            let kind = if at == 0 { Kind::Message } else { Kind::MoreText };
            self.keep(self.record(kind, 0, now..now, word), false);
        }
    }

    pub(crate) fn shape(
        &mut self,
        hash: u64,
        nodes: u32,
        edges: impl Iterator<Item = (u32, u32)> + Clone,
    ) -> u32 {
        self.names.shape(self.block.section(), hash, nodes, edges)
    }

    #[inline(always)]
    fn site(&mut self, label: &Label) -> u32 {
        self.names.site(self.block.section(), label)
    }

    #[inline(always)]
    fn record(&self, kind: Kind, site: u32, time: Range<u64>, detail: u64) -> Record {
        let (urgency, depth) = (self.urgency, self.depth.min(u8::MAX.into()) as u8);
        Record { kind, urgency, depth, site, start: time.start, end: time.end, detail }
    }

    #[inline(always)]
    fn keep(&mut self, record: Record, is_fleeting: bool) {
        if !is_fleeting || record.end >= record.start + FLEETING {
            self.block.section().push(&mut self.head, record);
        }
    }

    #[inline(always)]
    fn note_stall(&mut self, now: u64) {
        if self.stalls.as_ref().is_some_and(|stalls| stalls.is_due(now)) {
            self.look_for_stall(now);
        }
    }

    #[cold]
    fn look_for_stall(&mut self, now: u64) {
        let Some(stalls) = &mut self.stalls else { return };
        let (stall, core) = (stalls.look(now), stalls.new_core());
        if let Some(Stall { lost, preempted }) = stall {
            self.keep(self.record(Kind::Stall, 0, now - lost..now, preempted), false);
        }
        if let Some(core) = core {
            self.keep(self.record(Kind::Core, 0, now..now, core), false);
        }
        self.note_continued(now);
    }

    fn note_continued(&mut self, now: u64) {
        let continued = os::last_continued();
        if continued != self.continued && continued <= now {
            self.continued = continued;
            self.keep(self.record(Kind::Continued, 0, continued..now, 0), false);
        }
    }
}

impl Drop for LaneWriter {
    /// A thread that has ended is in no span.
    fn drop(&mut self) {
        self.block.section().set_depth(0);
    }
}
