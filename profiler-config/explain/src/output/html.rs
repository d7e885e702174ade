//! A report as one page, with no script and nothing to fetch.

use std::fmt::{self, Display};

use html_escape::encode_text;
use tactus_profiler::trace::{Kind, Urgency};

use super::svg::{Chart, Threads};
use crate::timeline::At;
use crate::words::{Named, Plain};
use crate::{Analysis, LateFrame, Report};

/// How many frames get a picture.
const PICTURES: usize = 6;
/// How many get a row of the table, which keeps the page quick to open.
const ROWS: usize = 1000;

/// Text from a game, for the body of an element.
pub(super) fn escaped(text: &str) -> String {
    encode_text(&Plain(text).to_string()).into_owned()
}

/// As [`escaped`], with what stands between backticks set as code.
fn prose(text: &str) -> String {
    let pieces = text.split('`').map(escaped).enumerate();
    pieces
        .map(|(at, piece)| if at % 2 == 1 { format!("<code>{piece}</code>") } else { piece })
        .collect()
}

impl Analysis {
    /// One self-contained page: `report`, a chart of frame times, and for the worst frames a
    /// picture of the threads with the critical path marked.
    pub fn to_html(&self, report: &Report) -> String {
        Page { analysis: self, report }.to_string()
    }
}

struct Page<'a> {
    analysis: &'a Analysis,
    report: &'a Report,
}

impl Page<'_> {
    /// The worst of each way of being late, and then the longest of the rest.
    fn pictured(&self) -> Vec<(At, Option<&LateFrame>)> {
        let timeline = &self.analysis.timeline;
        let mut frames = timeline.frames.clone();
        let leaders: Vec<_> =
            self.report.groups().iter().take(PICTURES).map(|group| group[0].frame).collect();
        let rank = |at: At| leaders.iter().position(|&it| it == timeline[at].detail);
        frames.sort_by_cached_key(|&at| {
            (rank(at).unwrap_or(usize::MAX), !timeline.since_due(at).len())
        });
        frames.truncate(self.report.late_frames.len().clamp(1, PICTURES));
        let late =
            |at: At| self.report.late_frames.iter().find(|it| it.frame == timeline[at].detail);
        frames.into_iter().map(|at| (at, late(at))).collect()
    }

    fn frame(&self, f: &mut fmt::Formatter<'_>, at: At, late: Option<&LateFrame>) -> fmt::Result {
        let number = self.analysis.timeline[at].detail;
        write!(f, "<section id=\"frame-{number}\"><h2>")?;
        match late {
            Some(late @ LateFrame { ms, cause, .. }) => writeln!(
                f,
                "Frame {number}: {ms:.1} ms, {cause}, {}</h2><p>{}{}<p><b>Critical path:</b> {}\
                 <p><b>Try:</b> {}",
                prose(&Named(&late.culprit).to_string()),
                prose(&late.explanation),
                late.unsure
                    .map(|why| format!("<p><b>Unsure:</b> {}", prose(why)))
                    .unwrap_or_default(),
                prose(&late.path()),
                prose(late.advice),
            )?,
            None => writeln!(f, "The longest frame, number {number}</h2>")?,
        }
        writeln!(f, "{}{}</section>", Threads { analysis: self.analysis, frame: at }, legend())
    }

    fn table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows = Vec::from_iter(&self.report.late_frames);
        if rows.len() > ROWS {
            write!(f, "<h2>The {ROWS} longest of {} late frames</h2><table>", rows.len())?;
            rows.select_nth_unstable_by(ROWS, |a, b| b.ms.total_cmp(&a.ms));
            rows.truncate(ROWS);
            rows.sort_by_key(|late| late.frame);
        } else {
            f.write_str("<h2>Every late frame</h2><table>")?;
        }
        f.write_str("<tr><th>frame<th>ms<th>cause<th>culprit<th>critical path\n")?;
        for late @ LateFrame { frame, ms, cause, .. } in rows {
            let (culprit, path) = (escaped(&late.culprit), prose(&late.path()));
            writeln!(f, "<tr><td>{frame}<td>{ms:.1}<td>{cause}<td>{culprit}<td>{path}")?;
        }
        f.write_str("</table>")
    }
}

fn legend() -> String {
    let swatches = [
        (Kind::Job, Urgency::Critical, "Critical"),
        (Kind::Job, Urgency::Normal, "Normal"),
        (Kind::Job, Urgency::Background, "Background"),
        (Kind::Job, Urgency::None, "device"),
        (Kind::Wait, Urgency::None, "waiting"),
        (Kind::Spin, Urgency::None, "spinning"),
        (Kind::Park, Urgency::None, "parked"),
    ];
    let swatches = swatches.map(|(kind, urgency, name)| {
        format!("<i style=\"background:#{:06x}\"></i>{name}", kind.colour(urgency))
    });
    let marks = "<i class=\"path\"></i>critical path<i class=\"preempted\"></i>preempted";
    format!("<p class=\"legend\">{}{marks}", swatches.concat())
}

impl Display for Page<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(include_str!("head.html"))?;
        self.report.overview().iter().try_for_each(|line| writeln!(f, "<p>{}", escaped(line)))?;
        let pictured = self.pictured();
        let linked: Vec<_> =
            pictured.iter().map(|it| self.analysis.timeline[it.0].detail).collect();
        writeln!(f, "{}", Chart { analysis: self.analysis, linked: &linked })?;
        pictured.into_iter().try_for_each(|(at, late)| self.frame(f, at, late))?;
        for (heading, lines) in self.report.sections() {
            writeln!(f, "<h2>{heading}</h2><ul>")?;
            lines.iter().try_for_each(|line| writeln!(f, "<li>{}", prose(line)))?;
            f.write_str("</ul>")?;
        }
        if self.report.late_frames.is_empty() { Ok(()) } else { self.table(f) }
    }
}
