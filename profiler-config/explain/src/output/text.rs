//! A report in plain words. The page uses the same sentences.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use crate::words::{Named, Plain, chain, count};
use crate::{JobSize, LateFrame, Percentiles, Report, ThreadSummary, Undrawn};

/// How many more frames are listed under the worst of those that were late in one way.
const MOST_LISTED: usize = 10;

/// A heading, and its lines.
pub(super) type Section = (&'static str, Vec<String>);

impl Report {
    pub(super) fn overview(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if self.ended == "abruptly" {
            lines.push(
                "The game ended abruptly: it crashed, was killed, or is still running.".into(),
            );
        }
        let (frames, late) = (count(self.frames, "frame"), self.late_frames.len());
        lines.push(match self.frame_ms {
            Some(Percentiles { p50, p99, max }) => format!(
                "{frames}, {late} of them late for a budget of {:.1} ms. \
                 From opening to closing: median {p50:.2} ms, p99 {p99:.2} ms, longest {max:.2} ms.",
                self.budget_ms
            ),
            None => "The trace holds no whole frame.".into(),
        });
        let sum =
            |of: fn(&Undrawn) -> u64| self.undrawn.iter().map(of).fold(0, u64::saturating_add);
        let (undrawn, skipped) = (sum(|it| it.frames), sum(|it| it.skipped));
        if undrawn > 0 {
            lines.push(format!("The GPU was too far behind to show {}.", count(undrawn, "frame")));
        }
        if skipped > 0 {
            lines.push(format!(
                "Waiting for the GPU left {} with no frame.",
                count(skipped, "slot")
            ));
        }
        if self.dropped_frames > 0 {
            let dropped = count(self.dropped_frames, "earlier frame");
            lines.push(format!("The recorder has dropped {dropped}, and keeps only the latest."));
        }
        if self.missing_threads > 0 {
            let missing = count(self.missing_threads, "thread");
            lines.push(format!("The trace leaves out {missing}, which its file could not take."));
        }
        if let (Some(work), Some(span), Some(predicted)) =
            (self.work_ms, self.span_ms, self.predicted_ms)
        {
            let (percent, cores) = (self.utilisation * 100.0, count(self.cores, "core"));
            lines.push(format!(
                "The median frame has {work:.2} ms of work and a span of {span:.2} ms. \
                 Frame threads worked {percent:.0}% of the time."
            ));
            lines.push(format!("On {cores} it should take {predicted:.2} ms."));
        }
        lines
    }

    /// The frames that were late in the same way, each group's worst first. The game's own faults lead.
    pub(super) fn groups(&self) -> Vec<Vec<&LateFrame>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for frame in &self.late_frames {
            let LateFrame { cause, culprit, source, zone, advice, unsure, .. } = frame;
            groups.entry((cause, culprit, source, zone, advice, unsure)).or_default().push(frame);
        }
        let mut groups = Vec::from_iter(groups.into_values());
        groups
            .iter_mut()
            .for_each(|group| group.sort_by(|a, b| b.culprit_ms.total_cmp(&a.culprit_ms)));
        groups.sort_by_key(|it| (it[0].cause == crate::Cause::Preempted, Reverse(it.len())));
        groups
    }

    pub(super) fn sections(&self) -> impl Iterator<Item = Section> {
        let job = |job: &JobSize, time: String| {
            format!(
                "{} ({}): {time}, {}",
                Named(&job.name),
                Plain(&job.source),
                count(job.runs, "run")
            )
        };
        let long =
            self.long_jobs.iter().map(|it| job(it, format!("up to {:.1} ms", it.longest_ms)));
        let tiny = self.tiny_jobs.iter().map(|it| job(it, format!("{:.0} ns", it.median_ms * 1e6)));
        let ending = self.threads.iter().filter(|it| it.role != "helper").map(last_act);
        let messages = self.messages.iter().map(|text| Plain(text).to_string());
        let if_abrupt = |lines: Vec<_>| if self.ended == "abruptly" { lines } else { Vec::new() };
        let sections = [
            ("At the end", if_abrupt(ending.collect())),
            ("The last messages", if_abrupt(messages.collect())),
            ("Frames that were never shown", self.undrawn.iter().map(Undrawn::to_string).collect()),
            ("Jobs long enough to hitch", long.collect()),
            ("Jobs too small to pay for themselves; batch them, or use a loop", tiny.collect()),
        ];
        sections.into_iter().filter(|section| !section.1.is_empty())
    }
}

fn last_act(thread: &ThreadSummary) -> String {
    match thread.doing_for_ms {
        Some(ms) => {
            format!("{}: in {}, for at least {ms:.1} ms", Plain(&thread.name), chain(&thread.doing))
        }
        None => format!("{}: idle", Plain(&thread.name)),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.overview().iter().try_for_each(|line| writeln!(f, "{line}"))?;
        for group in self.groups() {
            write!(f, "\n{}", group[0])?;
            let (listed, unlisted) = group[1..].split_at(MOST_LISTED.min(group.len() - 1));
            let mut listed = listed.to_vec();
            listed.sort_by_key(|late| late.frame);
            if !listed.is_empty() {
                writeln!(f, "  Late in the same way:")?;
            }
            for late in listed {
                writeln!(f, "    frame {}: {:.1} ms, {}", late.frame, late.ms, late.path())?;
            }
            if !unlisted.is_empty() {
                writeln!(f, "    and {} more, which `--json` lists", unlisted.len())?;
            }
        }
        for (heading, lines) in self.sections() {
            writeln!(f, "\n{heading}:")?;
            lines.iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        }
        Ok(())
    }
}
