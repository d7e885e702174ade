//! Frames that were never shown, and what kept the GPU thread from them.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use tactus_profiler::trace::Kind;
use tactus_profiler::trace::names::{DRAW_FRAME, GPU_THREAD, SKIPPED_FRAMES, UNDRAWN_FRAMES};

use crate::timeline::{At, Site, Time, Timeline};
use crate::words::{Named, count};
use crate::{Analysis, ranked};

/// A frame is given up when those before it have been with the GPU for about this many periods.
const PERIODS_BEHIND: u64 = 2;

const DRAW_LESS: &str = "Draw less, shrink the window, or on a real GPU set `quality = \"fast\"` in \
    `tactus.toml`. Tracy times each pass on the GPU.";
const USE_A_CHORE: &str = "Frames wait behind each call to the GPU thread. Make long work a `Chore`, \
    which takes turns with them, or lower the upload budget.";
const FREE_A_CORE: &str = "Close other programs, or give the GPU thread a higher priority or a core \
    of its own in `tactus.toml`.";
const STILL_STARTING: &str = "Look at the driver: it may be opening or resetting the device.";

/// Paced frames that were never shown for one reason. It displays as a line.
///
/// They are not [late](crate::LateFrame): the simulation went on, and the picture fell behind.
#[derive(Clone, Debug, Serialize)]
pub struct Undrawn {
    /// How many ran and were not shown.
    pub frames: u64,
    /// How many more never ran, because their slots passed while a window waited for the GPU.
    pub skipped: u64,
    /// The number of the frame in or before which it first happened.
    pub first_frame: u64,
    /// The zone that the GPU thread spent most of the time in, or `preempted`, or `unknown`.
    pub culprit: String,
    /// The `file:line` to look at, if there is one.
    pub source: Option<String>,
    /// What happened, in plain words.
    pub explanation: String,
    /// What to try.
    pub advice: &'static str,
}

/// What took the GPU thread's time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Holdup<'a> {
    Call(&'a Site),
    Preempted,
    Unknown,
}

#[derive(Default)]
struct Tally<'a> {
    frames: u64,
    skipped: u64,
    first_at: Option<u64>,
    /// Nanoseconds in each zone inside a call, and under `None` in the call itself.
    parts: BTreeMap<Option<&'a Site>, u64>,
}

impl Analysis {
    /// The frames that the GPU was too far behind to show, by reason, with the commonest first.
    pub fn undrawn(&self) -> Vec<Undrawn> {
        let timeline = &self.timeline;
        let gpu = timeline.lanes.iter().position(|lane| lane.name == GPU_THREAD);
        let mut tallies = BTreeMap::<_, Tally>::new();
        let undrawn =
            self.losses(UNDRAWN_FRAMES).into_iter().map(|(time, frames)| (time, frames, 0));
        let skipped = self.losses(SKIPPED_FRAMES).into_iter().map(|(time, slots)| (time, 0, slots));
        for (time, frames, skipped) in undrawn.chain(skipped) {
            let spent = gpu.map(|lane| spent(timeline, lane, time)).unwrap_or_default();
            let worst = ranked(spent.iter().map(|&(holdup, _, nanos)| (holdup, nanos)));
            let worst = worst.first().map_or(Holdup::Unknown, |worst| worst.0);
            let tally = tallies.entry(worst).or_default();
            tally.frames = tally.frames.saturating_add(frames);
            tally.skipped = tally.skipped.saturating_add(skipped);
            tally.first_at = Some(tally.first_at.map_or(time.end, |at| at.min(time.end)));
            for (_, zone, nanos) in spent.into_iter().filter(|part| part.0 == worst) {
                *tally.parts.entry(zone).or_default() += nanos;
            }
        }
        let told = tallies.into_iter().map(|(holdup, tally)| Undrawn::new(timeline, holdup, tally));
        let mut undrawn: Vec<_> = told.collect();
        undrawn.sort_by_key(|it| std::cmp::Reverse(it.frames.saturating_add(it.skipped)));
        undrawn
    }

    /// Each time that the total in the plot `name` rose: the stretch that led to it, and by how much.
    fn losses(&self, name: &str) -> Vec<(Time, u64)> {
        let mut totals = Vec::new();
        for lane in self.timeline.frame_threads() {
            let plots = lane.notes.iter().filter(|note| note.kind == Kind::Plot);
            let plots = plots.filter(|plot| lane.site(plot.site).name == name);
            totals.extend(plots.map(|plot| (plot.end, f64::from_bits(plot.detail) as u64)));
        }
        totals.sort_unstable();
        // The first total also counts the frames that the recorder has dropped.
        let dropped = totals.first().filter(|_| self.timeline.has_dropped_frames);
        let mut before = (0, dropped.map_or(0, |first| first.1.saturating_sub(1)));
        let losses = totals.into_iter().map(|(at, total)| {
            let (last, earlier) = std::mem::replace(&mut before, (at, total));
            let since = at.saturating_sub(self.budget.saturating_mul(PERIODS_BEHIND));
            (Time::new(since.max(last), at), total.saturating_sub(earlier))
        });
        losses.filter(|loss| loss.1 > 0).collect()
    }
}

/// How `lane` spent `time`: on what, in which zone inside that, and for how long.
fn spent(timeline: &Timeline, lane: usize, time: Time) -> Vec<(Holdup<'_>, Option<&Site>, u64)> {
    let own = &timeline.lanes[lane];
    let calls = own.slices_during(time).iter().filter_map(|slice| {
        let inner = At { lane, span: slice.span };
        let call = timeline.stack(inner).last().filter(|&it| !timeline[it].kind.is_idle())?;
        let zone = (inner != call).then(|| timeline.site(inner));
        Some((Holdup::Call(timeline.site(call)), zone, own.own_time(slice.time.within(time))))
    });
    calls.chain([(Holdup::Preempted, None, own.preempted.total(time))]).collect()
}

impl Undrawn {
    fn new(timeline: &Timeline, holdup: Holdup, tally: Tally) -> Self {
        let Tally { frames, skipped, first_at, parts } = tally;
        let (culprit, source, explanation, advice) = match holdup {
            Holdup::Call(site) => {
                let zone = ranked(parts).first().and_then(|longest| longest.0);
                let zone = zone.map(|zone| format!(", mostly in {}", Named(&zone.name)));
                let text = format!("was busy with {site}{}", zone.unwrap_or_default());
                let advice = if site.name == DRAW_FRAME { DRAW_LESS } else { USE_A_CHORE };
                (&*site.name, Some(site.source.clone()).filter(|it| !it.is_empty()), text, advice)
            }
            Holdup::Preempted => ("preempted", None, "was kept off its core".into(), FREE_A_CORE),
            Holdup::Unknown => ("unknown", None, "was in no recorded zone".into(), STILL_STARTING),
        };
        let all = &timeline.frames;
        let first = all.partition_point(|&frame| Some(timeline[frame].time.end) < first_at);
        Self {
            frames,
            skipped,
            first_frame: all.get(first).or(all.last()).map_or(0, |&frame| timeline[frame].detail),
            culprit: culprit.into(),
            source,
            explanation: format!("The GPU thread {explanation}."),
            advice,
        }
    }
}

impl fmt::Display for Undrawn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { frames, skipped, first_frame, explanation, advice, .. } = self;
        let mut frames = count(*frames, "frame");
        if *skipped > 0 {
            frames += &format!(" and {}", count(*skipped, "empty slot"));
        }
        write!(f, "{frames}, from frame {first_frame}. {explanation} Try: {advice}")
    }
}
