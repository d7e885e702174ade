//! The questions that can be asked of a trace.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::Serialize;
use tactus_profiler::trace::names::LATENCY;
use tactus_profiler::trace::{Ended, Kind, Trace};

use crate::path::critical_path;
use crate::replay::Dag;
use crate::timeline::{At, Time, Timeline};
use crate::{Cause, LateFrame, ms, percentile};

/// In nanoseconds. Frames that were not paced are held to one frame at 60 Hz.
const USUAL_BUDGET: u64 = 1_000_000_000 / 60;
/// Medians that take a replay are of this many frames at most.
const MOST_REPLAYS: usize = 1000;

/// A trace, ready to be asked about. The [crate's page](crate) has an example.
pub struct Analysis {
    pub(crate) timeline: Timeline,
    pub(crate) budget: u64,
    pub(crate) is_paced: bool,
    pub(crate) ended: Ended,
    pub(crate) cores: u32,
    pub(crate) missing_lanes: u32,
}

/// How long one frame took.
#[derive(Clone, Copy, Debug)]
pub struct FrameTime {
    /// Its number. The first is 1.
    pub frame: u64,
    /// From when it was due until its CPU work was done.
    pub ms: f64,
    /// Whether that is over the budget.
    pub is_late: bool,
}

/// What one thread or helper process did.
#[derive(Clone, Debug, Serialize)]
pub struct ThreadSummary {
    /// Its name.
    pub name: String,
    /// `coordinator`, `worker`, `background`, `device` or `helper`.
    pub role: &'static str,
    /// The share of the time from the first frame to the last in which it worked.
    pub busy: f64,
    /// The zones that it was in when the trace ends, outermost first.
    pub doing: Vec<String>,
    /// For how long it had been in the innermost.
    pub doing_for_ms: Option<f64>,
}

/// Frames were late, and not just for a busy machine. It displays as their explanations.
pub struct OverBudget(pub Vec<LateFrame>);

impl Analysis {
    /// Indexes `trace`. The budget is its frame period, or 1/60 s if frames were not paced.
    pub fn new(trace: &Trace) -> Self {
        let budget = trace.budget.map_or(USUAL_BUDGET, |budget| budget.as_nanos() as u64);
        Self {
            timeline: Timeline::new(trace, budget),
            budget,
            is_paced: trace.budget.is_some(),
            ended: trace.ended,
            cores: trace.cores.max(1),
            missing_lanes: trace.missing_lanes,
        }
    }

    /// Counts frames as late if they end more than `budget` after they were due.
    pub fn with_budget(mut self, budget: Duration) -> Self {
        self.budget = budget.as_nanos().try_into().unwrap_or(u64::MAX);
        self.timeline.set_budget(self.budget);
        self
    }

