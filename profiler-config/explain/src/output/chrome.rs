//! A trace in Chrome's Trace Event Format, which Perfetto opens.

use std::io::{self, BufWriter, Write};

use serde::Serialize;
use tactus_profiler::trace::Kind;

use crate::Analysis;
use crate::path::{Doing, critical_path};
use crate::timeline::Time;

/// The process under which lanes are shown, and that of the tracks which explain them.
const THREADS: u32 = 1;
const FINDINGS: u32 = 2;

/// Perfetto takes a thread's number as unique across processes, and 0 as the kernel's.
#[derive(Clone, Copy, Serialize)]
struct Track {
    pid: u32,
    tid: usize,
}

/// Times are in microseconds.
#[derive(Serialize)]
#[serde(tag = "ph")]
enum Phase {
    #[serde(rename = "M")]
    About,
    #[serde(rename = "X")]
    Bar { ts: f64, dur: f64 },
    #[serde(rename = "C")]
    Plot { ts: f64 },
    #[serde(rename = "i")]
    /// `s` is its scope.
    Message { ts: f64, s: char },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Args<'a> {
    None {},
    Name { name: &'a str },
    Order { sort_index: usize },
    Span { source: &'a str, tier: &'a str },
    Leg { thread: &'a str },
    Plot { value: f64 },
}

#[derive(Serialize)]
struct Event<'a> {
    #[serde(flatten)]
    phase: Phase,
    #[serde(flatten)]
    track: Track,
    name: &'a str,
    args: Args<'a>,
}

impl Analysis {
    /// Writes the whole trace as Chrome trace JSON, with tracks for critical paths and preemption.
    /// It buffers `out` itself.
    pub fn write_chrome_json(&self, out: impl Write) -> io::Result<()> {
        let (timeline, mut out) = (&self.timeline, BufWriter::with_capacity(1 << 16, out));
        let mut before = "{\"traceEvents\":[\n";
        let mut add = |track, phase, name: &str, args: Args| -> io::Result<()> {
            out.write_all(std::mem::replace(&mut before, ",\n").as_bytes())?;
            Ok(serde_json::to_writer(&mut out, &Event { phase, track, name, args })?)
        };
        let micros = |nanos: u64| nanos.saturating_sub(timeline.time.start) as f64 / 1e3;
        let bar = |time: Time| Phase::Bar { ts: micros(time.start), dur: time.len() as f64 / 1e3 };
        let own = |lane: usize| Track { pid: THREADS, tid: 1 + lane };
        let path = Track { pid: FINDINGS, tid: 1 + timeline.lanes.len() };
        let stalls = |lane: usize| Track { tid: path.tid + 1 + lane, ..path };

        for (track, name) in [(own(0), "threads"), (path, "findings")] {
            add(track, Phase::About, "process_name", Args::Name { name })?;
        }
        let names = timeline.lanes.iter().enumerate().flat_map(|(index, lane)| {
            [(own(index), lane.name.clone()), (stalls(index), format!("{} preempted", lane.name))]
        });
        for (track, name) in names.chain([(path, "critical path of late frames".into())]) {
            add(track, Phase::About, "thread_name", Args::Name { name: &name })?;
            add(track, Phase::About, "thread_sort_index", Args::Order { sort_index: track.tid })?;
        }
        for at in timeline.spans(|_| true) {
            let (source, tier) =
                (&timeline.site(at).source, &format!("{:?}", timeline[at].urgency));
            add(
                own(at.lane),
                bar(timeline[at].time),
                &timeline.title(at),
                Args::Span { source, tier },
            )?;
        }
        for (index, lane) in timeline.lanes.iter().enumerate() {
            for time in lane.preempted.within(timeline.time) {
                add(stalls(index), bar(time), "preempted", Args::None {})?;
            }
            for note in lane.notes.iter().filter(|note| note.kind == Kind::Plot) {
                let (ts, value) = (micros(note.end), f64::from_bits(note.detail));
                add(
                    own(index),
                    Phase::Plot { ts },
                    &lane.site(note.site).name,
                    Args::Plot { value },
                )?;
            }
        }
        for (time, lane, text) in self.timed_messages() {
            add(own(lane), Phase::Message { ts: micros(time), s: 't' }, &text, Args::None {})?;
        }
        for leg in self.late().flat_map(|frame| critical_path(timeline, frame)) {
            let name = match leg.doing {
                Doing::Work(at) => timeline.title(timeline.job_of(at)),
                Doing::Queue(wait) | Doing::WaitFor(wait, _) => timeline.title(wait),
                Doing::Delay => "before the frame began".into(),
                Doing::Handover => "handover".into(),
            };
            add(path, bar(leg.time), &name, Args::Leg { thread: &timeline.lanes[leg.lane].name })?;
        }
        out.write_all(b"\n]}\n")?;
        out.flush()
    }
}
