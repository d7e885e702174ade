//! A lane for work that another process does.

use std::ops::Range;
use std::time::Instant;

use crate::recorder::{LaneWriter, nanos, process_cpu_time_of};
use crate::trace::{Kind, Role, Urgency};
use crate::{GpuLane, Label, Recorder, is_on};

/// Shows a helper process's work on the game's timeline, in Tracy and in traces.
///
/// Tracy takes past times only for GPUs, so there the lane is a GPU context, of which a process can
/// have 255. Keep one lane for each place in a pool, and not for each process that fills it.
pub struct OutsideLane {
    recorded: Option<LaneWriter>,
    shown: Option<GpuLane>,
    /// The process that did the last job, and its CPU time by then.
    used: (u32, u64),
}

impl OutsideLane {
    /// Adds a lane called `name` to the calling thread's recorder, and to Tracy if it is on.
    pub fn new(name: &str) -> Self {
        Self {
            recorded: Recorder::current().and_then(|it| it.add_lane(name, Role::Helper)),
            shown: GpuLane::new(name, nanos(Instant::now()), 1.0).map(GpuLane::of_background_work),
            used: (0, 0),
        }
    }

    /// As [`record`](Self::record), for a job that the process `pid` has just finished. Where the OS
    /// gives that process's CPU time, a trace then shows how much of a core the job had.
    pub fn record_process(&mut self, pid: u32, label: Label, time: Range<Instant>) {
        self.record(label, time.clone());
        if let Some(lane) = &mut self.recorded
            && let Some(total) = process_cpu_time_of(pid)
        {
            let (last, before) = std::mem::replace(&mut self.used, (pid, total));
            let used = total.saturating_sub(if last == pid { before } else { 0 });
            let took = time.end.saturating_duration_since(time.start).as_nanos() as u64;
            lane.stalled(time.end, took.saturating_sub(used));
        }
    }

    /// Adds a finished job. Jobs come in order, and do not overlap.
    pub fn record(&mut self, label: Label, time: Range<Instant>) {
        if !is_on() {
            return;
        }
        let time = time.start..time.end.max(time.start);
        if let Some(lane) = &mut self.recorded {
            lane.urgency = Urgency::Background;
            lane.finished(&label.span(Kind::Job), time.clone());
        }
        if let Some(lane) = &self.shown {
            lane.record(&label, nanos(time.start)..nanos(time.end));
        }
    }
}
