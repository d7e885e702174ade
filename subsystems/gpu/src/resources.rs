//! Making buffers and textures, within the device's limits.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use crate::{Context, GpuError};

impl Context {
    /// Creates a buffer of `size` zeroed bytes that can be copied to.
    pub fn buffer(
        &self,
        label: &str,
        size: u64,
        usage: wgpu::BufferUsages,
    ) -> Result<wgpu::Buffer, GpuError> {
        let limit = self.device().limits().max_buffer_size;
        GpuError::check_limit("a buffer's size in bytes", size, limit)?;
        let buffer = self.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.check().map(|()| buffer)
    }

    /// Creates a texture with `levels` mipmaps that can be sampled, and copied to and from.
    pub fn texture(
        &self,
        label: &str,
        size: UVec2,
        format: TextureFormat,
        levels: u32,
    ) -> Result<wgpu::Texture, GpuError> {
        self.check_side("a texture's side in pixels", size)?;
        let usage =
            TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST | TextureUsages::COPY_SRC;
        let texture = self.device().create_texture(&wgpu::TextureDescriptor {
            mip_level_count: levels,
            ..flat(label, size, format, usage)
        });
        self.check().map(|()| texture)
    }

    /// Creates a texture that can be drawn to, and used in the ways in `usage`.
    pub fn attachment(
        &self,
        label: &str,
        size: UVec2,
        format: TextureFormat,
        samples: u32,
        usage: TextureUsages,
    ) -> wgpu::TextureView {
        let texture = self.device().create_texture(&wgpu::TextureDescriptor {
            sample_count: samples,
            ..flat(label, size, format, usage | TextureUsages::RENDER_ATTACHMENT)
        });
        texture.create_view(&Default::default())
    }

    /// Binds `resources`, numbered in order.
    pub fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: &Vec<_> = &(0..).zip(resources).map(entry).collect();
        self.device().create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }

    /// Fills the rectangle of `size` at `corner` of one mipmap `level` with rows of `bytes`.
    pub fn write_texels(
        &self,
        texture: &wgpu::Texture,
        level: u32,
        corner: UVec2,
        size: UVec2,
        bytes: &[u8],
    ) {
        let origin = wgpu::Origin3d { x: corner.x, y: corner.y, z: 0 };
        let place =
            wgpu::TexelCopyTextureInfo { mip_level: level, origin, ..texture.as_image_copy() };
        let bytes_per_row = Some((bytes.len() / size.y as usize) as u32);
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
        self.queue().write_texture(place, bytes, layout, extent(size));
    }

    pub(crate) fn check_side(&self, what: &'static str, size: UVec2) -> Result<(), GpuError> {
        let limit = self.device().limits().max_texture_dimension_2d;
        GpuError::check_limit(what, size.max_element().into(), limit.into())
    }
}

fn flat(
    label: &str,
    size: UVec2,
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'_> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: extent(size),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}

fn extent(size: UVec2) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 }
}
