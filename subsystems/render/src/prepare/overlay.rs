//! Lays out the HUD as quads, in pixels.

use ab_glyph::GlyphId;
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, vec2};
use tactus_profiler::zone;

use crate::font::{ATLAS, REACH, font};
use crate::scene::{Pin, Widget};
use crate::{Color, Panel, Scene, Text};

/// The screen has at least this many HUD units each way.
const LEAST_SCREEN: Vec2 = vec2(1280.0, 720.0);

// The measures of text, in ems.
const LINE_HEIGHT: f32 = 1.25;
/// Centres capitals in their line.
const BASELINE: f32 = 0.97;
/// How much each side of a stroke is thickened; the font itself is a light one.
const REGULAR_WEIGHT: f32 = 0.008;
const BOLD_WEIGHT: f32 = 0.034;
const SHADOW_DROP: Vec2 = vec2(0.015, 0.04);
const SHADOW_SPREAD: f32 = 0.03;
const SHADOW_BLUR: f32 = 0.11;

const SHADOW_OPACITY: f32 = 0.85;

/// `Quad` in `hud.wgsl`, which says what each field holds.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Quad {
    area: [Vec2; 2],
    atlas_area: [Vec2; 2],
    color: [f32; 4],
    edge: [f32; 3],
}

impl Quad {
    pub(crate) const ATTRIBUTES: [wgpu::VertexAttribute; 4] =
        wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4, 3 => Float32x3];
}

#[derive(Default)]
pub(crate) struct Overlay {
    /// From back to front.
    pub(crate) quads: Vec<Quad>,
    /// The glyphs that the quads need in the atlas, with repeats.
    pub(crate) glyphs: Vec<GlyphId>,
    /// The pen position of each of `glyphs`.
    pens: Vec<Vec2>,
}

impl Overlay {
    pub(super) fn fill(&mut self, scene: &Scene, screen: Vec2) {
        let _zone = zone("lay out HUD");
        self.quads.clear();
        self.glyphs.clear();
        self.pens.clear();
        let unit = (screen / LEAST_SCREEN).min_element();
        for widget in &scene.widgets {
            let (Widget::Text(Text { pin, .. }) | Widget::Panel(Panel { pin, .. })) = widget;
            let position = match *pin {
                Pin::Screen { anchor, offset } => Some(anchor.0 * screen + offset * unit),
                Pin::World(at) => {
                    scene.camera.project(at, screen.x / screen.y).map(|at| at * screen)
                }
            };
            match (widget, position.filter(|position| position.is_finite())) {
                (Widget::Panel(panel), Some(position)) => self.add_panel(panel, position, unit),
                (Widget::Text(text), Some(position)) if text.size > 0.0 => {
                    let (first, em) = (self.glyphs.len(), text.size * unit);
                    self.set_type(text, &scene.strings[text.bytes.clone()], position, em, screen);
                    self.add_glyphs(text, first, em);
                }
                _ => {}
            }
        }
    }

    fn add_panel(&mut self, panel: &Panel, position: Vec2, unit: f32) {
        let size = (panel.size * unit).max(Vec2::ZERO);
        let radius = (panel.radius * unit).min(size.min_element() / 2.0).max(0.0);
        self.quads.push(Quad {
            area: [(position - size * panel.align.0).round(), size.round()],
            atlas_area: [Vec2::ZERO; 2],
            color: panel.color.to_vec4().into(),
            edge: [0.0, radius, 1.0],
        });
    }

    /// Places the glyphs of `string` that are on the screen. `em` is the font size in pixels.
    fn set_type(&mut self, text: &Text, string: &str, position: Vec2, em: f32, screen: Vec2) {
        let (align, tracking) = (text.align.0, 1.5 * weight(text));
        let top = position.y - align.y * string.lines().count() as f32 * LINE_HEIGHT * em;
        for (row, line) in string.lines().enumerate() {
            let baseline = (top + (row as f32 * LINE_HEIGHT + BASELINE) * em).round();
            // No glyph reaches two ems from its pen.
            if (baseline.clamp(0.0, screen.y) - baseline).abs() >= 2.0 * em {
                continue;
            }
            let last = pens(line, tracking).last();
            let width = last.map_or(0.0, |(glyph, x)| x + font().advance(glyph));
            for (glyph, x) in pens(line, tracking) {
                let pen = vec2(position.x + (x - align.x * width) * em, baseline);
                if pen.clamp(Vec2::ZERO, screen).distance(pen) < 2.0 * em {
                    self.glyphs.push(glyph);
                    self.pens.push(pen);
                }
            }
        }
    }

    /// Adds quads for the glyphs from `first` on: all the shadows, then the ink over them.
    fn add_glyphs(&mut self, text: &Text, first: usize, em: f32) {
        let mut layer = |color: Color, shift: Vec2, spread: f32, blur: f32| {
            for (&glyph, &pen) in self.glyphs[first..].iter().zip(&self.pens[first..]) {
                let Some(field) = font().field(glyph) else { continue };
                self.quads.push(Quad {
                    area: [pen + (field.offset + shift) * em, field.size * em],
                    atlas_area: [field.cell, field.texels].map(|at| at.as_vec2() / ATLAS as f32),
                    color: color.to_vec4().into(),
                    edge: [2.0 * REACH * em, (weight(text) + spread) * em, (blur * em).max(1.0)],
                });
            }
        };
        if text.shadow {
            let shade = Color::BLACK.alpha(SHADOW_OPACITY * text.color.a);
            layer(shade, SHADOW_DROP, SHADOW_SPREAD, SHADOW_BLUR);
        }
        layer(text.color, Vec2::ZERO, 0.0, 0.0);
    }
}

fn weight(text: &Text) -> f32 {
    if text.bold { BOLD_WEIGHT } else { REGULAR_WEIGHT }
}

/// Each glyph of `line`, with its distance from the start in ems.
fn pens(line: &str, tracking: f32) -> impl Iterator<Item = (GlyphId, f32)> {
    line.chars().scan(None, move |previous, character| {
        let glyph = font().glyph(character);
        let x = previous.map_or(0.0, |(left, x): (GlyphId, f32)| {
            x + font().advance(left) + font().kerning(left, glyph) + tracking
        });
        *previous = Some((glyph, x));
        *previous
    })
}
