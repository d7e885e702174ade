//! Runs egui, in the overlay's background job.

use std::sync::Arc;
use std::time::Duration;

use egui::{ColorImage, FontData, FontDefinitions, FontFamily, Pos2, RawInput, Rect};
use glam::UVec2;
use tactus_gpu::Gpu;
use tactus_jobs::checkpoint;
use tactus_profiler::Recorder;

use super::panel;
use super::readings::Readings;
use super::sheet::Sheet;
use crate::launch::DEFAULT_SIZE;

/// How much of the past the chart and the bars cover.
const STRETCH: Duration = Duration::from_secs(2);

pub(super) struct Author {
    egui: egui::Context,
    readings: Readings,
    atlas: Arc<ColorImage>,
}

impl Default for Author {
    /// With the HUD's font alone, so that a game owes no other licence a notice.
    fn default() -> Self {
        let (egui, mut fonts) = (egui::Context::default(), FontDefinitions::empty());
        fonts
            .font_data
            .insert("hud".into(), FontData::from_static(tactus_render::FONT_FILE).into());
        for family in [FontFamily::Proportional, FontFamily::Monospace] {
            fonts.families.insert(family, vec!["hud".into()]);
        }
        egui.set_fonts(fonts);
        egui.set_theme(egui::Theme::Dark);
        Self { egui, readings: Readings::default(), atlas: Arc::default() }
    }
}

impl Author {
    pub(super) fn write(&mut self, recorder: Option<&Recorder>, size: UVec2, gpu: Gpu) -> Sheet {
        let readings = recorder.map(|recorder| {
            self.readings.update(recorder, STRETCH);
            &self.readings
        });
        checkpoint();
        // In quarters, so that dragging a window's corner does not fill the atlas with sizes.
        let scale = (size.as_vec2() / DEFAULT_SIZE.as_vec2()).min_element();
        let scale = ((scale * 4.0).floor() / 4.0).clamp(1.0, 4.0);
        let points = size.max(UVec2::ONE).as_vec2() / scale;
        let screen = Rect::from_min_size(Pos2::ZERO, points.to_array().into());
        let mut input = RawInput { screen_rect: Some(screen), ..Default::default() };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(scale);

        let mut output = self.egui.run_ui(input, |ui| panel::show(ui, readings));
        // A sheet has the whole atlas and not the changes, since frames and devices can be lost.
        if !output.textures_delta.is_empty() {
            self.atlas = self.egui.fonts(|fonts| fonts.image()).into();
            output.textures_delta.clear();
        }
        checkpoint();
        let shapes = self.egui.tessellate(output.shapes, output.pixels_per_point);
        Sheet { shapes, atlas: self.atlas.clone(), pixels_per_point: output.pixels_per_point, gpu }
    }
}
