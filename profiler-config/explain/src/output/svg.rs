//! The page's pictures.

use std::fmt::{self, Display, Formatter};

use super::html::escaped;
use crate::path::critical_path;
use crate::timeline::{At, Time};
use crate::{Analysis, ms};

// In pixels.
const WIDTH: f64 = 1100.0;
const LEFT: f64 = 110.0;
const PLOT: f64 = WIDTH - LEFT - 10.0;
const ROW: f64 = 16.0;
const MARK: f64 = 4.0;
const LETTER: f64 = 6.7;
/// Narrower bars that touch are drawn as one, which bounds the page's size.
const NARROWEST: f64 = 1.0;
/// How many levels of a thread's zones are drawn.
const ROWS: usize = 10;

/// The time of each frame.
pub(super) struct Chart<'a> {
    pub(super) analysis: &'a Analysis,
    /// The frames that have a picture to jump to.
    pub(super) linked: &'a [u64],
}

/// Round numbers from zero to `most`, between two and five steps apart.
fn ticks(most: f64) -> impl Iterator<Item = f64> {
    let unit = 10_f64.powf((most / 5.0).max(1e-6).log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|factor| factor * unit);
    let step = steps.into_iter().find(|step| most / step <= 6.0).unwrap_or(10.0 * unit);
    (0..=(most / step) as u32).map(move |at| (f64::from(at) * step * 1e6).round() / 1e6)
}

impl Display for Chart<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let frames: Vec<_> = self.analysis.frames().collect();
        let Some((first, last)) = frames.first().zip(frames.last()) else { return Ok(()) };
        let budget = ms(self.analysis.budget);
        let top = 1.1 * frames.iter().map(|frame| frame.ms).fold(budget, f64::max);
        let y = |ms: f64| 170.0 - 165.0 * ms / top;
        writeln!(f, "<svg viewBox=\"0 0 {WIDTH} 190\" role=\"img\" aria-label=\"Frame times\">")?;
        for tick in ticks(top) {
            let y = y(tick);
            write!(f, "<path class=\"rule\" d=\"M{LEFT} {y:.1}h{PLOT}\"/>")?;
            writeln!(f, "<text class=\"axis\" x=\"50\" y=\"{:.1}\">{tick} ms</text>", y + 4.0)?;
        }
        // Where frames outnumber pixels, each bar stands for the longest of its frames.
        let columns = frames.chunks(frames.len().div_ceil(PLOT as usize));
        let width = PLOT / columns.len() as f64;
        let longest =
            columns.filter_map(|column| column.iter().max_by(|a, b| a.ms.total_cmp(&b.ms)));
        for (at, frame) in longest.enumerate() {
            let (number, class) = (frame.frame, if frame.is_late { "late" } else { "on-time" });
            let (x, top) = (LEFT + at as f64 * width, y(frame.ms).min(y(0.0) - 1.0));
            let bar = format!(
                "<rect class=\"{class}\" x=\"{x:.1}\" y=\"{top:.1}\" width=\"{:.1}\" height=\"{:.1}\">\
                 <title>frame {number}: {:.2} ms</title></rect>",
                (width * 0.85).max(1.0),
                y(0.0) - top,
                frame.ms
            );
            match self.linked.contains(&number) {
                true => writeln!(f, "<a href=\"#frame-{number}\">{bar}</a>")?,
                false => writeln!(f, "{bar}")?,
            }
        }
        write!(f, "<path class=\"budget\" d=\"M{LEFT} {:.1}h{PLOT}\"/>", y(budget))?;
        write!(f, "<text class=\"axis\" x=\"{LEFT}\" y=\"185\">frame {}</text>", first.frame)?;
        let right = format!("x=\"{}\" y=\"185\" text-anchor=\"end\"", LEFT + PLOT);
        write!(f, "<text class=\"axis\" {right}>frame {}</text></svg>", last.frame)
    }
}

/// What each thread did during one frame.
pub(super) struct Threads<'a> {
    pub(super) analysis: &'a Analysis,
    pub(super) frame: At,
}

