//! A trace in Chrome's Trace Event Format, which Perfetto opens.

use serde_json::{Value, json};
use tactus_profiler::trace::Kind;

use crate::Analysis;
use crate::path::{Doing, critical_path};
use crate::timeline::Time;

/// The process under which lanes are shown, and that of the tracks which explain them.
const THREADS: u32 = 1;
const FINDINGS: u32 = 2;

impl Analysis {
    /// The whole trace as Chrome trace JSON, with tracks for critical paths and preemption.
    pub fn to_chrome_json(&self) -> String {
        let timeline = &self.timeline;
        let micros = |nanos: u64| nanos.saturating_sub(timeline.time.start) as f64 / 1e3;
        let bar = |(pid, tid): (u32, usize), name: &str, time: Time, args: Value| {
            let (ts, dur) = (micros(time.start), time.len() as f64 / 1e3);
            json!({"ph": "X", "pid": pid, "tid": tid, "name": name, "ts": ts, "dur": dur, "args": args})
        };
        let mut text = String::from("{\"traceEvents\":[\n");
        let mut add = |event: Value| text += &format!("{event},\n");
        let mut name_track = |(pid, tid): (u32, usize), name: &str| {
            let about =
                |name, args| json!({"ph": "M", "pid": pid, "tid": tid, "name": name, "args": args});
            add(about("thread_name", json!({"name": name})));
            add(about("thread_sort_index", json!({"sort_index": tid})));
        };
        // Perfetto takes a thread's number as unique across processes, and 0 as the kernel's.
        let own = |lane: usize| (THREADS, 1 + lane);
        let path_track = (FINDINGS, 1 + timeline.lanes.len());
        let stalls = |lane: usize| (FINDINGS, path_track.1 + 1 + lane);
        name_track(path_track, "critical path of late frames");
        for (index, lane) in timeline.lanes.iter().enumerate() {
            name_track(own(index), &lane.name);
            name_track(stalls(index), &format!("{} preempted", lane.name));
        }

        for at in timeline.spans(|_| true) {
            let tier = format!("{:?}", timeline[at].urgency);
            let args = json!({"source": timeline.site(at).source, "tier": tier});
            add(bar(own(at.lane), &timeline.title(at), timeline[at].time, args));
        }
        for (index, lane) in timeline.lanes.iter().enumerate() {
            for time in lane.preempted.within(timeline.time) {
                add(bar(stalls(index), "preempted", time, json!({})));
            }
            for note in lane.notes.iter().filter(|note| note.kind == Kind::Plot) {
                let (name, args) =
                    (&lane.site(note.site).name, json!({"value": f64::from_bits(note.detail)}));
                add(
                    json!({"ph": "C", "pid": THREADS, "name": name, "ts": micros(note.end), "args": args}),
                );
            }
        }
        for (time, lane, message) in self.timed_messages() {
            let (pid, tid) = own(lane);
            add(
                json!({"ph": "i", "s": "t", "pid": pid, "tid": tid, "name": message, "ts": micros(time)}),
            );
        }
        for leg in self.late().flat_map(|frame| critical_path(timeline, frame)) {
            let name = match leg.doing {
                Doing::Work(at) => timeline.title(timeline.job_of(at)),
                Doing::Queue(wait) | Doing::WaitFor(wait, _) => timeline.title(wait),
                Doing::Handover => "handover".into(),
            };
            add(bar(path_track, &name, leg.time, json!({"thread": timeline.lanes[leg.lane].name})));
        }
        let process = |pid, name| json!({"ph": "M", "pid": pid, "name": "process_name", "args": {"name": name}});
        format!("{text}{},\n{}\n]}}\n", process(THREADS, "threads"), process(FINDINGS, "findings"))
    }
}
