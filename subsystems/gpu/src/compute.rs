//! A game's own compute shaders.

use tactus_jobs::{Handle, Label};

use crate::objects::Shared;
use crate::{Allowance, Buffer, Chore, Context, Gpu, GpuError, Kernel, Step, Stopwatch, Texture};

/// One of the things that a [`Kernel`] works on.
#[derive(Clone, Debug)]
pub enum Binding {
    /// A `var<storage>` or a `var<uniform>`.
    Buffer(Buffer),
    /// A `texture_2d<f32>`, which gives linear light.
    Texture(Texture),
}

impl From<&Buffer> for Binding {
    fn from(buffer: &Buffer) -> Self {
        Self::Buffer(buffer.clone())
    }
}

impl From<&Texture> for Binding {
    fn from(texture: &Texture) -> Self {
        Self::Texture(texture.clone())
    }
}

impl Gpu {
    /// Builds `wgsl`, which has one compute entry point, [off the frame](Self::build).
    #[track_caller]
    pub fn compile(&self, wgsl: impl Into<String>) -> Handle<Kernel, GpuError> {
        let (gpu, source) = (self.clone(), wgpu::ShaderSource::Wgsl(wgsl.into().into()));
        self.build("compile kernel", move |workshop| {
            let pipeline = workshop.make(|device| {
                let label = Some("kernel");
                device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label,
                    layout: None,
                    module: &device
                        .create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
                    entry_point: None,
                    compilation_options: Default::default(),
                    cache: None,
                })
            })?;
            Ok(Kernel(Shared::new(&gpu, workshop.serial(), pipeline)))
        })
    }

    /// Runs `kernel` over a grid of `workgroups`, with `bindings` numbered from 0 in group 0. The
    /// handle is done when the GPU is.
    ///
    /// It is submitted in the order of the calls. The GPU runs it whole, so keep it short.
    #[track_caller]
    pub fn dispatch(
        &self,
        kernel: &Kernel,
        bindings: impl IntoIterator<Item = impl Into<Binding>>,
        workgroups: [u32; 3],
    ) -> Handle<(), GpuError> {
        let bindings = bindings.into_iter().map(Into::into).collect();
        let label = Label::new("dispatch");
        self.start("dispatch", Dispatch { label, kernel: kernel.clone(), bindings, workgroups })
    }
}

struct Dispatch {
    label: Label,
    kernel: Kernel,
    bindings: Vec<Binding>,
    workgroups: [u32; 3],
}

enum Resource<'a> {
    Buffer(&'a wgpu::Buffer),
    View(wgpu::TextureView),
}

impl Chore for Dispatch {
    type Output = ();

    fn begin(&mut self, context: &Context) -> Result<Step<()>, GpuError> {
        let pipeline = self.kernel.0.on(context)?;
        let resources = self.bindings.iter().map(|binding| match binding {
            Binding::Buffer(buffer) => buffer.shared.on(context).map(Resource::Buffer),
            Binding::Texture(Texture(texture)) => {
                Ok(Resource::View(texture.on(context)?.create_view(&Default::default())))
            }
        });
        let resources = resources.collect::<Result<Vec<_>, _>>()?;
        let resources = resources.iter().map(|resource| match resource {
            Resource::Buffer(buffer) => buffer.as_entire_binding(),
            Resource::View(view) => wgpu::BindingResource::TextureView(view),
        });
        let group = context.bind(&pipeline.get_bind_group_layout(0), resources);
        let mut encoder = context.device().create_command_encoder(&Default::default());
        let stopwatch = context.stopwatch().and_then(Stopwatch::if_watched);
        let timestamp_writes =
            stopwatch.map(|it| it.around(0)).map(|it| wgpu::ComputePassTimestampWrites {
                query_set: it.query_set,
                beginning_of_pass_write_index: it.beginning_of_pass_write_index,
                end_of_pass_write_index: it.end_of_pass_write_index,
            });
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        let [x, y, z] = self.workgroups;
        pass.dispatch_workgroups(x, y, z);
        drop(pass);
        let report = stopwatch.map(|it| it.report(context, [self.label])).transpose()?;
        context.submit([encoder.finish()].into_iter().chain(report)).map(|_| Step::AwaitsGpu)
    }

    fn advance(&mut self, _: &Context, _: &mut Allowance) -> Result<Step<()>, GpuError> {
        Ok(Step::Done(()))
    }
}
