//! Culls the instances that are not static, in one job per view.

use std::ops::Range;

use glam::Vec3;
use tactus_jobs::{for_each, join};
use tactus_profiler::zone;

use super::batch::Kind;
use super::list::DrawList;
use super::sort::{MOST_LANES, Sighting, lane_length};
use super::{Views, sortable};
use crate::{Frustum, Instance, Scene};

/// The draw lists of the three passes that draw models.
#[derive(Default)]
pub(crate) struct InstanceLists {
    /// Everything in view, for its opaque and masked parts: near to far within a batch.
    pub(crate) solid: DrawList,
    /// What is in view and has blended parts: far to near.
    pub(crate) blended: DrawList,
    pub(crate) shadow: DrawList,
    /// For each of the scene's lists, the number of instances in it and in those before it.
    ends: Vec<usize>,
    camera_lanes: Vec<Lane>,
    sun_lanes: Vec<Lane>,
}

/// What one view sees of a share of the instances. Threads fill neighbours, so each has cache
/// lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Lane {
    solid: Vec<Sighting>,
    blended: Vec<Sighting>,
}

impl InstanceLists {
    pub(super) fn fill(&mut self, scene: &Scene, views: &Views) {
        let Self { solid, blended, shadow, ends, camera_lanes, sun_lanes } = self;
        let mut total = 0;
        ends.clear();
        ends.extend((0..scene.list_count()).map(|list| {
            total += scene.list(list).len();
            total
        }));
        let (all, eye) = (AllInstances { scene, ends, total }, scene.camera.eye);

        let for_camera = || {
            let lanes = {
                let _zone = zone("cull for the camera");
                all.cull(camera_lanes, |lane, instance, at| {
                    lane.look_from_camera(instance, at, &views.camera, eye);
                })
            };
            solid.fill(scene, each(lanes, |lane| &lane.solid), total);
            let any_blended = lanes.iter().any(|lane| !lane.blended.is_empty());
            let most_blended = if any_blended { total } else { 0 };
            blended.fill(scene, each(lanes, |lane| &lane.blended), most_blended);
            // Floors and walls are few and lie behind the many things on them. Drawn last, much
            // of them fails the depth test before it is shaded.
            (solid.batches)
                .sort_unstable_by_key(|batch| (!batch.instances.len(), batch.instances.start));
        };
        let for_sun = || {
            let lanes = {
                let _zone = zone("cull for the sun");
                all.cull(sun_lanes, |lane, instance, at| {
                    lane.look_from_sun(instance, at, &views.sun);
                })
            };
            shadow.fill(scene, each(lanes, |lane| &lane.solid), total);
        };
        join(for_camera, for_sun);
    }
}

fn each(lanes: &[Lane], list: impl Fn(&Lane) -> &[Sighting]) -> [&[Sighting]; MOST_LANES] {
    std::array::from_fn(|number| lanes.get(number).map_or(&[][..], &list))
}

/// The scene's lists, end to end.
struct AllInstances<'a> {
    scene: &'a Scene,
    ends: &'a [usize],
    total: usize,
}

impl AllInstances<'_> {
    /// Shows each instance to the lane whose share it is in, and returns the lanes in use.
    fn cull<'l>(
        &self,
        lanes: &'l mut Vec<Lane>,
        look: impl Fn(&mut Lane, &Instance, Sighting) + Sync,
    ) -> &'l [Lane] {
        let length = lane_length(self.total);
        let count = self.total.div_ceil(length);
        lanes.resize_with(lanes.len().max(count), Lane::default);
        for_each((0..count, &mut lanes[..count]), |(number, lane)| {
            lane.solid.clear();
            lane.solid.reserve(length);
            lane.blended.clear();
            let share = number * length..self.total.min((number + 1) * length);
            self.visit(share, |instance, at| look(lane, instance, at));
        });
        &lanes[..count]
    }

    /// Visits those in `share` that can show, each with a sighting that says where it is.
    #[inline]
    fn visit(&self, mut share: Range<usize>, mut visit: impl FnMut(&Instance, Sighting)) {
        let mut list = self.ends.partition_point(|&end| end <= share.start);
        while !share.is_empty() {
            let (instances, end) = (self.scene.list(list), self.ends[list].min(share.end));
            let start = self.ends[list] - instances.len();
            let within = share.start - start..end - start;
            for (index, instance) in within.clone().zip(&instances[within]) {
                if instance.can_show() {
                    let (list, index) = (list as u32, index as u32);
                    visit(instance, Sighting { key: 0, list, index, piece: 0 });
                }
            }
            (share.start, list) = (end, list + 1);
        }
    }
}

impl Lane {
    #[inline]
    fn look_from_camera(&mut self, instance: &Instance, at: Sighting, view: &Frustum, eye: Vec3) {
        if !may_see(view, instance) {
            return;
        }
        for (number, piece) in instance.model.outline().pieces.iter().enumerate() {
            let transform = instance.piece_transform(number);
            let distance = eye.distance_squared(transform.transform_point3(piece.bounds.center()));
            let at = Sighting { piece: number as u32, ..at };
            let key = by_kind(Kind::new(piece, &transform), distance_band(distance));
            self.solid.push(Sighting { key, ..at });
            if piece.has_blended_parts {
                self.blended.reserve(self.solid.capacity().saturating_sub(self.blended.len()));
                self.blended.push(Sighting { key: !sortable(distance), ..at });
            }
        }
    }

    #[inline]
    fn look_from_sun(&mut self, instance: &Instance, at: Sighting, view: &Frustum) {
        if !(instance.casts_shadow && may_see(view, instance)) {
            return;
        }
        for (number, piece) in instance.model.outline().pieces.iter().enumerate() {
            let key = by_kind(Kind::new(piece, &instance.piece_transform(number)), 0);
            self.solid.push(Sighting { key, piece: number as u32, ..at });
        }
    }
}

#[inline]
fn may_see(view: &Frustum, instance: &Instance) -> bool {
    view.may_see(&instance.model.motion_bounds().transformed(&instance.transform))
}

/// A sort key that groups by kind, then orders by `within`. Kinds whose serial numbers are 2²³
/// apart share a key, which costs draws but draws nothing wrongly.
#[inline]
fn by_kind(kind: Kind, within: u8) -> u32 {
    kind.piece << 9 | u32::from(kind.mirrored) << 8 | u32::from(within)
}

/// Numbers the bands, each about 4% deep, from half a unit away. Solid things need no closer
/// order, since it only spares the shading of what is hidden.
#[inline]
fn distance_band(squared: f32) -> u8 {
    (sortable(squared).saturating_sub(sortable(0.25)) >> 20).min(255) as u8
}
