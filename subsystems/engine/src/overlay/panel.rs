//! Lays the readings out.

use egui::{
    Align, Align2, Color32, FontId, Frame, Layout, Rect, RichText, Sense, Stroke, Ui, UiBuilder,
    pos2, vec2,
};
use tactus_explain::{FrameTime, ThreadSummary};
use tactus_profiler::span::{Kind, Urgency};

use super::readings::Readings;

const WIDTH: f32 = 380.0;
const MARGIN: f32 = 10.0;
const ROW: f32 = 15.0;
const CHART_HEIGHT: f32 = 64.0;
/// Frames share a bar beyond this many, and the slowest of them shows.
const MOST_BARS: usize = 120;
/// Beyond this many rows, threads and plots take more columns.
const MOST_ROWS: usize = 10;

const BACKGROUND: Color32 = Color32::from_rgba_premultiplied(12, 14, 20, 250);
const TROUGH: Color32 = Color32::from_rgb(40, 44, 54);
const TEXT: Color32 = Color32::from_gray(235);
const FAINT: Color32 = Color32::from_gray(170);
const ON_TIME: Color32 = Color32::from_rgb(80, 190, 120);
const GPU_BEHIND: Color32 = Color32::from_rgb(240, 180, 60);
const LATE: Color32 = Color32::from_rgb(255, 96, 80);

/// `readings` is `None` if nothing is recorded.
pub(super) fn show(ui: &mut Ui, readings: Option<&Readings>) {
    let screen = ui.max_rect();
    let corner = pos2((screen.right() - WIDTH - 3.0 * MARGIN).max(0.0), MARGIN);
    let place = Rect::from_min_size(corner, vec2(WIDTH + 2.0 * MARGIN, screen.height()));
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(place));
    ui.visuals_mut().override_text_color = Some(TEXT);
    Frame::new().fill(BACKGROUND).corner_radius(6).inner_margin(MARGIN).show(ui, |ui| {
        ui.set_width(WIDTH);
        let Some(readings) = readings else {
            ui.label("The flight recorder is off, so there is nothing to show.");
            return;
        };
        frames(ui, readings);
        heading(ui, "Last late frame", "");
        late_frame(ui, readings);
        heading(ui, "Threads", "time at work");
        let columns = readings.threads.len().div_ceil(MOST_ROWS).clamp(1, 8);
        grid(ui, &readings.threads, columns, thread);
        heading(ui, "Queues and plots", "");
        let plots = Vec::from_iter(&readings.plots);
        grid(ui, &plots, 2, |ui, place, (name, value)| {
            let digits = if value.fract() == 0.0 { 0 } else { 2 };
            entry(ui, place, name, &format!("{value:.digits$}"));
        });
    });
}

fn heading(ui: &mut Ui, title: &str, remark: &str) {
    ui.add_space(3.0);
    ui.horizontal(|ui| {
        ui.label(RichText::new(title).size(15.0));
        let remark = RichText::new(remark).color(FAINT);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.label(remark));
    });
}

