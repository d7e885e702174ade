//! Writes one lane. It takes no lock, and allocates nothing for its first 200 labels.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::block::Block;
use super::os::process_cpu_time;
use super::stalls::{Stall, Stalls};
use super::{Recorder, nanos};
use crate::Label;
use crate::span::Span;
use crate::trace::definition::{pack, shape_words, site_words};
use crate::trace::{Kind, Record, Role, Urgency};
use crate::tracy::shortened;

/// In nanoseconds. A fleeting span that is shorter is left out.
const FLEETING: u64 = 1500;

pub(crate) struct LaneWriter {
    /// Tells it from the process's other lanes.
    id: u32,
    recorder: Recorder,
    block: Arc<Block>,
    /// That of the records that follow.
    pub(crate) urgency: Urgency,
    depth: usize,
    /// The number of each definition, or zero if the table had no room for it.
    numbers: FxHashMap<Key, u32>,
    defined: u32,
    stalls: Option<Stalls>,
    /// The process's CPU time as this thread's frame opened.
    frame_cpu: Option<u64>,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    /// The address and length of a name, and the address of a location.
    Site(usize, usize, usize),
    Shape(u64),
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
            urgency: Urgency::None,
            depth: 0,
            numbers: FxHashMap::with_capacity_and_hasher(200, Default::default()),
            defined: 0,
            stalls: (role != Role::Helper).then(|| Stalls::new(nanos(Instant::now()))).flatten(),
            frame_cpu: None,
        }
    }

    pub(crate) fn rename(&self, name: &str, role: Role) {
        self.block.section().name(name, role);
    }

    #[inline]
    pub(crate) fn begin(&mut self, span: &Span) -> Begun {
        let site = self.site(&span.label);
        let now = nanos(span.started.unwrap_or_else(Instant::now));
        self.note_stall(now);
        if span.kind == Kind::Frame {
            self.frame_cpu = process_cpu_time();
        }
        let record = self.record(span.kind, site, now..now, span.detail);
        self.block.section().open(record);
        self.depth += 1;
        Begun {
            lane: self.id,
            record,
            outer_depth: self.depth as u32 - 1,
            is_fleeting: span.is_fleeting,
        }
    }

    #[inline]
    pub(crate) fn end(
        &mut self,
        &Begun { lane, record, outer_depth, is_fleeting }: &Begun,
        now: Instant,
    ) {
        // It began under another recording, whose names this lane lacks.
        if lane != self.id {
            return;
        }
        let record = Record { end: nanos(now).max(record.start), ..record };
        // Zones that are dropped out of order end those inside them.
        self.depth = self.depth.min(outer_depth as usize);
        self.block.section().set_depth(self.depth);
        self.note_stall(record.end);
        self.keep(record, is_fleeting);
        if record.kind == Kind::Frame {
            self.end_frame(record);
        }
    }

    fn end_frame(&mut self, frame: Record) {
        if let Some((before, after)) = self.frame_cpu.take().zip(process_cpu_time()) {
            let used = after.saturating_sub(before);
            self.keep(Record { kind: Kind::Load, detail: used, ..frame }, false);
        }
        self.recorder.frame_ended(frame.detail, frame.end - frame.start);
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
        // Graphs that are built anew each frame must leave room for names.
        let spare = self.block.section().layout.table_words / 4;
        self.number(Key::Shape(hash), spare, || shape_words(nodes, edges))
    }

    #[inline]
    fn site(&mut self, &Label { name, location }: &Label) -> u32 {
        let key = Key::Site(name.as_ptr().addr(), name.len(), ptr::from_ref(location).addr());
        self.number(key, 0, || site_words(shortened(name), location.file(), location.line()))
    }

    #[inline]
    fn number<W: Iterator<Item = u64>>(
        &mut self,
        key: Key,
        spare: usize,
        words: impl FnOnce() -> W,
    ) -> u32 {
        self.numbers.get(&key).copied().unwrap_or_else(|| self.define(key, spare, &mut words()))
    }

    #[cold]
    fn define(&mut self, key: Key, spare: usize, words: &mut dyn Iterator<Item = u64>) -> u32 {
        let section = self.block.section();
        let fits = section.define(words, spare);
        self.defined += u32::from(fits);
        let number = if fits { self.defined } else { 0 };
        // The bound keeps memory flat in a program that makes up names without end.
        if self.numbers.len() < section.layout.table_words {
            self.numbers.insert(key, number);
        }
        number
    }

    #[inline]
    fn record(&self, kind: Kind, site: u32, time: Range<u64>, detail: u64) -> Record {
        let (urgency, depth) = (self.urgency, self.depth.min(u8::MAX.into()) as u8);
        Record { kind, urgency, depth, site, start: time.start, end: time.end, detail }
    }

    #[inline]
    fn keep(&self, record: Record, is_fleeting: bool) {
        if !is_fleeting || record.end >= record.start + FLEETING {
            self.block.section().push(record);
        }
    }

    #[inline]
    fn note_stall(&mut self, now: u64) {
        if let Some(Stall { lost, preempted }) = self.stalls.as_mut().and_then(|it| it.check(now)) {
            self.keep(self.record(Kind::Stall, 0, now - lost..now, preempted), false);
        }
    }
}

impl Drop for LaneWriter {
    /// A thread that has ended is in no span.
    fn drop(&mut self) {
        self.block.section().set_depth(0);
    }
}
