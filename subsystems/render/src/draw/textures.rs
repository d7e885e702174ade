//! Sampled textures: the images of models, and the glyph atlas.

use ab_glyph::GlyphId;
use glam::{UVec2, uvec2};
use tactus_gpu::Context;
use wgpu::{AddressMode, FilterMode, MipmapFilterMode, TextureFormat};

use crate::font::{ATLAS, CELLS, FONT};
use crate::model::Encoding;
use crate::{Filter, Image, Texture, Wrap};

/// Uploads the levels that the device can hold, which scales an oversized image down.
pub(super) fn upload_mipmaps(
    context: &Context,
    levels: &[Image],
    encoding: Encoding,
) -> Option<wgpu::TextureView> {
    let limit = context.device().limits().max_texture_dimension_2d;
    let size = |level: &Image| uvec2(level.width, level.height);
    let levels = &levels[levels.iter().position(|level| size(level).max_element() <= limit)?..];
    let format = match encoding {
        Encoding::Srgb => TextureFormat::Rgba8UnormSrgb,
        Encoding::Linear => TextureFormat::Rgba8Unorm,
    };
    let view = create(context, "image", size(&levels[0]), levels.len() as u32, format);
    for (number, level) in (0..).zip(levels) {
        write(context, &view, number, UVec2::ZERO, size(level), &level.rgba);
    }
    Some(view)
}

pub(super) fn sampler(context: &Context, texture: Texture, fine: bool) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = texture.wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Mirror => AddressMode::MirrorRepeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
    });
    let smooth = texture.filter == Filter::Linear;
    context.device().create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if smooth { FilterMode::Linear } else { FilterMode::Nearest },
        min_filter: FilterMode::Linear,
        mipmap_filter: if fine { MipmapFilterMode::Linear } else { MipmapFilterMode::Nearest },
        anisotropy_clamp: if fine && smooth && !context.adapter().is_software { 8 } else { 1 },
        ..Default::default()
    })
}

/// The distance fields of the glyphs that have been drawn so far.
pub(super) struct GlyphAtlas {
    pub(super) view: wgpu::TextureView,
    present: Vec<bool>,
}

impl GlyphAtlas {
    pub(super) fn new(context: &Context) -> Self {
        let view = create(context, "glyphs", UVec2::splat(ATLAS), 1, TextureFormat::R8Unorm);
        let mut atlas = Self { view, present: vec![false; CELLS] };
        // Computing the common fields now spares the first frames that work.
        atlas.include(context, &Vec::from_iter(('!'..='~').map(|ascii| FONT.glyph(ascii))));
        atlas
    }

    pub(super) fn include(&mut self, context: &Context, glyphs: &[GlyphId]) {
        for &glyph in glyphs {
            if !std::mem::replace(&mut self.present[usize::from(glyph.0)], true)
                && let Some(field) = FONT.field(glyph)
            {
                write(context, &self.view, 0, field.cell, field.texels, &field.distances);
            }
        }
    }
}

fn create(
    context: &Context,
    label: &str,
    size: UVec2,
    mip_level_count: u32,
    format: TextureFormat,
) -> wgpu::TextureView {
    let texture = context.device().create_texture(&wgpu::TextureDescriptor {
        label: Some(label),
        size: extent(size),
        mip_level_count,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

fn write(
    context: &Context,
    view: &wgpu::TextureView,
    mip_level: u32,
    corner: UVec2,
    size: UVec2,
    bytes: &[u8],
) {
    let origin = wgpu::Origin3d { x: corner.x, y: corner.y, z: 0 };
    let place = wgpu::TexelCopyTextureInfo { mip_level, origin, ..view.texture().as_image_copy() };
    let bytes_per_row = Some((bytes.len() / size.y as usize) as u32);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
    context.queue().write_texture(place, bytes, layout, extent(size));
}

fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}
