//! The glyph atlas.

use ab_glyph::GlyphId;
use glam::UVec2;
use tactus_gpu::{Context, GpuError};

use crate::font::{ATLAS, CELLS, font};

/// The distance fields of the glyphs that have been drawn so far.
pub(super) struct GlyphAtlas {
    pub(super) view: wgpu::TextureView,
    present: Vec<bool>,
}

impl GlyphAtlas {
    pub(super) fn new(context: &Context) -> Result<Self, GpuError> {
        let texture =
            context.texture("glyphs", UVec2::splat(ATLAS), wgpu::TextureFormat::R8Unorm, 1)?;
        let view = texture.create_view(&Default::default());
        let mut atlas = Self { view, present: vec![false; CELLS] };
        // Computing the common fields now spares the first frames that work.
        atlas.include(context, &Vec::from_iter(('!'..='~').map(|ascii| font().glyph(ascii))));
        Ok(atlas)
    }

    pub(super) fn include(&mut self, context: &Context, glyphs: &[GlyphId]) {
        for &glyph in glyphs {
            if !std::mem::replace(&mut self.present[usize::from(glyph.0)], true)
                && let Some(field) = font().field(glyph)
            {
                context.write_texels(
                    self.view.texture(),
                    0,
                    field.cell,
                    field.texels,
                    &field.distances,
                );
            }
        }
    }
}
