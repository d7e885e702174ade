//! A lane for work that another process does.

use std::ops::Range;
use std::time::Instant;

use tracy_client::{GpuContext, GpuContextType};

use crate::recorder::{LaneWriter, nanos};
use crate::trace::{Kind, Role, Urgency};
use crate::{Label, Recorder, is_on, tracy};

/// Shows a helper process's work on the game's timeline, in Tracy and in traces.
///
/// Tracy takes past times only for GPUs, so there the lane is a GPU context, of which a process can
/// have 255. Keep one lane for each place in a pool, and not for each process that fills it.
pub struct OutsideLane {
    recorded: Option<LaneWriter>,
    shown: Option<GpuContext>,
}

impl OutsideLane {
    /// Adds a lane called `name` to the calling thread's recorder, and to Tracy if it is on.
    pub fn new(name: &str) -> Self {
        let now = nanos(Instant::now()) as i64;
        let context = |client: tracy_client::Client| {
            client.new_gpu_context(Some(name), GpuContextType::Invalid, now, 1.0).ok()
        };
        Self {
            recorded: Recorder::current().and_then(|it| it.add_lane(name, Role::Helper)),
            shown: tracy::tracy().and_then(context),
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
        let (name, at) = (tracy::shortened(label.name), label.location);
        let context = self.shown.as_ref().filter(|_| tracy::viewer().is_some());
        if let Some(Ok(mut span)) =
            context.map(|it| it.span_alloc(name, name, at.file(), at.line()))
        {
            span.end_zone();
            span.upload_timestamp_start(nanos(time.start) as i64);
            span.upload_timestamp_end(nanos(time.end) as i64);
        }
    }
}