    /// The frames that the trace holds whole, in order.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = FrameTime> + DoubleEndedIterator {
        self.timeline.frames.iter().map(|&frame| FrameTime {
            frame: self.timeline[frame].detail,
            ms: ms(self.timeline.since_due(frame).len()),
            is_late: self.timeline.is_late(frame, self.budget),
        })
    }

    /// How many frames a second a game showed, if the trace holds two frames or more.
    pub fn shown_per_second(&self) -> Option<f64> {
        let (timeline, [first, .., last]) = (&self.timeline, &self.timeline.frames[..]) else {
            return None;
        };
        let time = Time::new(timeline[*first].time.end + 1, timeline[*last].time.end);
        let shown = timeline.frame_threads().map(|lane| {
            let plots = lane.notes_during(time).iter().filter(|note| note.kind == Kind::Plot);
            plots.filter(|plot| lane.site(plot.site).name == LATENCY).count()
        });
        Some(shown.sum::<usize>() as f64 * 1e9 / (time.len() + 1) as f64)
    }

    /// Explains each late frame, in order.
    pub fn late_frames(&self) -> impl DoubleEndedIterator<Item = LateFrame> {
        self.late().map(|frame| self.explain(frame))
    }

    /// Explains only the last.
    pub fn last_late_frame(&self) -> Option<LateFrame> {
        self.late_frames().next_back()
    }

    /// Fails if any frame was late for a cause other than [`Cause::Preempted`], so that a busy
    /// machine alone fails no test.
    pub fn check_budget(&self) -> Result<(), OverBudget> {
        let late: Vec<_> = self.late_frames().filter(|it| it.cause != Cause::Preempted).collect();
        if late.is_empty() { Ok(()) } else { Err(OverBudget(late)) }
    }

    /// The median frame on `cores`, from 1 to [`MOST_CORES`](crate::MOST_CORES), if there are frames.
    ///
    /// It replays the recorded graphs, loops, joins, scopes, tasks and locks of up to 1,000 frames,
    /// from all parts of the trace. It takes a loop's items and a scope's unnamed jobs to be even.
    /// It leaves out memory bandwidth, clock speed, and code that goes by the number of threads.
    pub fn predict_ms(&self, cores: usize) -> Option<f64> {
        let replay = |frame| Dag::new(&self.timeline, frame, !self.is_paced).time_on(cores);
        percentile(self.replayed().map(replay), 50).map(ms)
    }

    /// Each thread and helper process, frame threads first.
    pub fn threads(&self) -> Vec<ThreadSummary> {
        let (timeline, time) = (&self.timeline, self.framed_time());
        let lanes = timeline.lanes.iter().enumerate().map(|(lane, own)| {
            let spans = (0..own.spans.len()).map(|span| At { lane, span });
            let open: Vec<_> = spans.filter(|&at| !timeline[at].has_ended).collect();
            ThreadSummary {
                name: own.name.clone(),
                role: own.role.name(),
                busy: own.busy(time) as f64 / time.len().max(1) as f64,
                doing: open.iter().map(|&at| timeline.title(at)).collect(),
                doing_for_ms: open
                    .last()
                    .map(|&at| ms(timeline.time.end - timeline[at].time.start)),
            }
        });
        lanes.collect()
    }

    /// The latest value of each plot.
    pub fn plots(&self) -> BTreeMap<String, f64> {
        let mut latest = BTreeMap::new();
        for lane in &self.timeline.lanes {
            for note in lane.notes.iter().filter(|note| note.kind == Kind::Plot) {
                let known = latest.entry(&lane.site(note.site).name).or_insert(note);
                *known = std::cmp::max_by_key(*known, note, |note| note.end);
            }
        }
        latest.into_iter().map(|(name, note)| (name.clone(), f64::from_bits(note.detail))).collect()
    }

    /// The text of each message, in order.
    pub fn messages(&self) -> Vec<String> {
        self.timed_messages().into_iter().map(|message| message.2).collect()
    }

    /// With its time and lane.
    pub(crate) fn timed_messages(&self) -> Vec<(u64, usize, String)> {
        let mut messages = Vec::new();
        for (index, lane) in self.timeline.lanes.iter().enumerate() {
            let groups = lane.notes.chunk_by(|_, next| next.kind == Kind::MoreText);
            for pieces in groups.filter(|pieces| pieces[0].kind == Kind::Message) {
                let bytes: Vec<_> = pieces.iter().flat_map(|it| it.detail.to_le_bytes()).collect();
                let text = String::from_utf8_lossy(&bytes).trim_end_matches('\0').into();
                messages.push((pieces[0].end, index, text));
            }
        }
        messages.sort_by_key(|message| message.0);
        messages
    }

    pub(crate) fn late(&self) -> impl DoubleEndedIterator<Item = At> {
        self.timeline
            .frames
            .iter()
            .copied()
            .filter(|&frame| self.timeline.is_late(frame, self.budget))
    }

    /// One frame from each equal part of the trace. Its place there varies, or a game's own rhythm
    /// could make all of them alike.
    pub(crate) fn replayed(&self) -> impl Iterator<Item = At> {
        /// The golden ratio's fraction, whose multiples fall into no rhythm.
        const SCATTER: f64 = 0.618_033_988_749_895;
        let frames = &self.timeline.frames;
        let parts = frames.chunks(frames.len().div_ceil(MOST_REPLAYS).max(1)).zip(0_u32..);
        parts.map(|(part, at)| {
            part[((f64::from(at) * SCATTER).fract() * part.len() as f64) as usize]
        })
    }

    fn explain(&self, frame: At) -> LateFrame {
        let path = critical_path(&self.timeline, frame);
        LateFrame::new(&self.timeline, frame, &path, self.budget, self.cores)
    }

    /// From the first frame to the last, or with none, the whole trace.
    pub(crate) fn framed_time(&self) -> Time {
        let (timeline, frames) = (&self.timeline, &self.timeline.frames);
        let bounds = frames.first().zip(frames.last());
        bounds.map_or(timeline.time, |(&a, &z)| {
            Time::new(timeline[a].time.start, timeline[z].time.end)
        })
    }
}

impl fmt::Display for OverBudget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|frame| write!(f, "\n{frame}"))
    }
}

/// The explanations, since this is what a failed test prints.
impl fmt::Debug for OverBudget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for OverBudget {}
