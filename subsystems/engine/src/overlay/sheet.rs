//! The overlay as triangles, and painting them on the GPU thread.

use std::sync::Arc;

use egui::epaint::ImageDelta;
use egui::{ClippedPrimitive, ColorImage, TextureId, TextureOptions};
use egui_wgpu::{Renderer, ScreenDescriptor, wgpu};
use tactus_gpu::{CANVAS_FORMAT, Canvas, Context, Gpu, GpuError, Workshop};
use tactus_jobs::Handle;
use tactus_render::Layer;

pub(super) struct Sheet {
    pub(super) shapes: Vec<ClippedPrimitive>,
    pub(super) atlas: Arc<ColorImage>,
    pub(super) pixels_per_point: f32,
    pub(super) gpu: Gpu,
}

/// egui's resources on one device.
struct Brush {
    building: Option<Handle<Renderer, GpuError>>,
    renderer: Option<Renderer>,
    /// The atlas that `renderer` has.
    atlas: Arc<ColorImage>,
}

fn build(workshop: &Workshop) -> Result<Renderer, GpuError> {
    workshop.make(|device| Renderer::new(device, CANVAS_FORMAT, Default::default()))
}

impl Layer for Sheet {
    fn paint(
        &self,
        context: &Context,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &Canvas,
        must_show: bool,
    ) -> Result<(), GpuError> {
        let brush = context.resident(|_| {
            let building = Some(self.gpu.build("build the overlay's pipeline", build));
            Ok(Brush { building, renderer: None, atlas: Arc::default() })
        })?;
        let Brush { building, renderer, atlas } = &mut *brush.borrow_mut();
        if let Some(built) = building.take_if(|it| it.is_done()) {
            *renderer = Some(built.wait()?);
        } else if renderer.is_none() && must_show {
            building.take().inspect(Handle::cancel);
            *renderer = Some(build(&context.workshop())?);
        }
        let Some(renderer) = renderer else { return Ok(()) };

        let (device, queue) = (context.device(), context.queue());
        if !Arc::ptr_eq(atlas, &self.atlas) {
            *atlas = self.atlas.clone();
            let whole = ImageDelta::full(atlas.clone(), TextureOptions::LINEAR);
            renderer.update_texture(device, queue, TextureId::default(), &whole);
        }
        let (size_in_pixels, pixels_per_point) = (canvas.size().into(), self.pixels_per_point);
        let screen = ScreenDescriptor { size_in_pixels, pixels_per_point };
        // It returns commands only for paint callbacks, of which there are none.
        renderer.update_buffers(device, queue, encoder, &self.shapes, &screen);
        let pass = canvas.begin_pass(encoder, wgpu::LoadOp::Load);
        renderer.render(&mut pass.forget_lifetime(), &self.shapes, &screen);
        Ok(())
    }
}
