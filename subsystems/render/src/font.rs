//! The HUD's font, as signed distance fields that stay sharp at any size.
//!
//! Each glyph has a fixed cell in the atlas, so nothing is packed or evicted, and text can be laid
//! out without knowing what the GPU holds. A glyph's field is computed when it is first used.
//!
//! Threads that need the same thing at once each compute it, so that none waits for another.

use ab_glyph::{Font as _, FontRef, GlyphId, OutlineCurve, Point};
use glam::{UVec2, Vec2, uvec2, vec2};
use once_cell::race::OnceBox;

/// The HUD's font, Ubuntu Light, as a TrueType file.
pub static FONT_FILE: &[u8] = epaint_default_fonts::UBUNTU_LIGHT;

/// The side of a cell, in texels.
pub(crate) const CELL: u32 = 56;
/// Cells along each side of the atlas, which is within the least texture limit of any device.
const COLUMNS: u32 = 36;
/// The side of the atlas, in texels.
pub(crate) const ATLAS: u32 = CELL * COLUMNS;
/// Glyphs that the atlas has room for.
pub(crate) const CELLS: usize = (COLUMNS * COLUMNS) as usize;
/// How far from the outline a field reaches, in ems. Bold strokes and shadows must fit in it.
pub(crate) const REACH: f32 = 0.15;
/// The resolution of a field, unless its glyph is too large for that.
const TEXELS_PER_EM: f32 = 44.0;
/// Straight pieces per curve of an outline.
const CURVE_STEPS: u32 = 4;

pub(crate) fn font() -> &'static Font {
    static FONT: OnceBox<Font> = OnceBox::new();
    FONT.get_or_init(|| {
        let face = FontRef::try_from_slice(FONT_FILE).expect("the embedded font is valid");
        let em = face.units_per_em().expect("the embedded font has a size");
        Box::new(Font { face, em, fields: (0..CELLS).map(|_| OnceBox::new()).collect() })
    })
}

/// Computes the glyphs of printable ASCII, which would otherwise slow the first frames to use them.
pub fn prepare_font() {
    tactus_jobs::for_each(0x21..0x7f, |code| {
        _ = font().field(font().glyph(char::from(code as u8)))
    });
}

/// All lengths are in ems, with Y down from the baseline.
pub(crate) struct Font {
    face: FontRef<'static>,
    em: f32,
    fields: Vec<OnceBox<Option<Field>>>,
}

/// The distance from each point near a glyph to its outline.
pub(crate) struct Field {
    /// The top left corner, from the pen.
    pub(crate) offset: Vec2,
    /// The area that it covers.
    pub(crate) size: Vec2,
    /// Its top left texel in the atlas.
    pub(crate) cell: UVec2,
    /// How much of the cell it fills.
    pub(crate) texels: UVec2,
    /// Row by row: 0 at `REACH` outside the outline, and 255 as far inside.
    pub(crate) distances: Vec<u8>,
}

impl Font {
    /// The glyph for `character`: a space for any blank, and `?` for one that the font lacks.
    pub(crate) fn glyph(&self, character: char) -> GlyphId {
        let is_blank = character.is_whitespace() || character.is_control();
        let glyph = self.face.glyph_id(if is_blank { ' ' } else { character });
        if (1..CELLS).contains(&glyph.0.into()) { glyph } else { self.face.glyph_id('?') }
    }

    pub(crate) fn advance(&self, glyph: GlyphId) -> f32 {
        self.face.h_advance_unscaled(glyph) / self.em
    }

    pub(crate) fn kerning(&self, left: GlyphId, right: GlyphId) -> f32 {
        self.face.kern_unscaled(left, right) / self.em
    }

    /// `None` for a glyph with no ink.
    pub(crate) fn field(&self, glyph: GlyphId) -> Option<&Field> {
        self.fields[usize::from(glyph.0)].get_or_init(|| self.measure(glyph).into()).as_ref()
    }

