//! One late frame, explained.

use std::fmt;

use serde::{Serialize, Serializer};
use tactus_profiler::trace::Kind;

use crate::doubt::doubt;
use crate::path::{Doing, Leg};
use crate::story::{Story, Teller};
use crate::timeline::{At, Timeline};
use crate::verdict::judge;
use crate::waits::Outsider;
use crate::words::{Named, chain};
use crate::{ms, ranked};

/// A job that has less of the frame than one part in this many is not listed in its path.
const SMALLEST_PART: u64 = 100;

/// Why a frame was late.
///
/// The analysis walks back from the frame's end, and crosses to another thread wherever that ended
/// a wait. It divides this path, from when the frame was due, among stops, preemption, waits and work.
/// The time that the program took to begin the frame counts as a wait. The first rule that fits holds:
///
/// 1. A stop took over half of the frame, or is what made it late: `Stopped`.
/// 2. Without the preemption the frame fits: `Preempted`.
/// 3. Without its extra steps it fits: `CatchUp`.
/// 4. One wait outweighs the work's fault, or covers the overrun and a fifth of the budget: that wait's cause.
/// 5. The work can be shared out, and kept the threads busy for 70% of the frame: `Overload`.
/// 6. One job exceeds the budget, has 60% of the work, or covers the overrun and is 2.5 times any
///    other: `LongJob`.
/// 7. Otherwise `SerialChain`.
///
/// Preemption is measured on Linux and Android, by each thread's CPU time and run-queue delay.
/// Where the kernel keeps no such delay, only a thread that did not also sleep is seen to be preempted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// It waited for a job of a lower tier, had to run one that was overdue, or waited for a lock
    /// that one held.
    Inversion,
    /// Its jobs took turns at one lock.
    Convoy,
    /// One job took too long.
    LongJob,
    /// Many jobs ran one after another.
    SerialChain,
    /// It waited for a device or a helper process.
    DeviceWait,
    /// It would have been on time if its threads had kept their cores.
    Preempted,
    /// It kept every thread busy, and still did not fit.
    Overload,
    /// It ran extra steps for an earlier stall.
    CatchUp,
    /// It lost its time while the whole process was stopped or suspended.
    Stopped,
    /// It began late because of the program's own code.
    BetweenFrames,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Inversion => "inversion",
            Self::Convoy => "convoy",
            Self::LongJob => "long-job",
            Self::SerialChain => "serial-chain",
            Self::DeviceWait => "device-wait",
            Self::Preempted => "preempted",
            Self::Overload => "overload",
            Self::CatchUp => "catch-up",
            Self::Stopped => "stopped",
            Self::BetweenFrames => "between-frames",
        })
    }
}

impl Serialize for Cause {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A frame that ended more than its budget after it was due. It displays as a paragraph.
#[derive(Clone, Debug, Serialize)]
pub struct LateFrame {
    /// Its number. The first is 1.
    pub frame: u64,
    /// From when it was due until its end.
    pub ms: f64,
    /// Why.
    pub cause: Cause,
    /// The name of the job, lock or device to blame.
    pub culprit: String,
    /// The `file:line` to look at, if there is one.
    pub source: Option<String>,
    /// The zone inside a long job that took most of its time, if one took a quarter.
    pub zone: Option<String>,
    /// How much of the frame the cause accounts for.
    pub culprit_ms: f64,
    /// For how much of it a thread on the critical path had no core.
    pub preempted_ms: f64,
    /// The jobs that the frame's end had to wait for, each once, in order.
    pub critical_path: Vec<String>,
    /// What happened, in plain words.
    pub explanation: String,
    /// What to try.
    pub advice: &'static str,
    /// Why the cause or the culprit may be wrong. `None` if the trace leaves no doubt.
    pub unsure: Option<&'static str>,
}

impl LateFrame {
    pub(crate) fn new(
        timeline: &Timeline,
        frame: At,
        path: &[Leg],
        budget: u64,
        cores: u32,
    ) -> Self {
        let verdict = judge(timeline, frame, path, budget, cores);
        let teller = Teller { line: timeline, frame, verdict: &verdict, cores };
        let Story { cause, culprit, source, zone, mut explanation, advice, doubt: own_doubt } =
            teller.tell((verdict.fault, verdict.nanos));
        let (took, preempted) = (timeline.since_due(frame).len(), verdict.bill.preempted_total());
        if let Some(other) = verdict.runner_up.filter(|other| other.1 > budget / 2) {
            let (Story { cause, culprit, .. }, cost) = (teller.tell(other), ms(other.1));
            explanation += &format!(" It also lost {cost:.1} ms to {} ({cause}).", Named(&culprit));
        }
        let losses = [
            (Cause::Preempted, "Preemption", preempted),
            (Cause::Stopped, "A stop", verdict.bill.stopped),
        ];
        for (_, what, lost) in losses.iter().filter(|loss| loss.0 != cause && loss.2 > took / 10) {
            explanation += &format!(" {what} added {:.1} ms.", ms(*lost));
        }
        Self {
            frame: timeline[frame].detail,
            ms: ms(took),
            culprit_ms: ms(verdict.nanos),
            preempted_ms: ms(preempted),
            unsure: own_doubt.or_else(|| doubt(timeline, frame, &verdict, cause, budget)),
            zone,
            critical_path: names(timeline, frame, path),
            cause,
            culprit,
            source,
            explanation,
            advice,
        }
    }

    pub(crate) fn path(&self) -> String {
        if self.critical_path.is_empty() { "no job".into() } else { chain(&self.critical_path) }
    }
}

fn names(timeline: &Timeline, frame: At, path: &[Leg]) -> Vec<String> {
    let jobs_around = |at: At| {
        let is_job = |&it: &At| matches!(timeline[it].kind, Kind::Job | Kind::Task | Kind::Node);
        let mut jobs: Vec<_> = timeline.callers(at).filter(is_job).collect();
        jobs.extend(jobs.is_empty().then(|| timeline.job_of(at)));
        jobs.into_iter().rev()
    };
    let named = path.iter().flat_map(|leg| {
        let (own, other) = match leg.doing {
            Doing::Delay | Doing::Handover => (None, None),
            Doing::Work(at) | Doing::Queue(at) => (Some(at), None),
            Doing::WaitFor(at, Outsider::LowTier(job)) => (Some(at), Some(job)),
            Doing::WaitFor(at, Outsider::Device { call, .. }) => (Some(at), call),
            Doing::WaitFor(at, Outsider::Unknown) => (Some(at), Some(at)),
        };
        let jobs = own.into_iter().flat_map(jobs_around).chain(other);
        jobs.map(|job| (&timeline.site(job).name, leg.time.len()))
    });
    let named: Vec<_> = named.collect();
    let least = timeline.since_due(frame).len() / SMALLEST_PART;
    let notable = ranked(named.iter().copied()).into_iter().take_while(|sum| sum.1 >= least);
    let mut unlisted: std::collections::BTreeSet<_> = notable.map(|sum| sum.0).collect();
    named.into_iter().filter(|(name, _)| unlisted.remove(name)).map(|it| it.0.clone()).collect()
}

impl fmt::Display for LateFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { frame, ms, cause, culprit, explanation, advice, .. } = self;
        writeln!(f, "Frame {frame}: {ms:.1} ms, {cause}, {}", Named(culprit))?;
        writeln!(f, "  {explanation}")?;
        if let Some(why) = self.unsure {
            writeln!(f, "  Unsure: {why}")?;
        }
        writeln!(f, "  Critical path: {}\n  Try: {advice}", self.path())
    }
}