fn frames(ui: &mut Ui, readings: &Readings) {
    let Readings { frames, budget_ms, shown_per_second, is_gpu_behind, .. } = readings;
    let mut times = Vec::from_iter(frames.iter().map(|frame| frame.ms));
    times.sort_by(f64::total_cmp);
    let Some(&worst) = times.last() else { return heading(ui, "Frames", "none yet") };
    let budget = budget_ms.map_or("unpaced".into(), |ms| format!("budget {ms:.1} ms"));
    let median = times[times.len() / 2];
    heading(ui, "Frames", &format!("median {median:.1} ms, worst {worst:.1} ms, {budget}"));
    let usual = if *is_gpu_behind { GPU_BEHIND } else { ON_TIME };
    if let Some(shown) = shown_per_second {
        let why = if *is_gpu_behind { ": the GPU is behind" } else { "" };
        ui.label(RichText::new(format!("{shown:.0} frames shown per second{why}")).color(usual));
    }

    let chart = ui.allocate_exact_size(vec2(WIDTH, CHART_HEIGHT), Sense::hover()).0;
    ui.painter().rect_filled(chart, 0, TROUGH);
    // One very slow frame must not flatten the rest.
    let top = budget_ms.map_or(worst, |ms| worst.clamp(ms * 1.2, ms * 3.0));
    let level = |ms: f64| chart.bottom() - ((ms / top).min(1.0) as f32 * CHART_HEIGHT).max(1.0);
    let width = WIDTH / MOST_BARS as f32;
    for (age, group) in frames.rchunks(frames.len().div_ceil(MOST_BARS)).enumerate() {
        let slowest = group.iter().max_by(|a, b| a.ms.total_cmp(&b.ms));
        let Some(&FrameTime { ms, is_late, .. }) = slowest else { continue };
        let right = chart.right() - age as f32 * width;
        let bar = Rect::from_x_y_ranges(right - width..=right, level(ms)..=chart.bottom());
        ui.painter().rect_filled(bar, 0, if is_late { LATE } else { usual });
    }
    if let Some(ms) = *budget_ms {
        ui.painter().hline(chart.x_range(), level(ms), Stroke::new(1.0, FAINT));
    }
}

fn late_frame(ui: &mut Ui, readings: &Readings) {
    let Some(late) = &readings.late else {
        let forgotten = |number| format!("Frame {number}, which the recorder no longer holds.");
        let text = readings.last_late_number.map_or("None.".into(), forgotten);
        ui.label(RichText::new(text).color(FAINT));
        return;
    };
    let verdict =
        format!("Frame {}, {:.1} ms: {}, {}", late.frame, late.ms, late.cause, late.culprit);
    ui.label(RichText::new(verdict).color(LATE));
    ui.label(&late.explanation);
    if let Some(why) = late.unsure {
        ui.label(format!("Unsure: {why}"));
    }
    ui.label(RichText::new(format!("Try: {}", late.advice)).color(FAINT));
}

/// Gives each of `items` a place, column by column.
fn grid<T>(ui: &mut Ui, items: &[T], columns: usize, draw: impl Fn(&Ui, Rect, &T)) {
    let (rows, gap) = (items.len().div_ceil(columns), 4.0);
    let cell = vec2((WIDTH + gap) / columns as f32, ROW + 1.0);
    let corner = ui.allocate_exact_size(vec2(WIDTH, rows as f32 * cell.y), Sense::hover()).0.min;
    for (number, item) in items.iter().enumerate() {
        let offset = vec2((number / rows) as f32, (number % rows) as f32) * cell;
        let place = Rect::from_min_size(corner + offset, vec2(cell.x - gap, ROW));
        ui.painter().rect_filled(place, 0, TROUGH);
        draw(ui, place, item);
    }
}

fn thread(ui: &Ui, place: Rect, thread: &ThreadSummary) {
    let usual_work = match thread.role {
        "coordinator" | "worker" => Urgency::Critical,
        "background" => Urgency::Background,
        _ => Urgency::None,
    };
    let [_, red, green, blue] = Kind::Job.colour(usual_work).to_be_bytes();
    let color = Color32::from_rgb(red, green, blue);
    let busy = thread.busy.clamp(0.0, 1.0) as f32;
    ui.painter().rect_filled(place.split_left_right_at_fraction(busy).0, 0, color);
    entry(ui, place, &thread.name, &format!("{:.0}%", busy * 100.0));
}

/// `value` at the right of `place`, and as much of `name` as fits at its left.
fn entry(ui: &Ui, place: Rect, name: &str, value: &str) {
    let (place, font) = (place.shrink2(vec2(4.0, 0.0)), FontId::proportional(12.0));
    let value =
        ui.painter().text(place.right_center(), Align2::RIGHT_CENTER, value, font.clone(), TEXT);
    let rest = ui.painter().with_clip_rect(place.with_max_x(value.left() - 4.0));
    rest.text(place.left_center(), Align2::LEFT_CENTER, name, font, TEXT);
}