    fn measure(&self, glyph: GlyphId) -> Option<Field> {
        let edges = self.edges(glyph)?;
        let corners = edges.as_flattened().iter().copied();
        let offset = corners.clone().reduce(Vec2::min)? - REACH;
        let extent = corners.reduce(Vec2::max)? + REACH - offset;
        let texel = (extent.max_element() / CELL as f32).max(1.0 / TEXELS_PER_EM);
        let texels = (extent / texel).ceil().as_uvec2().min(UVec2::splat(CELL));
        let distance = |i: u32| {
            let point = offset + (uvec2(i % texels.x, i / texels.x).as_vec2() + 0.5) * texel;
            ((signed_distance(point, &edges) / REACH + 1.0) * 127.5).round() as u8
        };
        Some(Field {
            offset,
            size: texels.as_vec2() * texel,
            cell: uvec2(u32::from(glyph.0) % COLUMNS, u32::from(glyph.0) / COLUMNS) * CELL,
            texels,
            distances: (0..texels.element_product()).map(distance).collect(),
        })
    }

    /// The outline as straight edges.
    fn edges(&self, glyph: GlyphId) -> Option<Vec<[Vec2; 2]>> {
        let mut edges = Vec::new();
        for curve in self.face.outline(glyph)?.curves {
            let (controls, steps): (&[Point], _) = match curve {
                OutlineCurve::Line(a, b) => (&[a, b], 1),
                OutlineCurve::Quad(a, b, c) => (&[a, b, c], CURVE_STEPS),
                OutlineCurve::Cubic(a, b, c, d) => (&[a, b, c, d], CURVE_STEPS),
            };
            let at = |step| bezier(controls, step as f32 / steps as f32) / self.em;
            edges.extend((0..steps).map(|step| [at(step), at(step + 1)]));
        }
        edges.retain(|[from, to]| from != to);
        Some(edges)
    }
}

fn bezier(controls: &[Point], t: f32) -> Vec2 {
    match controls {
        [point] => vec2(point.x, -point.y),
        _ => bezier(&controls[..controls.len() - 1], t) * (1.0 - t) + bezier(&controls[1..], t) * t,
    }
}

/// Positive inside, by the non-zero winding rule.
fn signed_distance(point: Vec2, edges: &[[Vec2; 2]]) -> f32 {
    let (mut nearest_squared, mut winding) = (f32::MAX, 0);
    for &[from, to] in edges {
        let (edge, relative) = (to - from, point - from);
        let along = (relative.dot(edge) / edge.length_squared()).clamp(0.0, 1.0);
        nearest_squared = nearest_squared.min(relative.distance_squared(edge * along));
        let crosses_row = (from.y <= point.y) != (to.y <= point.y);
        if crosses_row && (edge.perp_dot(relative) > 0.0) == (edge.y > 0.0) {
            winding += if edge.y > 0.0 { 1 } else { -1 };
        }
    }
    if winding == 0 { -nearest_squared.sqrt() } else { nearest_squared.sqrt() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_glyph_of_the_font_has_a_cell() {
        assert!(font().face.glyph_count() <= CELLS);
        let widest = (0..font().face.glyph_count() as u16)
            .map(GlyphId)
            .max_by(|&a, &b| font().advance(a).total_cmp(&font().advance(b)));
        assert_eq!(font().field(widest.unwrap()).unwrap().texels.max_element(), CELL);
    }

    #[test]
    fn a_line_through_an_o_meets_ink_twice() {
        let field = font().field(font().glyph('O')).unwrap();
        let mut rows = field.distances.chunks(field.texels.x as usize);
        let middle = rows.nth(field.texels.y as usize / 2).unwrap();
        let strokes = middle.array_windows().filter(|&&[a, b]| a < 128 && b >= 128).count();
        assert_eq!(strokes, 2);
    }

    #[test]
    fn blanks_have_no_ink_and_unknown_characters_are_question_marks() {
        assert!([' ', '\t', '\0'].iter().all(|&blank| font().field(font().glyph(blank)).is_none()));
        assert_eq!(font().glyph('樽'), font().glyph('?'));
        assert_ne!(font().glyph('×'), font().glyph('?'));
    }
}
