//! When each frame was due.

use std::collections::BTreeMap;

use tactus_profiler::lateness::{Cadence, is_late};
use tactus_profiler::trace::Kind;

use super::{At, Time, Timeline};

#[derive(Clone, Copy)]
pub(super) struct Due {
    at: u64,
    /// Whether the frame's loop said so. Otherwise it follows from the frames before.
    is_stated: bool,
}

impl Timeline {
    /// Works out when each frame was due, as the recorder did while they ran.
    pub(crate) fn set_budget(&mut self, budget: u64) {
        let mut cadences = BTreeMap::<_, Cadence>::new();
        let due = |&frame: &At| {
            let Time { start, end } = self[frame].time;
            let usual = cadences.entry(frame.lane).or_default().add(start..end, budget);
            let notes = self.lanes[frame.lane].notes_during(Time::new(start, start));
            let stated = notes.iter().find(|note| note.kind == Kind::Due).map(|note| note.start);
            (frame, Due { at: stated.unwrap_or(usual), is_stated: stated.is_some() })
        };
        self.dues = self.frames.iter().map(due).collect();
    }

    /// From when `frame` was due until its end.
    pub(crate) fn since_due(&self, frame: At) -> Time {
        Time::new(self.dues[&frame].at, self[frame].time.end)
    }

    /// From when `frame` was due until its start.
    pub(crate) fn delay(&self, frame: At) -> Time {
        Time::new(self.dues[&frame].at, self[frame].time.start)
    }

    pub(crate) fn is_due_stated(&self, frame: At) -> bool {
        self.dues[&frame].is_stated
    }

    pub(crate) fn is_late(&self, frame: At, budget: u64) -> bool {
        let Time { start, end } = self.since_due(frame);
        is_late(start..end, budget)
    }
}
