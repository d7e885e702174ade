//! Culls instances for the camera and the sun, and batches them into instanced draws.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};
use tactus_jobs::{ParallelSlice, join};
use tactus_profiler::zone;

use super::sortable;
use crate::bounds::Frustum;
use crate::{Instance, Scene};

/// Instances per piece of parallel work: enough to outweigh handing the piece over.
const CHUNK: usize = 512;

/// `Instance` in `model.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct InstanceData {
    rows: [Vec4; 3],
    tint: Vec4,
    glow: Vec4,
}

impl InstanceData {
    pub(crate) const ATTRIBUTES: [wgpu::VertexAttribute; 5] = wgpu::vertex_attr_array![
        4 => Float32x4, 5 => Float32x4, 6 => Float32x4, 7 => Float32x4, 8 => Float32x4
    ];

    fn new(instance: &Instance) -> Self {
        let transform = Mat4::from(instance.transform).transpose();
        Self {
            rows: [transform.x_axis, transform.y_axis, transform.z_axis],
            tint: instance.tint.extend(1.0),
            glow: instance.glow.extend(0.0),
        }
    }
}

/// The draw lists of the three passes that draw models.
#[derive(Default)]
pub(crate) struct InstanceLists {
    /// Everything in view, for its opaque and masked parts: near to far within a batch.
    pub(crate) solid: DrawList,
    /// Models in view that have blended parts: far to near.
    pub(crate) blended: DrawList,
    pub(crate) shadow: DrawList,
    /// One per instance of the scene.
    sightings: Vec<Sighting>,
}

/// What the views make of one instance.
#[derive(Clone, Copy, Default)]
struct Sighting {
    /// Instances can share a draw if this is equal.
    kind: Kind,
    distance: u32,
    solid: bool,
    blended: bool,
    shadow: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Kind {
    pub(crate) model: u32,
    pub(crate) mirrored: bool,
}

impl InstanceLists {
    pub(super) fn fill(&mut self, scene: &Scene, camera: &Frustum, sun: &Frustum) {
        let Self { solid, blended, shadow, sightings } = self;
        {
            let _zone = zone("cull");
            sightings.resize(scene.instances.len(), Sighting::default());
            sightings.par_chunks(CHUNK, |chunk, sightings| {
                for (sighting, instance) in
                    sightings.iter_mut().zip(&scene.instances[chunk * CHUNK..])
                {
                    *sighting = Sighting::new(instance, scene.camera.eye, camera, sun);
                }
            });
        }
        let sightings = sightings.as_slice();
        join(
            || solid.fill(scene, sightings, |seen| seen.solid.then(|| seen.by_kind(seen.distance))),
            || {
                shadow.fill(scene, sightings, |seen| seen.shadow.then(|| seen.by_kind(0)));
                blended
                    .fill(scene, sightings, |seen| seen.blended.then(|| (!seen.distance).into()));
            },
        );
        // Floors and walls are few and lie behind the many things on them. Drawn last, much of
        // them fails the depth test before it is shaded.
        (solid.batches)
            .sort_unstable_by_key(|batch| (!batch.instances.len(), batch.instances.start));
    }
}

impl Sighting {
    fn new(instance: &Instance, eye: Vec3, camera: &Frustum, sun: &Frustum) -> Self {
        let Instance { model, transform, casts_shadow, .. } = instance;
        if !transform.is_finite() {
            return Self::default();
        }
        let bounds = model.bounds().transformed(transform);
        let in_view = camera.may_see(&bounds);
        Self {
            kind: Kind { model: model.serial, mirrored: transform.matrix3.determinant() < 0.0 },
            distance: sortable(eye.distance_squared(bounds.center())),
            solid: in_view,
            blended: in_view && model.has_blended_parts,
            shadow: *casts_shadow && sun.may_see(&bounds),
        }
    }

    /// A sort key that groups by kind, then orders by `within`, whose top bit is clear.
    fn by_kind(&self, within: u32) -> u64 {
        u64::from(self.kind.model) << 32 | u64::from(self.kind.mirrored) << 31 | u64::from(within)
    }
}

/// The instances of one pass, in the order of drawing.
#[derive(Default)]
pub(crate) struct DrawList {
    pub(crate) instances: Vec<InstanceData>,
    pub(crate) batches: Vec<Batch>,
    /// Sort keys, each with its instance's index in the scene to break ties.
    order: Vec<(u64, usize)>,
}

/// Neighbours in a [`DrawList`] that are drawn together.
pub(crate) struct Batch {
    pub(crate) kind: Kind,
    pub(crate) instances: Range<u32>,
}

impl DrawList {
    /// Lists the instances that `key` accepts, in its order.
    fn fill(
        &mut self,
        scene: &Scene,
        sightings: &[Sighting],
        key: impl Fn(&Sighting) -> Option<u64>,
    ) {
        let _zone = zone("batch");
        let Self { instances, batches, order } = self;
        order.clear();
        order.extend(sightings.iter().enumerate().filter_map(|(i, seen)| Some((key(seen)?, i))));
        order.sort_unstable();

        batches.clear();
        for (place, &(_, index)) in (0..).zip(order.iter()) {
            let kind = sightings[index].kind;
            match batches.last_mut() {
                Some(batch) if batch.kind == kind => batch.instances.end += 1,
                _ => batches.push(Batch { kind, instances: place..place + 1 }),
            }
        }

        instances.resize(order.len(), InstanceData::default());
        instances.par_chunks(CHUNK, |chunk, instances| {
            for (data, &(_, index)) in instances.iter_mut().zip(&order[chunk * CHUNK..]) {
                *data = InstanceData::new(&scene.instances[index]);
            }
        });
    }
}