impl Threads<'_> {
    fn time(&self) -> Time {
        self.analysis.timeline.since_due(self.frame)
    }

    /// The left and right of a bar.
    fn place(&self, time: Time) -> (f64, f64) {
        let (frame, time) = (self.time(), time.within(self.time()));
        let x = |at: u64| LEFT + PLOT * (at - frame.start) as f64 / frame.len().max(1) as f64;
        (x(time.start), x(time.end))
    }

    /// Thin bars along a lane's edge.
    fn marks(&self, class: &str, y: f64, times: impl Iterator<Item = Time>) -> String {
        let mut bars = Vec::<(f64, f64)>::new();
        for (left, right) in times.map(|time| self.place(time)) {
            match bars.last_mut().filter(|last| left - last.1 < NARROWEST) {
                Some(last) => last.1 = right,
                None => bars.push((left, right)),
            }
        }
        let bar = |(x, right): (f64, f64)| {
            let size = format!("width=\"{:.1}\" height=\"{MARK}\"", (right - x).max(NARROWEST));
            format!("<rect class=\"{class}\" x=\"{x:.1}\" y=\"{y}\" {size}/>\n")
        };
        bars.into_iter().map(bar).collect()
    }

    /// A lane's zones, and their height. `None` if it did no work.
    fn zones(&self, lane: usize, y: f64) -> Option<(String, f64)> {
        let (timeline, own) = (&self.analysis.timeline, &self.analysis.timeline.lanes[lane]);
        (own.role.is_frame_thread() || own.busy(self.time()) > 0).then_some(())?;
        let slices = own.slices_during(self.time()).iter();
        let spans = slices.flat_map(|slice| timeline.stack(At { lane, span: slice.span }));
        let (mut svg, mut drawn_to, mut rows) = (String::new(), [0.0; ROWS], 1);
        for at in spans.collect::<std::collections::BTreeSet<_>>() {
            let (span, (x, right)) = (&timeline[at], self.place(timeline[at].time));
            let Some(drawn_to) = drawn_to.get_mut(span.depth).filter(|to| right > **to) else {
                continue;
            };
            let (width, y) = ((right - x).max(NARROWEST), y + span.depth as f64 * ROW);
            (*drawn_to, rows) = (x + width, rows.max(span.depth + 1));
            let (title, colour) = (timeline.title(at), span.kind.colour(span.urgency));
            svg += &format!(
                "<rect x=\"{x:.1}\" y=\"{y}\" width=\"{:.1}\" height=\"{}\" fill=\"#{colour:06x}\">\
                 <title>{}: {:.3} ms, {}</title></rect>\n",
                (width - 0.5).max(0.8),
                ROW - 1.0,
                escaped(&title),
                ms(span.time.len()),
                escaped(&timeline.site(at).source),
            );
            if width > 4.0 * LETTER {
                svg += &label(&title, x + 3.0, y, width - 6.0);
            }
        }
        Some((svg, rows as f64 * ROW))
    }
}

fn label(text: &str, x: f64, y: f64, width: f64) -> String {
    let fitting: String = text.chars().take((width / LETTER) as usize).collect();
    format!("<text x=\"{x:.1}\" y=\"{}\">{}</text>\n", y + 11.5, escaped(&fitting))
}

impl Display for Threads<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (timeline, time) = (&self.analysis.timeline, self.time());
        let path = critical_path(timeline, self.frame);
        let (mut svg, mut y) = (String::new(), 22.0);
        for (lane, own) in timeline.lanes.iter().enumerate() {
            let top = y + MARK + 3.0;
            let Some((zones, height)) = self.zones(lane, top) else { continue };
            let legs = path.iter().filter(|leg| leg.lane == lane).map(|leg| leg.time);
            svg += &format!("<path class=\"rule\" d=\"M0 {y}h{WIDTH}\"/>{zones}");
            svg += &label(&own.name, 6.0, top, LEFT - 8.0);
            svg += &self.marks("path", y + 2.0, legs);
            svg += &self.marks("preempted", top + height, own.preempted.within(time));
            y = top + height + MARK + 3.0;
        }
        writeln!(f, "<svg viewBox=\"0 0 {WIDTH} {y}\" role=\"img\" aria-label=\"Threads\">{svg}")?;
        let x = |nanos: u64| self.place(Time::new(time.start, time.start.saturating_add(nanos))).1;
        for tick in ticks(ms(time.len()) * 0.95) {
            let x = x((tick * 1e6) as u64);
            writeln!(f, "<text class=\"axis\" x=\"{x:.1}\" y=\"15\">|{tick} ms</text>")?;
        }
        if self.analysis.budget < time.len() {
            write!(f, "<path class=\"budget\" d=\"M{:.1} 22V{y}\"/>", x(self.analysis.budget))?;
        }
        f.write_str("</svg>")
    }
}
